"""`simulate`: accuracy against the number of answers, with a gold corpus as the speaker.

It answers the questions that Vilain's paper on histogram hopping leaves open: what skipping
singletons costs, and how often each guesser is right. The whole corpus is scored, since tagging
it is the job.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from tagsprout.annotate.outlook import Outlook, describe_outlook
from tagsprout.annotate.queue import by_frequency
from tagsprout.annotate.speaker import ANSWER_KINDS, SimulatedSpeaker, look_up
from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File, Files, as_paths
from tagsprout.core.labels import Labels, Source
from tagsprout.core.notebook import html_table
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.core.settings import Settings
from tagsprout.core.tagset import UPOS
from tagsprout.evaluate.measures import accuracy
from tagsprout.evidence.base import Evidence, people_labels
from tagsprout.formats.settings import read_settings
from tagsprout.naming.analysis import Analysis
from tagsprout.pipeline.induction import analyse, fit_tagger, word_beliefs
from tagsprout.project.reading import BY_EXTENSION, ReadOptions, read_corpus
from tagsprout.project.train import TrainOptions, train_tagger
from tagsprout.session.interview import Interview, rounds
from tagsprout.session.training import train_guessers
from tagsprout.taggers import METHODS
from tagsprout.taggers.guessers.share_guesser import LIKELY
from tagsprout.taggers.model import Model

STRATEGIES = ("gain", "frequency", "no-singletons", "running-text")
TAGGERS = ("default", "lookup", *METHODS)


@dataclass(frozen=True)
class Plan:
    counts: tuple[int, ...] = ()  # By default from 50 up to every word.
    strategies: tuple[str, ...] = STRATEGIES  # The queues to compare.
    kind: str = "main"  # Or "all" of a word's usual tags, "every" tag, or those of its "tokens".
    noise: float = 0.0  # The chance that an answer is wrong.
    tagger: str = "default"  # Or "lookup", or one of `train`'s methods.
    seed: int = 0
    target: float = 0.98  # The accuracy for which to estimate the answers still needed.

    def __post_init__(self) -> None:
        for what, given, known in (
            ("queue", self.strategies, STRATEGIES),
            ("kind of answer", [self.kind], ANSWER_KINDS),
            ("tagger", [self.tagger], TAGGERS),
        ):
            if unknown := [name for name in given if name not in known]:
                cause = f"There is no {what} called {unknown[0]!r}."
                raise TagsproutError(cause, f"Give one of {', '.join(known)}.")
        if not 0 < self.target <= 1:
            raise TagsproutError("The target is a share from 0 to 1.", "Check `target=`.")
        if not 0 <= self.noise <= 1 or min(self.counts, default=1) < 1:
            cause = "The noise is a share from 0 to 1, and numbers of answers start at 1."
            raise TagsproutError(cause, "Check `noise=` and `counts=`.")


@dataclass(frozen=True)
class Simulation:
    plan: Plan
    tokens: int
    curves: dict[str, dict[int, float]]  # By strategy, the accuracy after so many answers.
    suggestions: dict[str, float] = field(default_factory=dict)  # How often each was right.
    outlook: Outlook | None = None  # After the last answer of the `gain` queue.

    @property
    def header(self) -> list[str]:
        return ["answers", *self.curves]

    def rows(self) -> Iterator[list[str]]:
        """Percentages. A cell is empty past the end of its queue."""
        for count in sorted({count for curve in self.curves.values() for count in curve}):
            cells = (f"{100 * c[count]:.1f}" if count in c else "" for c in self.curves.values())
            yield [str(count), *cells]

    def _repr_html_(self) -> str:
        return html_table(self.header, self.rows())

    def to_html(self) -> str:
        from tagsprout.report.html.charts import line_chart
        from tagsprout.report.html.pages import TEMPLATES, render

        series = {
            name: [(count, 100 * share) for count, share in curve.items()]
            for name, curve in self.curves.items()
        }
        left, name = self.outlook, "gain, as roughly estimated"
        if left and left.answers:
            last = max(self.curves["gain"])
            series[name] = [(last, 100 * left.accuracy), (last + left.answers, 100 * left.target)]
        chart = line_chart(
            series, "Simulated answers", "Accuracy (%)", log_x=True, size=(1000, 400), dashed=[name]
        )
        outlook = left and describe_outlook(left.target, left.answers)
        return render(TEMPLATES / "simulation.html", simulation=self, chart=chart, outlook=outlook)


DEFAULT_PLAN = Plan()


def simulate(
    gold: Files,
    plan: Plan = DEFAULT_PLAN,
    *,
    settings: File | None = None,
    reading: ReadOptions = BY_EXTENSION,
    threads: int | None = None,
    progress: Progress = silent,
) -> Simulation:
    """Measure accuracy against the number of answers, which are simulated from gold tags.

    Args:
        gold: Tagged files or folders.
        plan: How many answers to simulate, of what kind, and in what order.
        settings: A `settings.toml`.
        reading: How to read the files, where their extensions are not enough.
        threads: How many to use. By default, one for each core.
        progress: Called with the name of each step and the share of the work that is done.
    """
    chosen = read_settings(Path(settings) if settings else None)
    texts = read_corpus(as_paths(gold), reading, chosen.orthography)
    chosen = _with_gold_tags(replace(chosen, orthography=texts.orthography), texts.corpus)
    start = part_of(progress, 0, 0.1)
    analysis = analyse(texts.corpus, chosen, seed=plan.seed, threads=threads, progress=start)
    return Trial(analysis, texts.corpus, plan, threads).run(part_of(progress, 0.1, 1))


def _with_gold_tags(settings: Settings, gold: Corpus) -> Settings:
    if not (gold.tags >= 0).any():
        cause = "This corpus has no tags to draw answers from."
        raise TagsproutError(cause, "Give a tagged corpus, or check `format=` and `column=`.")
    missing = [name for name in gold.tagset.names if name not in settings.tagset]
    if missing and settings.tagset != UPOS:
        cause = f"The corpus has the tag {missing[0]}, which the settings' tagset lacks."
        raise TagsproutError(cause, "Add it to the tagset.")
    return replace(settings, tagset=gold.tagset) if missing else settings


class Trial:
    """One simulated speaker at work on one corpus."""

    def __init__(
        self, analysis: Analysis, gold: Corpus, plan: Plan, threads: int | None = None
    ) -> None:
        self.analysis = analysis
        self.plan = plan
        self.threads = threads
        self.tagset = analysis.settings.tagset
        self.gold = gold.tags_in(self.tagset)
        folded = analysis.folded.with_tags(self.tagset, self.gold)
        self.speaker = SimulatedSpeaker(folded, plan.noise, plan.seed)
        order = by_frequency(folded.counts)
        self.histogram = order[self.speaker.knows[order]]
        self.repeated = int((folded.counts[self.histogram] > 1).sum())
        self.outlook: Outlook | None = None
        self._by_frequency: dict[int, float] = {}

    def run(self, progress: Progress = silent) -> Simulation:
        words = len(self.histogram)
        usual = (50, 100, 200, 500, 1000, 2000, 5000, 10_000, max(1, self.repeated), words)
        counts = sorted(set(self.plan.counts or (min(count, words) for count in usual)))
        curves: dict[str, dict[int, float]] = {}
        for done, strategy in enumerate(self.plan.strategies):
            progress(f"Simulating {strategy}", done / len(self.plan.strategies))
            curves[strategy] = dict(self._curve(strategy, counts))
        suggestions = self.suggestion_rates(self.histogram[: counts[-1]])
        return Simulation(self.plan, len(self.gold), curves, suggestions, self.outlook)

    def _curve(self, strategy: str, counts: Sequence[int]) -> Iterator[tuple[int, float]]:
        """Each number of answers with its accuracy. A queue may end before the last."""
        if strategy == "gain":
            interview = self.interview()
            for count in counts:
                interview.go_on_to(count)
                yield len(interview.asked), self.score(interview.evidence())
            self.outlook = interview.outlook(self.plan.target)
            return
        most = {"running-text": len(self.gold), "no-singletons": max(1, self.repeated)}
        for count in sorted({min(c, most.get(strategy, len(self.histogram))) for c in counts}):
            if strategy == "running-text":
                yield count, self.score(self.read_text(count))
                continue
            if count not in self._by_frequency:
                self._by_frequency[count] = self.score(self.answer(self.histogram[:count]))
            yield count, self._by_frequency[count]

    def interview(self) -> Interview:
        """With a speaker of its own, since second looks change what a speaker has said."""
        speaker = SimulatedSpeaker(self.speaker.gold, self.plan.noise, self.plan.seed)
        return Interview(self.analysis, speaker, self.plan.kind)

    def answer(self, words: Ints) -> list[Evidence]:
        by_word = Evidence(Source.WORD_ANSWER, words=self.speaker.lexicon(words, self.plan.kind))
        if self.plan.kind != "tokens":
            return [by_word]
        return [by_word, self.by_token(self.speaker.tags_of_words(words))]

    def read_text(self, tokens: int) -> list[Evidence]:
        return [self.by_token(self.speaker.tags_of_text(tokens))]

    def by_token(self, tags: Ints) -> Evidence:
        labels = Labels.hard(self.analysis.corpus.with_tags(self.tagset, tags))
        return Evidence(Source.TOKEN_ANSWER, tokens=labels)

    def score(self, evidence: list[Evidence]) -> float:
        return accuracy(self.gold, self.tag(evidence))

    def tag(self, evidence: list[Evidence]) -> Ints:
        analysis, plan = self.analysis, self.plan
        if plan.tagger == "default":
            return fit_tagger(analysis, evidence, seed=plan.seed, threads=self.threads).tagging.tags
        people, _ = people_labels(analysis, evidence)
        if plan.tagger == "lookup":
            return look_up(analysis.corpus, people)
        marks = evidence[-1].tokens or Labels.missing(self.tagset, len(self.gold))
        tagger = train_tagger(
            analysis.corpus.with_tags(self.tagset, marks.rows),
            TrainOptions(plan.tagger, plan.seed),
            lexicon=evidence[0].words,
            orthography=analysis.settings.orthography,
            threads=self.threads,
        )
        return Model(tagger, analysis.settings).tag(analysis.corpus, allowed=people).tags

    def suggestion_rates(self, words: Ints) -> dict[str, float]:
        """How often each source offered a word's main tag, from the answers before that word."""
        spellings = self.analysis.folded.vocabulary.words
        hits: dict[str, list[bool]] = {}
        for start, end in list(rounds(len(words)))[1:]:  # The guessers need answers to start.
            beliefs = word_beliefs(self.analysis, self.answer(words[:start]))
            rules, shares = train_guessers(self.analysis, beliefs, words[:start], self.plan.seed)
            batch = words[start:end]
            main, names = self.speaker.main_tags[batch], [spellings[w] for w in batch.tolist()]
            odds = shares.probabilities(names)
            first = odds.argmax(axis=1) == main
            for source, right in {
                "model": beliefs[batch].argmax(axis=1) == main,
                "spelling rules": rules.tags(names) == main,
                "spelling odds": first,
                "among the odds": first | (odds[np.arange(len(main)), main] >= LIKELY),
            }.items():
                hits.setdefault(source, []).extend(right.tolist())
        return {source: float(np.mean(right)) for source, right in hits.items()}

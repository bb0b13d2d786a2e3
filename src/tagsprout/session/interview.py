"""A simulated speaker who works through the queue, as a person does in the annotator."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from tagsprout.annotate.outlook import Outlook, answers_needed
from tagsprout.annotate.speaker import SimulatedSpeaker
from tagsprout.core.arrays import Ints
from tagsprout.core.labels import Labels, Source
from tagsprout.core.tagset import UNTAGGED
from tagsprout.evidence.base import Evidence
from tagsprout.naming.analysis import Analysis
from tagsprout.pipeline.corrections import PeopleSaid
from tagsprout.pipeline.induction import Beliefs, combine_evidence
from tagsprout.session.questions import QuestionQueue, QueuedQuestion


class Interview:
    """`kind` is what an answer about a word gives, and `given` is any other evidence."""

    def __init__(
        self,
        analysis: Analysis,
        speaker: SimulatedSpeaker,
        kind: str = "main",
        given: Sequence[Evidence] = (),
    ) -> None:
        self.analysis, self.speaker, self.kind, self.given = analysis, speaker, kind, given
        self.asked: list[QueuedQuestion] = []
        self._looks: dict[int, list[int]] = {}
        size = len(analysis.folded)
        self._tags, self._numbers = np.full(size, UNTAGGED), np.full(size, -1)
        self._confirmed = np.zeros(size, bool)

    def answer_words(self, words: Ints) -> None:
        """Outside the queue, and outside its count."""
        self._looks |= {word: [self.speaker.look(word)] for word in words.tolist()}

    def evidence(self) -> list[Evidence]:
        words, tags = np.array(list(self._looks), int), self._tags
        if self.kind == "tokens":
            tags = np.where(tags >= 0, tags, self.speaker.tags_of_words(words))
        labels = Labels.hard(self.analysis.corpus.with_tags(self.analysis.settings.tagset, tags))
        return [
            *self.given,
            Evidence(Source.WORD_ANSWER, words=self.speaker.lexicon(words, self.kind)),
            Evidence(Source.TOKEN_ANSWER, tokens=labels, questions=self._numbers.copy()),
        ]

    def questions(self, earlier: Beliefs | None = None) -> QuestionQueue:
        """`earlier` beliefs will do where only uses were answered since."""
        looks = {word: tags for word, tags in self._looks.items() if len(tags) > 1}
        if earlier:
            beliefs = replace(earlier, people=PeopleSaid.of(self.analysis, self.evidence()))
        else:
            beliefs = combine_evidence(self.analysis, self.evidence())
        return QuestionQueue(self.analysis, beliefs, looks, self._confirmed.copy())

    def outlook(self, target: float) -> Outlook:
        accuracy, words = self.questions().accuracy, len(self.analysis.folded.vocabulary)
        return Outlook(accuracy, target, answers_needed(accuracy, len(self.asked), words, target))

    def go_on_to(self, count: int) -> None:
        """Until there are that many answers, or nothing is left to ask."""
        while (start := len(self.asked)) < count:
            self.ask(self.questions(), next(rounds(count, start))[1])
            if len(self.asked) == start:
                break

    def ask(self, questions: Iterable[QueuedQuestion], end: int) -> None:
        """A round, which asks only once about a word, since each answer would change the next."""
        done = set()
        for question in questions:
            if len(self.asked) >= end:
                break
            if question.word not in done and self._answer(question):
                done.add(question.word)
                self.asked.append(question)

    def _answer(self, question: QueuedQuestion) -> bool:
        """Whether the gold tags had an answer."""
        word, tokens = question.word, question.tokens
        if question.kind == "word":
            if self.speaker.knows[word]:
                self._looks.setdefault(word, []).append(self.speaker.look(word, question.again))
            return bool(self.speaker.knows[word])
        if (tag := self.speaker.tag_of_group(tokens)) != UNTAGGED:
            self._tags[tokens], self._numbers[tokens] = tag, len(self.asked)
            self._confirmed[tokens] = question.again
        return tag != UNTAGGED


def rounds(count: int, start: int = 0) -> Iterator[tuple[int, int]]:
    """The answers between two retrainings, which in a live session come after every answer."""
    while start < count:
        end = min(count, start + max(5, min(start // 5, 100), start // 10))
        yield start, end
        start = end

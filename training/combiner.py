"""Builds the combiner of soft evidence: python -m training.combiner TREEBANKS... [--folds]

It learns from trials. In each, our own beliefs about a treebank meet some weak labels, and the
gold tags settle which was right. The beliefs and the encoder's labels come from models that never
saw the treebank's family, so first build those, with `training.namer` and `training.encoder`.
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from tagsprout.core.arrays import Floats, Ints, normalise_rows, softmax
from tagsprout.core.tagset import UPOS
from tagsprout.evidence.base import WeakLabels
from tagsprout.pipeline.combiner.network import SHIPPED, Combiner, log_beliefs, save_combiner
from tagsprout.pipeline.combiner.signals import KINDS, Signals, TextView, read_signals
from training.combiner_texts import Opening, openings
from training.combiner_trials import TRIALS
from training.treebanks import Treebank, find_treebanks, held_out_combiner, may_ship

# By kind: the tokens that a trial lends, and how often the kind leads an example.
TOKENS = {"hints": 150, "encoder": 500, "translations": 900, "glosses": 900, "dictionary": 250}
SHARES = {"hints": 1.5, "encoder": 1.5, "translations": 3, "glosses": 2, "dictionary": 1, "": 1.5}
COMPANY = {"hints": 0.1, "encoder": 0.2, "translations": 0.5, "glosses": 0.4, "dictionary": 0.07}
UNITS = 32
STEPS = 1800
BATCH = 256
DECAY = 0.05
KIND_DECAY = 0.5  # What is particular to a kind is held nearer zero than what all kinds share.
FIELD_WEIGHT = 2  # Of a treebank with listed translations or glosses, which is like our users'.
# A few dozen languages are easy to tell apart, and then to learn by heart. Noise prevents it.
TEXT_NOISE = 0.2
ESTIMATE_NOISE = 0.04
FEATURE_NOISE = 0.15
LONELY = 10  # One token in this many has no words like it, as in a text of very few.


@dataclass(frozen=True, eq=False)
class Trial:
    """Weak labels of a text. They are described for the first of its sampled tokens."""

    kind: str
    fold: int  # Of the treebank that they draw on.
    of_text: Floats
    truth: tuple[float, float, float]  # What `Combiner.estimate` should find.
    features: Floats
    log_ratios: Floats


@dataclass(frozen=True, eq=False)
class Sample:
    """Some tokens of one text."""

    treebank: Treebank
    features: Floats
    log_beliefs: Floats
    gold: Ints
    trials: list[Trial]


def run_trials(text: Opening, treebanks: Sequence[Treebank]) -> Iterator[tuple[int, WeakLabels]]:
    others = [other for other in treebanks if other != text.treebank]
    for kind, trials in TRIALS.items():
        random = np.random.default_rng([text.size, *f"{text.treebank.name} {kind}".encode()])
        yield from ((lender.fold, found) for lender, found in trials(text, others, random))


def sample_of(text: Opening, found: Iterable[tuple[int, WeakLabels]]) -> Sample:
    """The commonest words are drawn a little less than their due, since they are so few."""
    view, gold = TextView.of(text.analysis), text.tags
    word_ids = view.corpus.word_ids
    chances = normalise_rows((gold >= 0) * view.corpus.counts[word_ids] ** -0.2)
    tokens = np.random.default_rng(text.size).choice(len(gold), max(TOKENS.values()), p=chances)
    trials = []
    for fold, weak_labels in found:
        signals, chosen = read_signals(view, weak_labels), tokens[: TOKENS[weak_labels.kind]]
        features = signals.profile.features(word_ids[chosen]).astype(np.float16)
        ratios = signals.log_ratios(signals.cases.of_token[chosen]).astype(np.float16)
        truth = _truth(view, signals, gold)
        trials.append(Trial(signals.kind, fold, signals.of_text, truth, features, ratios))
    profile = view.profile()
    features = profile.features(word_ids[tokens]).astype(np.float16)
    lonely = replace(
        profile, distributions=[view.beliefs, *[0 * view.beliefs] * len(view.groupings)]
    )
    features[::LONELY] = lonely.features(word_ids[tokens[::LONELY]])
    logs = log_beliefs(view.beliefs[word_ids[tokens]])
    return Sample(text.treebank, features, logs, gold[tokens], trials)


def _truth(view: TextView, signals: Signals, gold: Ints) -> tuple[float, float, float]:
    cases = signals.cases.of_token
    tokens = np.flatnonzero(signals.of_case.any(axis=1)[cases] & (gold >= 0))[:4000]
    words, gold = view.corpus.word_ids[tokens], gold[tokens]
    if not len(tokens):
        return 0, 0, 0
    theirs = signals.of_case[cases[tokens]], signals.of_word[words]
    right, pooled = (float(np.mean(each.argmax(axis=1) == gold)) for each in theirs)
    ours, logs = log_beliefs(view.beliefs[words]), np.log(theirs[1] + 0.02)
    weights = np.linspace(0, 1, 21)
    mixed = (softmax((1 - w) * ours + 1.3 * w * logs)[np.arange(len(gold)), gold] for w in weights)
    return right, pooled, float(weights[np.argmax([np.log(each).sum() for each in mixed])])


def fit_estimator(trials: Sequence[Trial]) -> dict[str, torch.Tensor]:
    signals = torch.from_numpy(np.array([trial.of_text for trial in trials]))
    truth = torch.tensor([trial.truth for trial in trials], dtype=torch.float32)
    mean, deviation = signals.mean(dim=0), signals.std(dim=0) + 1e-6
    shapes = {"text": (len(mean), UNITS), "text bias": (UNITS,), "estimates": (UNITS, 3)}
    weights = _start(shapes | {"estimates bias": (3,)})
    for _ in _steps(torch.optim.Adam(weights.values(), weight_decay=1e-4), 1000):
        noisy = (signals - mean) / deviation + TEXT_NOISE * torch.randn_like(signals)
        odds = Combiner(weights).estimate(noisy)
        torch.nn.functional.binary_cross_entropy_with_logits(odds, truth).backward()
    weights["text bias"] = weights["text bias"] - mean / deviation @ weights["text"]
    weights["text"] = weights["text"] / deviation[:, None]
    return {name: weight.detach() for name, weight in weights.items()}


def fit(samples: Sequence[Sample], without: int | None = None) -> Combiner:
    """`without` is a fold to leave out."""
    samples = [sample for sample in samples if sample.treebank.fold != without]
    trials = [[trial for trial in s.trials if trial.fold != without] for s in samples]
    every = [trial for each in trials for trial in each]
    weights = _first_weights(samples[0].features.shape[2], every[0].features.shape[2])
    particular = [weights[name] for k in KINDS for name in (k, f"{k} tags", f"{k} confusions")]
    groups = [{"params": particular, "weight_decay": KIND_DECAY}]
    free = [weights[f"{kind} {part}"] for kind in KINDS for part in ("gate", "use")]
    groups.append({"params": free, "weight_decay": 0, "share": 0.2})
    taken = set(particular + free)
    groups.append({"params": [weight for weight in weights.values() if weight not in taken]})
    combiner = Combiner(weights | fit_estimator(every))
    estimates = {t: combiner.estimate(torch.from_numpy(t.of_text)).sigmoid().numpy() for t in every}
    examples = _examples(samples, trials)
    for _ in _steps(torch.optim.AdamW(groups, weight_decay=DECAY, fused=True), STEPS):
        batch = [next(examples) for _ in range(BATCH // 4)]
        _loss(combiner, batch, estimates).backward()
    return Combiner({name: weight.detach().numpy() for name, weight in combiner.weights.items()})


Example = tuple[Sample, slice, dict[str, Trial]]  # Four tokens, and their weak labels by kind.


def _examples(samples: Sequence[Sample], trials: Sequence[Sequence[Trial]]) -> Iterator[Example]:
    """One kind leads, and others join it by chance. A large family counts as its square root."""
    random = np.random.default_rng(0)
    of_kind = [{k: [t for t in each if t.kind == k] for k in KINDS} for each in trials]
    chances = []
    for kind, share in SHARES.items():
        has = [not kind or bool(each[kind]) for each in of_kind]
        families = Counter(s.treebank.family for s, yes in zip(samples, has, strict=True) if yes)
        weights = [
            yes and families[s.treebank.family] ** -0.5 * FIELD_WEIGHT**s.treebank.is_field
            for s, yes in zip(samples, has, strict=True)
        ]
        chances.append(share * normalise_rows(np.array(weights, float)))
    table = normalise_rows(np.ravel(chances))
    for drawn in random.choice(len(table), STEPS * BATCH // 4, p=table).tolist():
        leader, at = list(SHARES)[drawn // len(samples)], drawn % len(samples)
        chosen = {
            kind: found[int(random.random() * len(found))]
            for kind, found in of_kind[at].items()
            if found and (kind == leader or (leader and random.random() < COMPANY[kind]))
        }
        rows = min((TOKENS[kind] for kind in chosen), default=len(samples[at].gold))
        first = int(random.random() * (rows - 3))
        yield samples[at], slice(first, first + 4), chosen


def _loss(
    combiner: Combiner, batch: Sequence[Example], estimates: dict[Trial, Floats]
) -> torch.Tensor:
    def joined(parts: Iterable[Floats]) -> torch.Tensor:
        return torch.from_numpy(np.concatenate(list(parts))).float()

    own = joined(sample.features[rows] for sample, rows, _ in batch)
    first = combiner.read_own(own + FEATURE_NOISE * torch.randn(len(own), 1, own.shape[2]))
    scores = joined(sample.log_beliefs[rows] for sample, rows, _ in batch)
    places, added, ratios = [], [], []
    for kind in KINDS:
        having = [
            (at, rows, found[kind]) for at, (_, rows, found) in enumerate(batch) if kind in found
        ]
        if having:
            figures = torch.from_numpy(np.array([estimates[trial] for *_, trial in having]))
            gate = combiner.gate(kind, figures + ESTIMATE_NOISE * torch.randn_like(figures))
            gate = gate.repeat_interleave(4)[:, None]
            features = joined(trial.features[rows] for _, rows, trial in having)
            added.append(gate[:, None] * combiner.read(kind, features))
            in_use = joined(trial.log_ratios[rows] for _, rows, trial in having)
            ratios.append(gate * combiner.say_in_use(kind) * in_use)
            places += [4 * at + row for at, *_ in having for row in range(4)]
    index = torch.tensor(places)
    scores = scores + combiner.correction(first.index_add(0, index, torch.cat(added)))
    gold = joined(sample.gold[rows] for sample, rows, _ in batch).long()
    return torch.nn.functional.cross_entropy(scores.index_add(0, index, torch.cat(ratios)), gold)


def _first_weights(own: int, theirs: int) -> dict[str, torch.Tensor]:
    tags, wide, square = len(UPOS), UNITS + 1, (UNITS, UNITS)
    shapes = {"own": (own, wide), "own tags": (tags, wide), "any kind": (theirs, wide)}
    shapes |= {"confusions": (wide,), "second": square, "rivals": square}
    weights = _start(shapes | {"second tags": (tags, UNITS), "output": (UNITS,)})
    with torch.no_grad():
        for name in ("own", "own tags", "any kind"):
            weights[name][:, 0] = 0
        weights["confusions"][0] = 1
    for kind in KINDS:
        starts = {
            kind: torch.zeros(theirs, wide),
            f"{kind} tags": torch.zeros(tags, wide),
            f"{kind} confusions": torch.zeros(tags, tags),
            f"{kind} gate": torch.tensor([-0.3, 0, 0, 2.0]),
            f"{kind} use": torch.tensor([0.5]),
        }
        weights |= {name: weight.requires_grad_() for name, weight in starts.items()}
    return weights


def _start(shapes: dict[str, tuple[int, ...]]) -> dict[str, torch.Tensor]:
    torch.manual_seed(0)
    return {name: (0.1 * torch.randn(shape)).requires_grad_() for name, shape in shapes.items()}


def _steps(optimiser: torch.optim.Optimizer, count: int) -> Iterator[None]:
    """Takes a step on the gradient that each pass of the caller's loop leaves."""
    rates = [0.01 * group.get("share", 1) for group in optimiser.param_groups]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, count, pct_start=0.15)
    for _ in range(count):
        optimiser.zero_grad()
        yield
        optimiser.step()
        schedule.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, nargs="+", help="folders of treebanks")
    parser.add_argument("--folds", action="store_true", help="also leave out each fold in turn")
    options = parser.parse_args()
    torch.set_num_threads(1)
    treebanks = [t for folder in options.treebanks for t in find_treebanks(folder) if may_ship(t)]
    texts = (text for treebank in treebanks for text in openings(treebank))
    samples = [sample_of(text, run_trials(text, treebanks)) for text in texts]
    save_combiner(fit(samples), SHIPPED)
    for fold in sorted({treebank.fold for treebank in treebanks}) if options.folds else ():
        save_combiner(fit(samples, without=fold), held_out_combiner(fold))


if __name__ == "__main__":
    main()

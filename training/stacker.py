"""Builds the stacker of weak labels: python -m training.stacker TREEBANKS

It learns from trials. In each, our own beliefs about a treebank meet some weak labels, and the
gold tags settle which was right. The beliefs and the encoder's labels come from models that never
saw the treebank's family, so first build those, with `training.namer` and `training.encoder`.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.tagset import UPOS
from tagsprout.pipeline.induction import analyse
from tagsprout.pipeline.stacking.signals import Signals, read_signals
from tagsprout.pipeline.stacking.stacker import (
    GATE,
    SHIPPED,
    AccuracyEstimate,
    AccuracyEstimator,
    Corrector,
    Stacker,
    log_beliefs,
    save_stacker,
)
from training.encoder import CACHE, opening
from training.stacker_trials import trials
from training.treebanks import Treebank, find_treebanks, held_out_weights, may_ship

SIZES = (None, 3000, 600)  # Words; `None` is the whole opening.
TOKENS = 400  # From each trial.
ENCODER_WEIGHT = 3
UNITS = 32
STEPS = 2500
BATCH = 256
# A few dozen languages are easy to tell apart, and then to learn by heart. Noise prevents it.
TEXT_NOISE = 0.2
APPRAISAL_NOISE = 0.05


@dataclass(frozen=True, eq=False)
class Trial:
    folds: set[int]  # Those that it draws on.
    of_text: Floats
    truth: AccuracyEstimate
    features: Floats  # Of some of its tokens, as are the next two.
    log_beliefs: Floats
    gold: Ints


def fold_stacker(fold: int) -> Path:
    return CACHE / f"judge-{fold}.safetensors"


def run_trials(treebank: Treebank, treebanks: Sequence[Treebank]) -> Iterator[Trial]:
    random = np.random.default_rng(list(treebank.name.encode()))
    others = [other for other in treebanks if other != treebank]
    whole = opening(treebank)
    for size in SIZES:
        gold = whole.select(np.flatnonzero(whole.offsets[:-1] < (size or len(whole))))
        tags = gold.tags_in(UPOS)
        analysis = analyse(gold, weights=held_out_weights(treebank.fold))
        for lender, weak_labels in trials(treebank, gold, others, random):
            signals = read_signals(
                analysis.folded, analysis.clusterings, analysis.beliefs, weak_labels
            )
            count = (
                TOKENS
                * (ENCODER_WEIGHT if weak_labels.kind == "encoder" else 1)
                * (1 if size else 2)
            )
            tokens = random.choice(np.flatnonzero(tags >= 0), count)
            yield record({treebank.fold, lender.fold}, signals, tags, tokens)


def record(folds: set[int], signals: Signals, gold: Ints, tokens: Ints) -> Trial:
    cases = signals.cases
    scored = (cases.rows[cases.of_token] >= 0) & (gold >= 0)
    distributions = signals.weak_labels, signals.of_word[cases.words]
    truth = [np.mean((v.argmax(axis=1)[cases.of_token] == gold)[scored]) for v in distributions]
    chosen = cases.of_token[tokens]
    features = signals.features(chosen).astype(np.float16)
    logs = log_beliefs(signals.beliefs[cases.words[chosen]])
    return Trial(folds, signals.of_text, AccuracyEstimate(*truth), features, logs, gold[tokens])


def fit_estimator(trials: Sequence[Trial]) -> AccuracyEstimator:
    signals = torch.from_numpy(np.array([trial.of_text for trial in trials]))
    truth = torch.tensor([trial.truth for trial in trials], dtype=torch.float32)
    mean, deviation = signals.mean(dim=0), signals.std(dim=0) + 1e-6
    weights = _weights((len(mean), UNITS), (UNITS,), (UNITS, 2), (2,))
    hidden, hidden_bias, estimates, estimates_bias = weights
    optimiser = torch.optim.Adam(weights, weight_decay=3e-4)
    for _ in _steps(optimiser, 1000):
        noisy = (signals - mean) / deviation + TEXT_NOISE * torch.randn_like(signals)
        odds = torch.relu(noisy @ hidden + hidden_bias) @ estimates + estimates_bias
        torch.nn.functional.binary_cross_entropy_with_logits(odds, truth).backward()
    unscaled = hidden / deviation[:, None], hidden_bias - mean / deviation @ hidden
    return AccuracyEstimator(*(w.detach().numpy() for w in (*unscaled, estimates, estimates_bias)))


def fit_corrector(trials: Sequence[Trial], estimator: AccuracyEstimator) -> Corrector:
    """Only on trials that could pass the gate, and as if it were wide open."""
    estimates = [estimator.estimate(trial.of_text) for trial in trials]
    labelled = [(t, a) for t, a in zip(trials, estimates, strict=True) if a.pooled > GATE[0]]
    columns = [
        (t.features, t.log_beliefs, t.gold, np.tile(a, (len(t.gold), 1))) for t, a in labelled
    ]
    features, logs, gold, figures = (
        torch.from_numpy(np.concatenate(c)) for c in zip(*columns, strict=True)
    )
    square, row = (UNITS, UNITS), (UNITS,)
    weights = _weights((features.shape[2], UNITS), (2, UNITS), row, square, square, row, row)
    first, appraised, first_bias, second, rivals, second_bias, output = weights
    for _ in _steps(torch.optim.AdamW(weights, weight_decay=0.05), STEPS):
        rows = torch.randint(len(gold), (BATCH,))
        noisy = figures[rows, None].float() + APPRAISAL_NOISE * torch.randn(BATCH, 1, 1)
        units = torch.relu(features[rows].float() @ first + noisy @ appraised + first_bias)
        strongest = units.max(dim=1, keepdim=True).values @ rivals
        scores = logs[rows] + torch.relu(units @ second + strongest + second_bias) @ output
        torch.nn.functional.cross_entropy(scores, gold[rows].long()).backward()
    return Corrector(*(weight.detach().numpy() for weight in weights))


def _weights(*shapes: tuple[int, ...]) -> list[torch.Tensor]:
    torch.manual_seed(0)
    return [(0.1 * torch.randn(shape)).requires_grad_() for shape in shapes]


def _steps(optimiser: torch.optim.Optimizer, count: int) -> Iterator[None]:
    """Takes a step on the gradient that each pass of the caller's loop leaves."""
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=count)
    for _ in range(count):
        optimiser.zero_grad()
        yield
        optimiser.step()
        schedule.step()


def fit(trials: Sequence[Trial]) -> Stacker:
    estimator = fit_estimator(trials)
    return Stacker(estimator, fit_corrector(trials, estimator))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, help="a folder with a subfolder for each treebank")
    parser.add_argument("--folds", action="store_true", help="also leave out each fold in turn")
    options = parser.parse_args()
    treebanks = list(filter(may_ship, find_treebanks(options.treebanks)))
    trials = [trial for treebank in treebanks for trial in run_trials(treebank, treebanks)]
    save_stacker(fit(trials), SHIPPED)
    for fold in sorted({treebank.fold for treebank in treebanks}) if options.folds else ():
        save_stacker(
            fit([trial for trial in trials if fold not in trial.folds]), fold_stacker(fold)
        )


if __name__ == "__main__":
    main()

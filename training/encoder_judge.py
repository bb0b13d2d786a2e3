"""Builds the judge of outside opinions: python -m training.encoder_judge TREEBANKS

It learns from trials. In each, our own beliefs about a treebank meet some opinions of it, and the
gold tags settle which was right. The beliefs and the encoder's opinions come from models that never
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
from tagsprout.naming.opinions.judge import SHIPPED, Judge, log_beliefs, save_judge
from tagsprout.naming.opinions.signals import TEXT_SIGNALS, read_signals
from tagsprout.project.analysis import analyse
from training.encoder import CACHE, opening
from training.encoder_trials import trials
from training.treebanks import Treebank, find_treebanks, held_out_weights, may_ship

SIZES = (None, 3000, 600)  # Words; `None` is the whole opening.
TOKENS = 400  # From each trial.
ENCODER_WEIGHT = 3
UNITS = 32
STEPS = 2500
BATCH = 256
TEXT_NOISE = 0.1  # A few dozen languages are easy to tell apart, and then to learn by heart.


@dataclass(frozen=True, eq=False)
class Trial:
    treebank: Treebank
    name: str
    features: Floats
    log_beliefs: Floats
    gold: Ints


def fold_judge(fold: int) -> Path:
    return CACHE / f"judge-{fold}.safetensors"


def run_trials(treebank: Treebank, treebanks: Sequence[Treebank]) -> Iterator[Trial]:
    """Taggers are borrowed within the fold, so that leaving a fold out leaves no trace of them."""
    random = np.random.default_rng(list(treebank.name.encode()))
    others = [t for t in treebanks if t.fold == treebank.fold and t != treebank]
    whole = opening(treebank)
    for size in SIZES:
        gold = whole.select(np.flatnonzero(whole.offsets[:-1] < (size or len(whole))))
        tags, analysis = gold.tags_in(UPOS), analyse(gold, weights=held_out_weights(treebank.fold))
        for opinions in trials(treebank, gold, others, random):
            signals = read_signals(analysis.folded, analysis.runs, analysis.beliefs, opinions)
            count = TOKENS * (ENCODER_WEIGHT if opinions.calibrated else 1) * (1 if size else 2)
            tokens = random.choice(np.flatnonzero(tags >= 0), count)
            features = signals.features(signals.cases.of_token[tokens]).astype(np.float16)
            logs = log_beliefs(analysis.beliefs[analysis.folded.word_ids[tokens]])
            yield Trial(treebank, opinions.name, features, logs, tags[tokens])


def fit(lessons: Sequence[Trial]) -> Judge:
    torch.manual_seed(0)
    features, logs, gold = (
        torch.from_numpy(np.concatenate([getattr(trial, field) for trial in lessons]))
        for field in ("features", "log_beliefs", "gold")
    )
    signals, tags = features.shape[2], len(UPOS)
    shapes = [(signals, UNITS), (tags, UNITS), (UNITS, UNITS), (UNITS, UNITS), (UNITS,), (UNITS,)]
    weights = [(0.1 * torch.randn(shape)).requires_grad_() for shape in shapes]
    first, first_bias, second, rivals, second_bias, output = weights
    optimiser = torch.optim.AdamW(weights, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=STEPS)
    for rows in torch.randint(len(gold), (STEPS, BATCH)):
        batch = features[rows].float()
        batch[:, :, -TEXT_SIGNALS:] += TEXT_NOISE * torch.randn(BATCH, 1, TEXT_SIGNALS)
        units = torch.relu(batch @ first + first_bias)
        strongest = units.max(dim=1, keepdim=True).values @ rivals
        scores = logs[rows] + torch.relu(units @ second + strongest + second_bias) @ output
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(scores, gold[rows].long()).backward()
        optimiser.step()
        schedule.step()
    return Judge(*(weight.detach().numpy() for weight in weights))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, help="a folder with a subfolder for each treebank")
    parser.add_argument("--folds", action="store_true", help="also leave out each fold in turn")
    options = parser.parse_args()
    treebanks = list(filter(may_ship, find_treebanks(options.treebanks)))
    lessons = [trial for treebank in treebanks for trial in run_trials(treebank, treebanks)]
    save_judge(fit(lessons), SHIPPED)
    for fold in sorted({treebank.fold for treebank in treebanks}) if options.folds else ():
        save_judge(
            fit([trial for trial in lessons if trial.treebank.fold != fold]), fold_judge(fold)
        )


if __name__ == "__main__":
    main()

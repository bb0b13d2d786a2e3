"""Gradient descent for one network of the learned namer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from tagsprout.core.arrays import Floats
from tagsprout.core.tagset import UPOS
from tagsprout.naming.learned import ROUNDS, context_fit, forward, pass_messages
from tagsprout.naming.learned.graph import RELATIONS, Adjacency, WordGraph
from training.treebanks import Treebank

WIDTH = 96
MESSAGE = 12  # Columns sent along each relation.
RATE = 3e-3
FURTHER_RATE = 1e-3  # For a network that is trained already.
DECAY = 0.1
# Whole statistics are dropped and shifted at random, so that no language's values are learned.
DROPOUT = 0.15
SHIFT = 0.3
ANSWERED = 0.35  # The share of steps on which the commonest words' tags are given.
FREQUENCY_WEIGHT = 0.75
PRECISION = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


@dataclass(frozen=True, eq=False)
class Example:
    treebank: Treebank
    graph: WordGraph  # With standardised statistics.
    tags: Floats  # Words x UPOS: how many tokens have each.

    @cached_property
    def transposed_adjacency(self) -> Adjacency:
        return tuple(matrix.T for matrix in self.graph.adjacency[::-1])

    def padded(self, rows: Floats) -> torch.Tensor:
        """With a round number of rows, since each new shape makes PyTorch compile a kernel."""
        tensor = torch.zeros(len(rows) + -len(rows) % 192, rows.shape[1], dtype=PRECISION)
        tensor[: len(rows)] = torch.from_numpy(rows)
        return tensor

    def unpadded(self, tensor: torch.Tensor) -> Floats:
        return tensor.detach()[: len(self.tags)].float().numpy()


class _PassMessages(torch.autograd.Function):
    @staticmethod
    def forward(context, messages: torch.Tensor, example: Example) -> torch.Tensor:
        context.example = example
        return example.padded(pass_messages(example.graph.adjacency, example.unpadded(messages)))

    @staticmethod
    def backward(context, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        example = context.example
        return example.padded(
            pass_messages(example.transposed_adjacency, example.unpadded(gradient))
        ), None


def train_network(
    examples: Sequence[Example], steps: int, seed: int, start: Mapping[str, Floats] | None = None
) -> dict[str, Floats]:
    """One text a step. The result is a running average of the weights."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    weights = _initial_weights(examples[0].graph)
    if start is not None:
        weights = {name: torch.tensor(start[name], requires_grad=True) for name in weights}
    tensors = list(weights.values())
    average = [tensor.detach().clone() for tensor in tensors]
    square = [tensor for tensor in tensors if tensor.shape == (WIDTH, WIDTH)]
    rest = [tensor for tensor in tensors if tensor.shape != (WIDTH, WIDTH)]
    optimiser = torch.optim.AdamW(rest, RATE, (0.9, 0.98), weight_decay=DECAY, fused=True)
    peak = RATE if start is None else FURTHER_RATE
    momentum = torch.zeros(len(square), WIDTH, WIDTH)
    for step, drawn in enumerate(random.choice(len(examples), steps, p=_chances(examples))):
        rate = peak * min((step + 1) / 50, 1, 1.9 - 1.8 * step / steps)
        optimiser.param_groups[0]["lr"] = rate
        for tensor in tensors:
            tensor.grad = None
        _loss(weights, examples[drawn], random).backward()
        torch.nn.utils.clip_grad_norm_(tensors, 1.0, foreach=True)
        optimiser.step()
        _muon_step(square, momentum, rate)
        for mean, tensor in zip(average, tensors, strict=True):
            mean.lerp_(tensor.detach(), min(1, max(5 / steps, 5 / (step + 5))))
    return {name: mean.numpy() for name, mean in zip(weights, average, strict=True)}


@torch.no_grad()
def _muon_step(matrices: list[torch.Tensor], momentum: torch.Tensor, rate: float) -> None:
    """Muon (Jordan et al. 2024), on all the matrices at once, which PyTorch's own cannot do."""
    gradients = torch.stack([matrix.grad for matrix in matrices])
    update = gradients.lerp(momentum.lerp_(gradients, 0.05), 0.95)
    update = (update / (update.norm(dim=(1, 2), keepdim=True) + 1e-9)).to(PRECISION)
    for _ in range(5):  # Newton-Schulz steps, which bring each singular value near to one.
        gram = update @ update.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        update = torch.baddbmm(update, polynomial, update, beta=3.4445)
    for matrix, change in zip(matrices, update.float(), strict=True):
        matrix.mul_(1 - rate * DECAY).sub_(change, alpha=0.2 * rate * WIDTH**0.5)


def _chances(examples: Sequence[Example]) -> Floats:
    """Damps large families, languages with several treebanks, and long texts, which cost most."""
    treebanks = dict.fromkeys(example.treebank for example in examples)
    in_language = Counter(treebank.language for treebank in treebanks)
    in_family = Counter(family for family, _ in {(t.family, t.language) for t in treebanks})
    weights = {t: in_family[t.family] ** -0.4 / in_language[t.language] for t in treebanks}
    chances = np.array([weights[e.treebank] * min(1, 2500 / len(e.tags)) for e in examples])
    return chances / chances.sum()


def _initial_weights(graph: WordGraph) -> dict[str, torch.Tensor]:
    messages, tags = MESSAGE * RELATIONS, len(UPOS)
    fits = tags * (1 + len(graph.spans))
    shapes = {
        "read": (graph.statistics.shape[1], WIDTH),
        "given": (tags, WIDTH),
        "bias": (WIDTH,),
        "name": (WIDTH, tags),
        "prior": (tags,),
    }
    for step in range(ROUNDS):
        shapes |= {f"say{step}": (WIDTH, messages), f"heard{step}": (messages, WIDTH)}
        shapes |= {f"own{step}": (WIDTH, WIDTH), f"update{step}": (WIDTH, WIDTH)}
        shapes |= {f"bias{step}": (WIDTH,)} | ({f"fit{step}": (fits, WIDTH)} if step else {})
    weights = {name: torch.randn(shape) / (3 * shape[0]) ** 0.5 for name, shape in shapes.items()}
    weights["given"] *= 6
    return {name: tensor.requires_grad_() for name, tensor in weights.items()}


def _loss(
    weights: dict[str, torch.Tensor], example: Example, random: np.random.Generator
) -> torch.Tensor:
    graph = example.graph
    given = _simulated_answers(example, random)
    read = weights["read"]
    noisy = weights | {
        "read": read * (torch.rand(len(read), 1) > DROPOUT) / (1 - DROPOUT),
        "bias": weights["bias"] + SHIFT * torch.randn(len(read)) @ read,
    }
    rounds = forward(
        {name: tensor.to(PRECISION) for name, tensor in noisy.items()},
        example.padded(graph.statistics),
        example.padded(given),
        torch.relu,
        lambda messages: _PassMessages.apply(messages, example),
        lambda scores: example.padded(context_fit(graph, given, example.unpadded(scores))),
    )
    importance = graph.counts ** (FREQUENCY_WEIGHT - 1) * np.where(given.any(axis=1), 0.02, 1)
    wanted = torch.from_numpy(example.tags * importance[:, None]).float()
    logs = [scores[: len(wanted)].float().log_softmax(1) for scores in rounds]
    losses = [-(wanted * log).sum() / wanted.sum() for log in logs]
    return losses[-1] + 0.3 * sum(losses[:-1])


def _simulated_answers(example: Example, random: np.random.Generator) -> Floats:
    """Now and then, the main tags of some of the words, mostly the commonest."""
    given = np.zeros_like(example.tags)
    if random.random() < ANSWERED:
        counts = example.graph.counts
        asked = round(np.exp(random.uniform(np.log(8), np.log(max(8, len(counts) / 2)))))
        noise = random.normal(0, random.choice([0.01, 1]), len(counts))
        words = np.argsort(noise - np.log(counts))[:asked]
        given[words, example.tags[words].argmax(axis=1)] = 1
    return given

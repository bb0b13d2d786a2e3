"""Gradient descent for one network of the learned namer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from tagsprout.core.arrays import Floats
from tagsprout.core.tagset import UPOS
from tagsprout.naming.learned.graph import Route, WordGraph
from tagsprout.naming.learned.network import ROUNDS, context_fit, forward, send

WIDTH = 64
MESSAGE = 12  # Columns sent along each route.
RATE = 3e-3
DECAY = 0.05
# Whole statistics are dropped and shifted at random, so that no language's values are learned.
DROPOUT = 0.1
SHIFT = 0.2
ANSWERED = 0.35  # The share of steps on which the commonest words' tags are given.
FREQUENCY_WEIGHT = 0.75


@dataclass(frozen=True, eq=False)
class Example:
    family: str
    graph: WordGraph  # With standardised statistics.
    tags: Floats  # Words x UPOS: how many tokens have each.

    @cached_property
    def back_routes(self) -> tuple[Route, ...]:
        return tuple(tuple(matrix.T for matrix in route[::-1]) for route in self.graph.routes)


class _Send(torch.autograd.Function):
    @staticmethod
    def forward(context, messages: torch.Tensor, example: Example) -> torch.Tensor:
        context.example = example
        return torch.from_numpy(send(example.graph.routes, messages.detach().numpy()))

    @staticmethod
    def backward(context, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return torch.from_numpy(send(context.example.back_routes, gradient.numpy())), None


def train_network(examples: Sequence[Example], steps: int, seed: int) -> dict[str, Floats]:
    """One text a step. The result is a running average of the weights."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    weights = _initial_weights(examples[0].graph)
    tensors = list(weights.values())
    average = [tensor.detach().clone() for tensor in tensors]
    optimiser = torch.optim.AdamW(tensors, RATE, (0.9, 0.98), weight_decay=DECAY, fused=True)
    for step, drawn in enumerate(random.choice(len(examples), steps, p=_chances(examples))):
        optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / 50, 1, 1.9 - 1.8 * step / steps)
        optimiser.zero_grad()
        _loss(weights, examples[drawn], random).backward()
        torch.nn.utils.clip_grad_norm_(tensors, 1.0, foreach=True)
        optimiser.step()
        for mean, tensor in zip(average, tensors, strict=True):
            mean.lerp_(tensor.detach(), min(1, max(5 / steps, 5 / (step + 5))))
    return {name: mean.numpy() for name, mean in zip(weights, average, strict=True)}


def _chances(examples: Sequence[Example]) -> Floats:
    """Damps large families, and the long texts that cost most."""
    in_family = Counter(example.family for example in examples)
    chances = np.array(
        [in_family[e.family] ** -0.5 * (0.5 if len(e.tags) > 5000 else 1) for e in examples]
    )
    return chances / chances.sum()


def _initial_weights(graph: WordGraph) -> dict[str, torch.Tensor]:
    said, tags = MESSAGE * len(graph.routes), len(UPOS)
    shapes = {
        "read": (graph.statistics.shape[1], WIDTH),
        "given": (tags, WIDTH),
        "bias": (WIDTH,),
        "name": (WIDTH, tags),
        "prior": (tags,),
    }
    for step in range(ROUNDS):
        shapes |= {f"say{step}": (WIDTH, said), f"heard{step}": (said, WIDTH)}
        shapes |= {f"own{step}": (WIDTH, WIDTH), f"update{step}": (WIDTH, WIDTH)}
        shapes |= {f"bias{step}": (WIDTH,)} | ({f"fit{step}": (tags, WIDTH)} if step else {})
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
        noisy,
        torch.from_numpy(graph.statistics).float(),
        torch.from_numpy(given),
        lambda messages: _Send.apply(messages, example),
        lambda scores: torch.from_numpy(context_fit(graph, given, scores.detach().numpy())),
    )
    voice = graph.counts ** (FREQUENCY_WEIGHT - 1) * np.where(given.any(axis=1), 0.02, 1)
    wanted = torch.from_numpy(example.tags * voice[:, None]).float()
    losses = [-(wanted * scores.log_softmax(1)).sum() / wanted.sum() for scores in rounds]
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

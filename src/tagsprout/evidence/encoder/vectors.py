"""A vector for each token, from a frozen pretrained encoder such as XLM-R (Conneau et al. 2020).

A token's vector is the mean of its pieces, two thirds of the way up the encoder, where languages
look most alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.parallel import ordered_map
from tagsprout.core.progress import Progress, silent

WINDOW_PIECES = 256
WORD_PIECES = 24  # A longer word is read by its two ends.
BATCH_PIECES = 1024
WORD_DIMENSIONS = 64
_PROBE = "Two small trees grow beside the river ."


@dataclass(frozen=True)
class EncoderWindow:
    """The encoder reads tokens `start:end`, and the vectors of `first:last` are kept."""

    start: int
    first: int
    last: int
    end: int


def windows(offsets: Ints, piece_offsets: Ints, size: int) -> Iterator[EncoderWindow]:
    """Keeps every token once. Parts of a long sentence overlap, so that each has its context."""

    def reach(token: int, pieces: int) -> int:
        return int(np.searchsorted(piece_offsets, piece_offsets[token] + pieces, "right")) - 1

    margin = size // 8
    for opening, closing in pairwise(offsets.tolist()):
        first = opening
        while first < closing:
            earliest = int(np.searchsorted(piece_offsets, piece_offsets[first] - margin))
            start = max(opening, earliest)
            end = min(closing, reach(start, size))
            last = end if end == closing else reach(start, size - margin)
            yield EncoderWindow(start, first, last, end)
            first = last


@dataclass(frozen=True, eq=False)
class Encoder:
    tokenizer: Any
    network: Any

    def encode(
        self, corpus: Corpus, threads: int | None = None, progress: Progress = silent
    ) -> Floats:
        """Tokens x dimensions, in float16."""
        # Two places go to the marks round a window, and RoBERTa's positions start at two.
        positions = getattr(self.network.config, "max_position_embeddings", WINDOW_PIECES + 4)
        size = min(WINDOW_PIECES, positions - 4)
        pieces = self._pieces(corpus.vocabulary.words, min(WORD_PIECES, size // 2))
        of_token = [pieces[word] for word in corpus.word_ids.tolist()]
        offsets = np.cumsum([0, *map(len, of_token)])
        stream = np.fromiter(chain.from_iterable(of_token), np.int64)
        batches = _batches(list(windows(corpus.offsets, offsets, size)), offsets)
        vectors = np.zeros((len(corpus), self.network.config.hidden_size), np.float16)

        def encode_batch(batch: list[EncoderWindow]) -> int:
            states = self._states([stream[offsets[w.start] : offsets[w.end]] for w in batch])
            for window, state in zip(batch, states, strict=True):
                edges = offsets[window.first : window.last + 1] - offsets[window.start]
                sums = np.add.reduceat(state[: edges[-1]], edges[:-1])
                vectors[window.first : window.last] = sums / np.diff(edges)[:, None]
            return sum(window.last - window.first for window in batch)

        done = 0
        for tokens in ordered_map(encode_batch, batches, threads):
            done += tokens
            progress("Running the encoder", done / len(corpus))
        return vectors

    def fingerprint(self) -> Floats:
        """What tells this encoder from any other, whatever its name or folder."""
        return self.encode(Corpus.from_words([_PROBE.split()]), threads=1)

    def _pieces(self, words: tuple[str, ...], limit: int) -> list[list[int]]:
        split = self.tokenizer(
            [[word] for word in words],
            is_split_into_words=True,
            add_special_tokens=False,
            split_special_tokens=True,
            verbose=False,
        )["input_ids"]
        half = limit // 2
        ends = (ids if len(ids) <= limit else ids[:half] + ids[-half:] for ids in split)
        return [ids or [self.tokenizer.unk_token_id] for ids in ends]

    def _states(self, rows: list[Ints]) -> Floats:
        """Rows x pieces x dimensions."""
        import torch

        # Our own threads share out the batches: PyTorch's would make sums depend on their number.
        torch.set_num_threads(1)
        tokenizer = self.tokenizer
        lengths = np.array([len(row) + 2 for row in rows])
        ids = np.full((len(rows), lengths.max()), tokenizer.pad_token_id)
        for padded, row in zip(ids, rows, strict=True):
            padded[: len(row) + 2] = [tokenizer.cls_token_id, *row, tokenizer.sep_token_id]
        mask = np.arange(ids.shape[1]) < lengths[:, None]
        with torch.inference_mode():
            output = self.network(torch.from_numpy(ids), attention_mask=torch.from_numpy(mask))
        return output.last_hidden_state[:, 1:].float().numpy()


def _batches(parts: list[EncoderWindow], piece_offsets: Ints) -> Iterator[list[EncoderWindow]]:
    """Windows of like length go together, so that little of a batch is padding."""

    def length(window: EncoderWindow) -> int:
        return int(piece_offsets[window.end] - piece_offsets[window.start])

    batch: list[EncoderWindow] = []
    for window in sorted(parts, key=length):
        if batch and (len(batch) + 1) * (length(window) + 2) > BATCH_PIECES:
            yield batch
            batch = []
        batch.append(window)
    yield batch


def standardise(vectors: Floats) -> Floats:
    """Takes out what a text's tokens share, which is mostly their language and topic."""
    standard = vectors.astype(np.float32)
    standard -= standard.mean(axis=0, dtype=np.float64).astype(np.float32)
    standard /= np.sqrt(np.einsum("td,td->d", standard, standard) / len(standard) + 1e-8)
    return standard


def word_vectors(standard: Floats, word_ids: Ints) -> Floats:
    """Each distinct word's mean vector on the main axes of them all, scaled to length one."""
    _, words, counts = np.unique(word_ids, return_inverse=True, return_counts=True)
    means = np.zeros((len(counts), standard.shape[1]), np.float32)
    np.add.at(means, words, standard)
    means /= counts[:, None]
    _, axes = np.linalg.eigh(means.T @ means)
    short = means @ axes[:, -WORD_DIMENSIONS:]
    return short / (np.linalg.norm(short, axis=1, keepdims=True) + 1e-9)

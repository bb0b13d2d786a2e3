"""How alike two words are in meaning, by latent semantic analysis (Schone and Jurafsky 2000).

A word's vector comes from an SVD of z-scored counts of the commonest words before and after it.
The paper counts 50 words to each side. Here the text is cut into short passages, and a word sees
its own and the two to each side, which makes the counting one sparse product.
"""

import numpy as np
from scipy import sparse

from tagsprout.core.arrays import Floats, Ints

COMMON_WORDS = 1000
DIMENSIONS = 100
PASSAGE = 20
RANDOM_WORDS = 200
MOST_TOKENS = 2_000_000
PAIRS_AT_ONCE = 20_000


def word_vectors(tokens: Ints, words: int) -> Floats:
    """Unit vectors for words numbered commonest first. A negative token is no word."""
    places = np.flatnonzero(tokens[:MOST_TOKENS] >= 0)
    passages = min(len(tokens), MOST_TOKENS) // PASSAGE + 3
    entries = np.ones(len(places), np.float32), (tokens[places], places // PASSAGE)
    uses = sparse.csr_array(entries, shape=(words, passages))
    common = uses[:COMMON_WORDS]
    steps = sparse.diags_array([0.5, 1, 1], offsets=[0, 1, 2], shape=(passages, passages))
    contexts = sparse.vstack([common @ steps, common @ steps.T]).T.tocsr().astype(np.float32)

    usual = contexts.sum(axis=0) / passages
    deviation = np.sqrt(np.maximum(usual, 1e-9))
    counts = np.maximum(uses.sum(axis=1), 1)[:, None]
    excess = (common @ contexts).toarray() - counts[:COMMON_WORDS] * usual
    axes = _main_axes(excess / np.sqrt(counts[:COMMON_WORDS]) / deviation) / deviation[:, None]

    vectors = uses @ (contexts @ axes)
    vectors -= counts * (vectors.sum(axis=0) / counts.sum())
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _main_axes(matrix: Floats) -> Floats:
    """A basis close to the leading right singular vectors (Halko, Martinsson and Tropp 2011)."""
    shape = len(matrix), min(DIMENSIONS, len(matrix))
    sample = matrix.T @ np.random.default_rng(0).standard_normal(shape, np.float32)
    return np.linalg.qr(matrix.T @ (matrix @ sample))[0]


def normalised_cosines(vectors: Floats, first: Ints, second: Ints) -> Floats:
    """Each pair's cosine as a z-score among random words' cosines: the lower of its two words'."""
    random_words = vectors[np.random.default_rng(0).integers(len(vectors), size=RANDOM_WORDS)]
    mean = vectors @ random_words.mean(axis=0)
    covariance = np.atleast_2d(np.cov(random_words.T)).astype(np.float32)
    deviation = np.sqrt(np.maximum(((vectors @ covariance) * vectors).sum(axis=1), 1e-6))
    cosines = np.zeros(len(first), np.float32)
    for start in range(0, len(first), PAIRS_AT_ONCE):
        part = slice(start, start + PAIRS_AT_ONCE)
        cosines[part] = np.einsum("ij,ij->i", vectors[first[part]], vectors[second[part]])
    return np.minimum(*((cosines - mean[word]) / deviation[word] for word in (first, second)))

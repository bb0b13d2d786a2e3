"""A logistic model that corrects a prior, from a few weighted examples."""

import numpy as np
from scipy import optimize, sparse

from tagsprout.core.arrays import Floats, softmax

PENALTY = 0.9
ITERATIONS = 40


def fit_logistic(
    features: sparse.csr_array, prior: Floats, known: Floats, weights: Floats
) -> Floats:
    """Features x outcomes: what to add to the log `prior`, so that it gives the `known` shares."""
    shape = features.shape[1], known.shape[1]

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        probabilities = softmax(prior + features @ flat.reshape(shape))
        surprise = -(weights[:, None] * known * np.log(probabilities + 1e-30)).sum()
        slope = (features.T @ (weights[:, None] * (probabilities - known))).ravel()
        return surprise + PENALTY * flat @ flat / 2, slope + PENALTY * flat

    start = np.zeros(shape[0] * shape[1])
    options = {"maxiter": ITERATIONS, "maxcor": 4, "ftol": 1e-4}
    best = optimize.minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    return best.x.reshape(shape).astype(np.float32)

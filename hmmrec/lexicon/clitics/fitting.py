"""A log-linear model of which row of each group is right."""

import numpy as np
from scipy import optimize, sparse

from hmmrec.lexicon.clitics.candidates import log_posteriors

_PENALTY = 1.0
_ITERATIONS = 100


def fit(
    features: list[np.ndarray], offset: np.ndarray, right: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys among `features`, and the weights that, added to `offset`, make the `right` rows likeliest.

    A group may have several right rows: gold that never splits the article does not say where one is.
    """
    keys, columns = np.unique(np.column_stack(features), return_inverse=True)
    ends = np.arange(len(offset) + 1) * len(features)
    matrix = sparse.csr_array((np.ones(columns.size), columns.ravel(), ends), (len(offset), len(keys)))
    # Frequent features get smaller steps, without which the search takes ten times as long.
    step = 1 / np.sqrt(1 + np.bincount(columns.ravel()) / 100)
    excluded = np.where(right, 0, -np.inf)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scaled * step
        guessed = log_posteriors(matrix @ weights + offset, starts)
        told = log_posteriors(guessed + excluded, starts)
        likelihood = np.exp(told[right]) @ (guessed[right] - told[right])
        gradient = (np.exp(guessed) - np.exp(told)) @ matrix + _PENALTY * weights
        return _PENALTY / 2 * weights @ weights - likelihood, gradient * step

    options = {"maxiter": _ITERATIONS, "maxcor": 6}
    return keys, step * optimize.minimize(loss, np.zeros(len(keys)), jac=True, method="L-BFGS-B", options=options).x

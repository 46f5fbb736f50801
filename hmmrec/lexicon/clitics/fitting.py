"""A log-linear model of which row of each group is right."""

import numpy as np
from scipy import optimize, sparse

from hmmrec.lexicon.clitics.candidates import log_posteriors

_PENALTY = 0.5
_ITERATIONS = 60
_MISTAKEN = 1e-9
_LEFT_WHOLE = 0.15  # treebanks leave whole what their analyser did not know, so a whole word proves less


def fit(
    features: list[np.ndarray], offset: np.ndarray, right: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys among `features`, and the weights that, added to `offset`, make the `right` rows likeliest.

    A group may have several right rows: gold that never splits the article does not say where one is.
    """
    keys, columns = np.unique(np.column_stack(features), return_inverse=True)
    ends = np.arange(len(offset) + 1) * len(features)
    matrix = sparse.csr_array((np.ones(columns.size), columns.ravel(), ends), (len(offset), len(keys)))
    # Frequent features get smaller steps, so that the search needs fewer.
    step = 1 / np.sqrt(1 + np.bincount(columns.ravel()) / 100)
    first = starts[:-1]  # the rows that leave their words whole
    left_whole = np.repeat(right[first], np.diff(starts))
    agreement = np.log(np.where(right, 1, np.where(left_whole, _LEFT_WHOLE, _MISTAKEN)))

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scaled * step
        guessed = log_posteriors(matrix @ weights + offset, starts)
        told = log_posteriors(guessed + agreement, starts)
        likelihood = (guessed + agreement - told)[first].sum()
        gradient = (np.exp(guessed) - np.exp(told)) @ matrix + _PENALTY * weights
        return _PENALTY / 2 * weights @ weights - likelihood, gradient * step

    options = {"maxiter": _ITERATIONS, "maxcor": 6}
    return keys, step * optimize.minimize(loss, np.zeros(len(keys)), jac=True, method="L-BFGS-B", options=options).x

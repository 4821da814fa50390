"""Scales and shifts held-out logits, so that their probabilities hold."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from noria_components.algorithms.protocol import log_loss_and_errors
from noria_components.runtime.manifest import Matrix, Output

# With little evidence, the logits stay as they are.
_SCALE_PRIOR, _SHIFT_PRIOR = 4.0, 10.0
_MOST_SCORES = 400_000


def calibrate(logits: Matrix, labels: NDArray[np.intp]) -> Output:
    stride = 1 + logits.size // _MOST_SCORES
    logits, labels = logits[::stride], labels[::stride]
    priors = np.array([_SCALE_PRIOR, *[_SHIFT_PRIOR] * logits.shape[1]])
    # Scaling about the mean leaves the classes' shares nearly as they were.
    centre = logits.mean(axis=0)
    centred = logits - centre

    def objective(found: Matrix) -> tuple[float, Matrix]:
        scaled = centred * np.exp(found[0])
        loss, errors = log_loss_and_errors(scaled + centre + found[1:], labels)
        slopes = np.append((errors * scaled).sum(), errors.sum(axis=0))
        return (loss + priors @ found**2 / 2) / len(labels), (slopes + priors * found) / len(labels)

    bounds = [(-3, 3)] * len(priors)
    found = minimize(objective, np.zeros(len(priors)), jac=True, bounds=bounds, options={"maxiter": 15}).x
    scale = float(np.exp(found[0]))
    return Output(offset=tuple((centre * (1 - scale) + found[1:]).tolist()), scale=scale)

"""Finds labels that are likely wrong, in the manner of confident learning."""

import numpy as np

from noria_components.algorithms.logistic import Floats, Labels
from noria_components.labels.selection.picking import Rows

# A class with fewer items cannot be learned while one of them is held out.
_LEAST_ITEMS = 4


def find_suspects(probabilities: Floats, labels: Labels) -> Rows:
    """From held-out probabilities, the most suspicious first.

    An item is suspect when another class is likelier, and as likely as it is for its own members on average.
    """
    rows, likely = np.arange(len(labels)), probabilities.argmax(axis=1)
    given, best = probabilities[rows, labels], probabilities[rows, likely]
    sizes = np.bincount(labels, minlength=probabilities.shape[1])
    usual = np.bincount(labels, given, len(sizes)) / sizes.clip(1)
    found = np.flatnonzero((best > 2 * given) & (best >= usual[likely]) & (sizes[labels] >= _LEAST_ITEMS))
    return found[np.argsort((given - best)[found], kind="stable")]

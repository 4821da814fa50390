"""Rewrites scikit-learn's trees as the file that `runtime.forest` reads."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noria_components.algorithms import tree_text
from noria_components.algorithms.protocol import LARGEST_SINGLE
from noria_components.runtime.arrays import save_arrays
from noria_components.runtime.manifest import Matrix


def node_values(tree: Any, classes: int) -> Matrix:
    """A row for each node. A tree for two classes has learnt only the second one's share."""
    values: Matrix = tree.value[:, :, 0]
    return np.hstack((1 - values, values)) if classes == 2 else values


def export_forest(trees: Sequence[Any], classes: int, floor: float) -> bytes:
    parts = [node_values(tree, classes)[tree.children_left < 0] for tree in trees]
    leaves = np.vstack(parts)
    # Most leaves are pure, so few differ. One number for each row sorts far sooner than the rows do.
    keys = np.einsum("ij,j->i", leaves, 1 + np.random.default_rng(0).random(leaves.shape[1]))
    _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    fields = map(_fields, trees, np.split(places, np.cumsum([len(part) for part in parts])))
    text = tree_text.model_text(fields, trees[0].n_features, len(trees))
    return save_arrays(
        trees=np.frombuffer(text, np.uint8), leaves=leaves[first].astype(np.float32), floor=floor
    )


def _fields(tree: Any, places: NDArray[np.intp]) -> tree_text.Fields:
    split = tree.children_left >= 0
    numbers, missing_left = tree_text.renumbered(split), tree.missing_go_to_left[split]
    # scikit-learn asks float32(x) <= t. An infinite t only parts the missing values from the others.
    thresholds = tree.threshold[split]
    nearest = thresholds.clip(-LARGEST_SINGLE, LARGEST_SINGLE).astype(np.float32)
    bounds = np.where(nearest > thresholds, nearest, np.nextafter(nearest, np.float32(np.inf)))
    return {
        "num_leaves": [len(places)],
        "num_cat": [0],
        "split_feature": tree.feature[split],
        "threshold": np.where(thresholds >= LARGEST_SINGLE, 1e308, tree_text.threshold_below(bounds)),
        "decision_type": tree_text.NAN_IS_MISSING + tree_text.MISSING_GOES_LEFT * missing_left,
        "left_child": numbers[tree.children_left[split]],
        "right_child": numbers[tree.children_right[split]],
        "leaf_value": places,
    }

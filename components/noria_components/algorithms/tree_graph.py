"""Trees as ONNX's TreeEnsemble. In single precision, rows on a threshold would change sides."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import numpy_helper

from noria_components.algorithms.graph_builder import Graph
from noria_components.algorithms.tree_reading import read_trees
from noria_components.algorithms.tree_text import CATEGORICAL, MISSING_GOES_LEFT, NAN_IS_MISSING, Fields
from noria_components.runtime.graph_member import FEATURES
from noria_core.errors import Refusal

_ZERO_IS_MISSING = 4
# LightGBM reads every number of at most this size as zero.
_TINY = float(np.float32(1e-35))
_AT_MOST, _MEMBER = 0, 6


def add_lightgbm(graph: Graph, text: bytes) -> str:
    """The raw scores that LightGBM's library gives for a model in its format."""
    model = read_trees(text.decode())
    if any("is_linear" in tree for tree in model.trees):
        raise Refusal("Its trees have linear leaves, which ONNX's TreeEnsemble lacks.")
    trees = [_spelt_out(tree, model.features) for tree in model.trees]
    read = FEATURES
    if (coded := coded_features(trees, model.features)).any():
        read = graph.add("Where", coded, graph.add("Sub", read, graph.add("Mod", read, 1.0, fmod=1)), read)
    if any((tree["split_feature"] >= model.features).any() for tree in trees):
        zero = graph.add("LessOrEqual", graph.add("Abs", read), _TINY)
        read = graph.add("Concat", read, graph.add("Where", zero, np.nan, read), axis=1)
    return add_trees(graph, read, trees, np.arange(len(trees)) % model.outputs, model.outputs)


def _spelt_out(tree: Fields, features: int) -> Fields:
    """Where zero is missing, a split reads a second copy of the features, which has NaN in its place."""
    decision, threshold = tree["decision_type"], tree["threshold"]
    numeric = decision & CATEGORICAL == 0
    knows_missing = decision & (NAN_IS_MISSING | _ZERO_IS_MISSING) > 0
    missing_left = numeric & np.where(knows_missing, decision & MISSING_GOES_LEFT > 0, threshold >= 0)
    tiny = numeric & (abs(threshold) <= _TINY)
    return tree | {
        "split_feature": tree["split_feature"] + features * (numeric & (decision & _ZERO_IS_MISSING > 0)),
        "threshold": np.where(tiny, np.where(threshold < 0, np.nextafter(-_TINY, -1), _TINY), threshold),
        "decision_type": (decision & CATEGORICAL) + MISSING_GOES_LEFT * missing_left,
    }


def add_trees(graph: Graph, features: str, trees: Sequence[Fields], targets: Any, outputs: int) -> str:
    """Each tree adds to its target. Codes must be whole, and NaN always goes by `MISSING_GOES_LEFT`."""
    trees = [tree if len(tree["threshold"]) else _with_a_split(tree) for tree in trees]
    splits = np.array([len(tree["threshold"]) for tree in trees])
    roots = np.cumsum(splits) - splits
    first_split, first_leaf = np.repeat(roots, splits), np.repeat(roots + np.arange(len(trees)), splits)

    def joined(name: str) -> NDArray[Any]:
        return np.concatenate([tree[name] for tree in trees])

    branches = {}
    for side, children in (("true", joined("left_child")), ("false", joined("right_child"))):
        branches[f"nodes_{side}leafs"] = (children < 0).astype(int)
        branches[f"nodes_{side}nodeids"] = np.where(
            children < 0, first_leaf + ~children, first_split + children
        )
    categorical = joined("decision_type") & CATEGORICAL > 0
    tensors = {
        "nodes_modes": np.where(categorical, _MEMBER, _AT_MOST).astype(np.uint8),
        "nodes_splits": joined("threshold"),
        "leaf_weights": joined("leaf_value").astype(np.float64),
    }
    if categorical.any():
        tensors["membership_values"] = np.concatenate([codes for tree in trees for codes in _sets(tree)])
    lists = branches | {
        "tree_roots": roots,
        "nodes_featureids": joined("split_feature"),
        "nodes_missing_value_tracks_true": (joined("decision_type") & MISSING_GOES_LEFT > 0).astype(int),
        "leaf_targetids": np.repeat(targets, splits + 1),
    }
    attributes = {name: numbers.tolist() for name, numbers in lists.items()}
    attributes |= {name: numpy_helper.from_array(values) for name, values in tensors.items()}
    return graph.add("TreeEnsemble", features, domain="ai.onnx.ml", n_targets=outputs, **attributes)


def _with_a_split(tree: Fields) -> Fields:
    split = {"split_feature": 0, "threshold": 0.0, "decision_type": 0, "left_child": -1, "right_child": -2}
    return {name: np.array([one]) for name, one in split.items()} | {
        "leaf_value": tree["leaf_value"].repeat(2)
    }


def _sets(tree: Fields) -> list[NDArray[np.float64]]:
    """The codes of each categorical split, then NaN. No cell is infinite, so that stands for none."""
    found = []
    for number in tree["threshold"][tree["decision_type"] & CATEGORICAL > 0].astype(int):
        masks = tree["cat_threshold"][tree["cat_boundaries"][number] : tree["cat_boundaries"][number + 1]]
        codes = np.flatnonzero(np.unpackbits(np.array(masks, "<u4").view(np.uint8), bitorder="little"))
        found.append(np.append(codes if len(codes) else np.inf, np.nan))
    return found


def coded_features(trees: Sequence[Fields], features: int) -> NDArray[np.bool_]:
    """Which features a categorical split reads."""
    read = [tree["split_feature"][tree["decision_type"] & CATEGORICAL > 0] for tree in trees]
    return np.isin(np.arange(features), np.concatenate(read))

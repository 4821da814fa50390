"""Reads LightGBM's text format. Its own parser trusts the file, and a damaged one can crash the process."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noria_components.algorithms.tree_text import CATEGORICAL, Fields

_WHOLE = ("split_feature", "decision_type", "left_child", "right_child", "cat_boundaries", "cat_threshold")
_LINEAR = {"num_features": np.int64, "leaf_features": np.int64, "leaf_const": float, "leaf_coeff": float}
_LARGEST = np.finfo(np.float64).max
_HEADER = re.compile(r"(\w+(=[^\r\n\0]*)?\n+)+")
# LightGBM reads a tree as far as its first empty line, and no further than 22 lines.
_BLOCK = re.compile(r"\d+(\n(is_linear=[01]|(?!is_linear)[a-z_]+=[-+ .0-9einfa]*)){1,22}\n+")


@dataclass(frozen=True)
class TreeModel:
    header: dict[str, str]
    trees: list[Fields]  # Tree n adds to output n modulo `outputs`.
    features: int
    outputs: int


def read_trees(text: str) -> TreeModel:
    """Only what prediction needs. A damaged text raises `ValueError` or `KeyError`."""
    body, end, _ = text.partition("\nend of trees")
    if not end:
        raise ValueError("it ends before its last tree does")
    header, *blocks = map(_entries, body.split("\nTree="))
    features, outputs = int(header["max_feature_idx"]) + 1, int(header["num_tree_per_iteration"])
    if not blocks or outputs < 1 or len(blocks) % outputs:
        raise ValueError(f"it has {len(blocks)} trees for {outputs} outputs")
    if "tree_sizes" in header and (listed := len(header["tree_sizes"].split())) != len(blocks):
        raise ValueError(f"it has {len(blocks)} of its {listed} trees")
    trees = list(map(_fields, blocks))
    check_trees(trees, features)
    return TreeModel(header, trees, features, outputs)


def check_served(content: bytes) -> None:
    """For a text that the library will get as it is, and so must read as `read_trees` does."""
    model = read_trees(text := content.decode())
    header, *blocks = text.partition("\nend of trees")[0].split("\nTree=")
    is_plain = _HEADER.fullmatch(header + "\n") and all(_BLOCK.fullmatch(one + "\n") for one in blocks)
    if not is_plain or "tree_sizes" in model.header or int(model.header["num_class"]) != model.outputs:
        raise ValueError("its trees are not as Noria writes them")


def _entries(block: str) -> dict[str, str]:
    return dict(line.partition("=")[::2] for line in block.split("\n"))


def _fields(entries: dict[str, str]) -> Fields:
    types: dict[str, type] = dict.fromkeys(_WHOLE, np.int64) | {"threshold": float, "leaf_value": float}
    linear = entries.get("is_linear") == "1"
    tree: Fields = {"num_leaves": [int(entries["num_leaves"])], "num_cat": [int(entries["num_cat"])]}
    for name, type_ in (types | _LINEAR if linear else types).items():
        tree[name] = np.array(entries.get(name, "").split(), dtype=type_)
    # An infinite threshold parts the missing values from all others, and so does the largest number.
    tree["threshold"] = tree["threshold"].clip(-_LARGEST, _LARGEST)
    return tree | {"is_linear": [1]} if linear else tree


def check_trees(trees: Iterable[Fields], features: int) -> None:
    """Every walk must end in a leaf, and read nothing that is not there."""
    for number, tree in enumerate(trees):
        if not (
            _has_nodes(tree, features) and _is_tree(tree) and _has_sets(tree) and _has_lines(tree, features)
        ):
            raise ValueError(f"the parts of tree {number} do not fit together")


def _within(values: NDArray[Any], low: int, high: int) -> bool:
    return bool(((values >= low) & (values < high)).all())


def _has_nodes(tree: Fields, features: int) -> bool:
    splits = ("split_feature", "threshold", "decision_type", "left_child", "right_child")
    return (
        {len(tree["leaf_value"]), *(len(tree[name]) + 1 for name in splits)} == {*tree["num_leaves"]}
        and _within(tree["split_feature"], 0, features)
        and _within(tree["decision_type"], 0, 12)
        and all(np.isfinite(tree[name]).all() for name in ("threshold", "leaf_value"))
    )


def _is_tree(tree: Fields) -> bool:
    """No node has two parents, and the root has none, so no walk from it comes back."""
    children, splits = np.concatenate((tree["left_child"], tree["right_child"])), len(tree["threshold"])
    return _within(children, -splits - 1, splits) and len({0, *children.tolist()}) == len(children) + 1


def _has_sets(tree: Fields) -> bool:
    [count], sets = tree["num_cat"], tree["threshold"][tree["decision_type"] & CATEGORICAL > 0]
    if not count:
        return not len(sets)
    bounds, masks = np.asarray(tree["cat_boundaries"]), np.asarray(tree["cat_threshold"])
    return (
        len(bounds) == count + 1 > 1
        and _within(sets, 0, count)
        and (bounds[0], bounds[-1]) == (0, len(masks))
        and bool((np.diff(bounds) > 0).all())
        and _within(masks, 0, 2**32)
    )


def _has_lines(tree: Fields, features: int) -> bool:
    return "is_linear" not in tree or (
        len(tree["leaf_const"]) == len(tree["num_features"]) == len(tree["leaf_value"])
        and len(tree["leaf_coeff"]) == len(tree["leaf_features"]) == tree["num_features"].sum()
        and _within(tree["num_features"], 0, features + 1)
        and _within(tree["leaf_features"], 0, features)
        and all(np.isfinite(tree[name]).all() for name in ("leaf_const", "leaf_coeff"))
    )

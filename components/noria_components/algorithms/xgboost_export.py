"""Rewrites XGBoost's trees for the runtime."""

from typing import Any

import numpy as np
import orjson

from noria_components.algorithms import tree_text


def export_trees(document: bytes, features: int, outputs: int) -> bytes:
    """The trees of an XGBoost JSON model, without its base score."""
    trees = orjson.loads(document)["learner"]["gradient_booster"]["model"]["trees"]
    return tree_text.model_text(map(_fields, trees), features, outputs)


def _fields(tree: dict[str, Any]) -> tree_text.Fields:
    left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
    split = left >= 0
    numbers = tree_text.renumbered(split)
    conditions = np.array(tree["split_conditions"], dtype=np.float32)
    categorical = np.array(tree["split_type"]) == 1
    thresholds = tree_text.threshold_below(conditions)
    thresholds[categorical] = np.arange(categorical.sum())
    numeric = tree_text.NAN_IS_MISSING + tree_text.MISSING_GOES_LEFT * np.array(tree["default_left"])
    return {
        "num_leaves": [(~split).sum()],
        "num_cat": [categorical.sum()],
        "split_feature": np.array(tree["split_indices"])[split],
        "threshold": thresholds[split],
        "decision_type": np.where(categorical, tree_text.CATEGORICAL, numeric)[split],
        # The listed categories go right in XGBoost, and left in LightGBM.
        "left_child": numbers[np.where(categorical, right, left)[split]],
        "right_child": numbers[np.where(categorical, left, right)[split]],
        "leaf_value": conditions[~split],
        "internal_weight": np.array(tree["sum_hessian"])[split],
        **_category_sets(tree),
    }


def _category_sets(tree: dict[str, Any]) -> dict[str, list[int]]:
    """Each categorical split's set of codes, as a run of 32-bit masks."""
    boundaries, masks = [0], []
    for start, size in zip(tree["categories_segments"], tree["categories_sizes"], strict=True):
        bits = sum(1 << code for code in tree["categories"][start : start + size])
        masks += [(bits >> shift) & 0xFFFFFFFF for shift in range(0, bits.bit_length() + 1, 32)]
        boundaries.append(len(masks))
    return {"cat_boundaries": boundaries, "cat_threshold": masks} if masks else {}

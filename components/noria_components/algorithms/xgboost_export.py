"""Rewrites XGBoost's trees for the runtime."""

from typing import Any

import numpy as np
import orjson

from noria_components.algorithms import tree_text


def export_trees(document: bytes, features: int, outputs: int) -> bytes:
    """The trees of an XGBoost JSON model, without its base score."""
    trees = orjson.loads(document)["learner"]["gradient_booster"]["model"]["trees"]
    return tree_text.model_text(map(tree_fields, trees), features, outputs)


def tree_fields(tree: dict[str, Any]) -> tree_text.Fields:
    """LightGBM's library ignores where a categorical split sends NaN. `tree_graph.add_trees` heeds it."""
    left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
    split, numbers = left >= 0, np.zeros(len(left), dtype=np.intp)
    # Pruning leaves nodes behind that nothing leads to.
    used = np.zeros(len(left), dtype=bool)
    used[0] = used[left[split]] = used[right[split]] = True
    numbers[used] = tree_text.renumbered(split[used])
    conditions = np.array(tree["split_conditions"], dtype=np.float32)
    categorical = np.array(tree["split_type"]) == 1
    thresholds = tree_text.threshold_below(conditions)
    thresholds[categorical] = np.arange(categorical.sum())
    # The listed categories go right in XGBoost, and left in LightGBM.
    missing_left = np.array(tree["default_left"], dtype=bool) != categorical
    asks = np.where(categorical, tree_text.CATEGORICAL, tree_text.NAN_IS_MISSING)
    return {
        "num_leaves": [(used & ~split).sum()],
        "num_cat": [categorical.sum()],
        "split_feature": np.array(tree["split_indices"])[split],
        "threshold": thresholds[split],
        "decision_type": (asks + tree_text.MISSING_GOES_LEFT * missing_left)[split],
        "left_child": numbers[np.where(categorical, right, left)[split]],
        "right_child": numbers[np.where(categorical, left, right)[split]],
        "leaf_value": conditions[used & ~split],
        "internal_weight": np.array(tree["sum_hessian"])[split],
        **_category_sets(tree),
    }


def _category_sets(tree: dict[str, Any]) -> dict[str, list[int]]:
    """Each categorical split's set of codes, as a run of 32-bit masks."""
    boundaries, masks = [0], []
    for start, size in zip(tree["categories_segments"], tree["categories_sizes"], strict=True):
        codes = tree["categories"][start : start + size]
        bits = np.bincount(codes, minlength=max(codes, default=0) // 32 * 32 + 32)
        masks += np.packbits(bits, bitorder="little").view("<u4").tolist()
        boundaries.append(len(masks))
    return {"cat_boundaries": boundaries, "cat_threshold": masks} if masks else {}

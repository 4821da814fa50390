"""Rewrites XGBoost's trees in LightGBM's text format, whose C library answers one row far sooner."""

from typing import Any

import numpy as np
import orjson

from noria_components.runtime.manifest import Matrix

# Bits of LightGBM's `decision_type`.
_CATEGORICAL, _MISSING_GOES_LEFT, _NAN_IS_MISSING = 1, 2, 8


def export_trees(document: bytes, features: int, outputs: int) -> tuple[str, Matrix]:
    """The trees of an XGBoost JSON model without its base score, and each feature's gain."""
    trees = orjson.loads(document)["learner"]["gradient_booster"]["model"]["trees"]
    header = {
        "version": ["v4"],
        "num_class": [outputs],
        "num_tree_per_iteration": [outputs],
        "label_index": [0],
        "max_feature_idx": [features - 1],
        "feature_names": [f"Column_{feature}" for feature in range(features)],
        "feature_infos": ["none"] * features,
    }
    blocks = [_block({"Tree": [number]} | _fields(tree)) for number, tree in enumerate(trees)]
    gains = np.zeros(features)
    for tree in trees:
        splits = np.array(tree["left_children"]) >= 0
        np.add.at(gains, np.array(tree["split_indices"])[splits], np.array(tree["loss_changes"])[splits])
    return "".join(["tree\n", _block(header), *blocks, "end of trees\n"]), gains


def _block(fields: dict[str, Any]) -> str:
    return "".join(f"{name}={' '.join(map(str, values))}\n" for name, values in fields.items()) + "\n"


def _fields(tree: dict[str, Any]) -> dict[str, Any]:
    left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
    split = left >= 0
    # LightGBM numbers splits 0, 1, ... and leaves -1, -2, ...
    renumbered = np.where(split, np.cumsum(split) - 1, -np.cumsum(~split, dtype=np.intp))
    conditions = np.array(tree["split_conditions"], dtype=np.float32)
    categorical = np.array(tree["split_type"]) == 1
    # XGBoost asks float32(x) < c. LightGBM asks x <= t, so t is where rounding starts to give c.
    thresholds = (np.nextafter(conditions, np.float32(-np.inf)).astype(np.float64) + conditions) / 2
    thresholds[categorical] = np.arange(categorical.sum())
    numeric = _NAN_IS_MISSING + _MISSING_GOES_LEFT * np.array(tree["default_left"])
    return {
        "num_leaves": [(~split).sum()],
        "num_cat": [categorical.sum()],
        "split_feature": np.array(tree["split_indices"])[split].tolist(),
        "threshold": thresholds[split].tolist(),
        "decision_type": np.where(categorical, _CATEGORICAL, numeric)[split].tolist(),
        # The listed categories go right in XGBoost, and left in LightGBM.
        "left_child": renumbered[np.where(categorical, right, left)[split]].tolist(),
        "right_child": renumbered[np.where(categorical, left, right)[split]].tolist(),
        "leaf_value": conditions[~split].tolist(),
        "internal_weight": np.array(tree["sum_hessian"])[split].tolist(),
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

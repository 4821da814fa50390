"""Reads XGBoost's JSON and UBJSON.

It becomes ONNX. LightGBM's library would take -1e-40 for zero, and sends a missing category only one way.
"""

import json
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import xgboost

from noria_components.algorithms.graph_builder import Graph
from noria_components.algorithms.protocol import probabilities_of
from noria_components.algorithms.tree_graph import add_trees, coded_features
from noria_components.algorithms.tree_reading import check_trees
from noria_components.algorithms.tree_text import Fields
from noria_components.algorithms.xgboost_export import tree_fields
from noria_components.importing.booster_folder import Booster, column_names, one_logit, seen_levels
from noria_components.importing.protocol import Request
from noria_components.importing.ubjson import read_ubjson
from noria_components.runtime.graph_member import FEATURES
from noria_components.runtime.manifest import Matrix, Output
from noria_core.errors import Refusal

Json = dict[str, Any]

_PLAIN = {
    *("reg:squarederror", "reg:squaredlogerror", "reg:pseudohubererror", "reg:absoluteerror"),
    *("reg:quantileerror", "rank:ndcg", "rank:map", "rank:pairwise"),
}
_LOG_LINK = {"count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft"}
_LOGISTIC = {"binary:logistic", "reg:logistic"}
# For these the library gives no probabilities of its own.
_LOGITS = {"binary:logitraw", "multi:softmax"}
_OBJECTIVES = {"multi:softprob", *_PLAIN, *_LOG_LINK, *_LOGISTIC, *_LOGITS}
_MOST_CODES = 2**24


def read_xgboost(request: Request) -> Booster:
    document = _document(request)
    learner, settings = document["learner"], document["learner"]["learner_model_param"]
    objective, features = learner["objective"]["name"], int(settings["num_feature"])
    if objective not in _OBJECTIVES:
        raise Refusal(
            f"{request.name} has the objective {objective[:60]!r}, which Noria cannot import. "
            f"It takes {', '.join(sorted(_OBJECTIVES))}."
        )
    if int(settings.get("num_target", 1)) > 1:
        raise Refusal(f"{request.name} predicts several targets at once. Noria takes a model for one.")
    booster, outputs = learner["gradient_booster"], max(1, int(settings["num_class"]))
    model, output = (
        booster.get("gbtree", booster)["model"],
        _output(objective, settings["base_score"], outputs),
    )
    graph, rounds = Graph(features), int(learner["attributes"].get("best_iteration", -1)) + 1
    trees: list[Fields] = []
    if booster["name"] == "gblinear":
        rounds, scores = 0, _add_linear(graph, model, outputs)
    else:
        trees, targets = _trees(model, booster.get("weight_drop"), rounds, outputs, request.name)
        check_trees(trees, features)
        read = FEATURES
        if (coded := coded_features(trees, features)).any():
            read = graph.add("Where", coded, graph.add("Floor", graph.double(graph.single(read))), read)
        scores = add_trees(graph, read, trees, targets, len(output.offset))
    own = xgboost.Booster(
        {"nthread": 1}, model_file=bytearray(json.dumps(document, ensure_ascii=False), "utf-8")
    )
    own.set_param({"nthread": 1})
    names = column_names(request, learner.get("feature_names", ()), features)
    encodings = enumerate(model.get("cats", {}).get("enc", ()))
    grown = own.num_boosted_rounds()
    return Booster(
        version=xgboost.__version__,
        columns=names,
        levels={at: _levels(one, names[at], request) for at, one in encodings if one["values"]},
        classes=outputs if outputs > 1 else 2 * (objective in _LOGISTIC | _LOGITS),
        trees=trees,
        content=graph.file(scores, len(output.offset)),
        output=output,
        predict=partial(_predict, own, rounds, objective in _LOGITS, bool(trees)),
        warnings=(f"Early stopping chose {rounds} of its {grown} rounds, and only those answer.",)
        if 0 < rounds < grown
        else (),
    )


def _document(request: Request) -> Any:
    content = request.path.read_bytes()
    if content.startswith(b"binf"):
        raise Refusal(
            f"{request.name} is in XGBoost's old binary format. Load it with XGBoost 3.0 or older, and save "
            "it under a name that ends in .json."
        )
    return read_ubjson(content) if content[:2] in (b"{L", b"{i") else json.loads(content)


def _output(objective: str, base_score: str, outputs: int) -> Output:
    """The base score is in the target's unit, and since XGBoost 3.1 there is one for each class."""
    base = np.broadcast_to(np.array(base_score.strip("[]").split(","), np.float32), outputs).astype(float)
    with np.errstate(all="raise"):
        if objective in _LOG_LINK:
            return Output(offset=tuple(np.log(base)), link="exp")
        if objective in _LOGISTIC:
            base = np.log(base / (1 - base))
    return Output(offset=tuple(np.diff(base) if outputs == 2 else base))


def _trees(
    model: Json, weights: list[float] | None, rounds: int, outputs: int, name: str
) -> tuple[list[Fields], list[int]]:
    """Those of the first rounds, or of all, and the output that each adds to. DART gives each a weight."""
    if not model["trees"]:
        raise Refusal(f"{name} has no trees. Train it before you save it.")
    if any(int(tree["tree_param"].get("size_leaf_vector", 0)) > 1 for tree in model["trees"]):
        raise Refusal(f"{name} has vectors in its leaves. Train it with multi_strategy=one_output_per_tree.")
    if not all(0 <= code < _MOST_CODES for tree in model["trees"] for code in tree["categories"]):
        raise ValueError("a category's code is out of range")
    each_round = outputs * int(model["gbtree_model_param"].get("num_parallel_tree", 1))
    kept = slice(rounds * each_round or None)
    trees, targets = list(map(tree_fields, model["trees"][kept])), model["tree_info"][kept]
    if len(targets) != len(trees) or not all(0 <= target < outputs for target in targets):
        raise ValueError("its trees do not match its classes")
    for tree, weight in zip(trees, (weights or [1.0] * len(trees))[kept], strict=True):
        tree["leaf_value"] = tree["leaf_value"].astype(np.float64) * weight
    return (one_logit(trees, targets), [0] * len(trees)) if outputs == 2 else (trees, targets)


def _add_linear(graph: Graph, model: Json, outputs: int) -> str:
    weights = np.array(model["weights"], np.float32).reshape(graph.features + 1, outputs).astype(np.float64)
    weights = np.diff(weights) if outputs == 2 else weights
    known = graph.add("Where", graph.add("IsNaN", FEATURES), 0.0, FEATURES)
    return graph.add("Add", graph.add("MatMul", known, weights[:-1]), weights[-1])


def _levels(encoding: Json, column: str, request: Request) -> list[Any]:
    """XGBoost 3.2 counts characters and keeps as many bytes, which cuts off names that are not ASCII."""
    if "offsets" not in encoding:
        return list(encoding["values"])
    content, spans = bytes(value % 256 for value in encoding["values"]), list(pairwise(encoding["offsets"]))
    whole = [content[start:end].decode(errors="replace") for start, end in spans]
    seen = [] if content.isascii() else seen_levels(request, column)
    if content.isascii() or (seen and set(seen) <= set(whole)):
        return whole
    if list(map(len, seen)) == [end - start for start, end in spans] and "".join(seen).encode().startswith(
        content
    ):
        return seen
    raise Refusal(
        f'XGBoost did not save the names of the categories of "{column}" whole in {request.name}, as '
        "they are not ASCII. Give rows with each of them, as --data and as --test."
    )


def _predict(own: xgboost.Booster, rounds: int, as_logits: bool, has_trees: bool, features: Matrix) -> Any:
    if has_trees:
        kind = "margin" if as_logits else "value"
        found = own.inplace_predict(
            features, iteration_range=(0, rounds), predict_type=kind, validate_features=False
        )
    else:
        found = own.predict(
            xgboost.DMatrix(features, nthread=1), output_margin=as_logits, validate_features=False
        )
    return probabilities_of(found.reshape(len(features), -1).astype(np.float64)) if as_logits else found

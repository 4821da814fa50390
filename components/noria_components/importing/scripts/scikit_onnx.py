"""Converts a scikit-learn model to ONNX, in double and in single precision. The host proves each.

skl2onnx rounds the thresholds of trees to single precision, and ONNX Runtime's Imputer takes no doubles, so
those two are written here. A graph has one output: the probabilities, or the value.
"""

import runpy
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from skl2onnx import convert_sklearn
from skl2onnx.common import data_types
from sklearn import ensemble, tree
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

_ML = "ai.onnx.ml"
_OPSETS = {"": 21, _ML: 3}
_TREES = (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor)
_FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
_BOOSTED = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
_BINNED = (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor)
# The default pattern of a vectoriser, for RE2. skl2onnx would know only ASCII's letters.
_TEXT = {"tokenexp": r"[\pL\pN_]{2,}", "locale": "C.UTF-8"}

# Features, thresholds, left and right children (0 at a leaf), where NaN goes, each node's values, and the
# target that the first of those adds to.
Tree = tuple[Any, Any, Any, Any, Any, Any, int]


def _tree(fitted: Any, scale: float, target: int = 0) -> Tree:
    nodes = fitted.tree_
    children = np.maximum(nodes.children_left, 0), np.maximum(nodes.children_right, 0)
    return (
        nodes.feature,
        nodes.threshold,
        *children,
        nodes.missing_go_to_left,
        scale * nodes.value[:, 0],
        target,
    )


def _binned_tree(nodes: Any, target: int) -> Tree:
    children = [np.where(nodes["is_leaf"], 0, nodes[side]) for side in ("left", "right")]
    splits = nodes["feature_idx"], nodes["num_threshold"], children[0], children[1]
    return *splits, nodes["missing_go_to_left"], nodes["value"][:, None], target


def _trees(model: Any) -> tuple[list[Tree], Any] | None:
    """With the scores that they start from. None if skl2onnx is to convert the model."""
    if type(model) in (*_TREES, *_FORESTS):
        members = getattr(model, "estimators_", [model])
        return [_tree(one, 1 / len(members)) for one in members], np.zeros(members[0].tree_.value.shape[2])
    if type(model) in _BOOSTED and isinstance(model.init_, str | DummyClassifier | DummyRegressor):
        start = model._raw_predict_init(np.zeros((1, model.n_features_in_)))
        stages = model.estimators_
        return [
            _tree(one, model.learning_rate, at) for stage in stages for at, one in enumerate(stage)
        ], start
    if type(model) in _BINNED and model.is_categorical_ is None:
        found = [_binned_tree(one.nodes, at) for stage in model._predictors for at, one in enumerate(stage)]
        return found, model._baseline_prediction
    return None


def _ensemble(trees: list[Tree], start: Any) -> dict[str, Any]:
    """The attributes of TreeEnsembleRegressor."""
    parts = []
    for number, (features, thresholds, left, right, missing_left, values, first) in enumerate(trees):
        leaves, targets = np.nonzero(
            (left == 0)[:, None] & ((values != 0) | (np.arange(values.shape[1]) == 0))
        )
        parts.append(
            {
                "nodes_treeids": np.full(len(left), number),
                "nodes_nodeids": np.arange(len(left)),
                "nodes_featureids": np.where(left, features, 0),
                "nodes_modes": np.where(left, "BRANCH_LEQ", "LEAF"),
                "nodes_truenodeids": left,
                "nodes_falsenodeids": right,
                "nodes_missing_value_tracks_true": missing_left,
                "nodes_values_as_tensor": thresholds,
                "target_treeids": np.full(len(leaves), number),
                "target_nodeids": leaves,
                "target_ids": first + targets,
                "target_weights_as_tensor": values[leaves, targets],
            }
        )
    joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    joined["base_values_as_tensor"] = start.ravel()
    return {
        name: numpy_helper.from_array(values) if name.endswith("tensor") else values.tolist()
        for name, values in joined.items()
    } | {"n_targets": start.size}


def _add(graph: onnx.GraphProto, operator: str, *inputs: Any, **attributes: Any) -> str:
    """An input is a name, or a constant."""
    output = f"noria_{len(graph.node)}"
    names = [one if isinstance(one, str) else f"{output}_{at}" for at, one in enumerate(inputs)]
    constants = ((one, name) for one, name in zip(inputs, names, strict=True) if not isinstance(one, str))
    graph.initializer.extend(numpy_helper.from_array(np.asarray(one), name) for one, name in constants)
    graph.node.append(helper.make_node(operator, names, [output], name=output, **attributes))
    return output


def _add_trees(graph: onnx.GraphProto, model: Any, trees: list[Tree], start: Any) -> str:
    features = graph.output[0].name
    if not isinstance(model, _BINNED):
        # scikit-learn rounds a cell to single precision, and compares that with a double.
        features = _add(graph, "Cast", features, to=TensorProto.FLOAT)
    features = _add(graph, "Cast", features, to=TensorProto.DOUBLE)
    scores = _add(graph, "TreeEnsembleRegressor", features, domain=_ML, **_ensemble(trees, start))
    scores, loss = _add(graph, "Cast", scores, to=TensorProto.DOUBLE), getattr(model, "loss", None)
    if loss is None or not hasattr(model, "classes_"):
        return _add(graph, "Exp", scores) if loss in ("poisson", "gamma") else scores
    if start.size == 1:
        scores = _add(graph, "Mul", scores, [0.0, 2.0 if loss == "exponential" else 1.0])
    return _add(graph, "Softmax", scores)


def _convert_imputer(scope: Any, operator: Any, container: Any) -> None:
    imputer, kind = operator.raw_operator, operator.inputs[0].type.to_onnx_type().tensor_type.elem_type
    if imputer.add_indicator or (imputer.statistics_ != imputer.statistics_).any():
        raise NotImplementedError("a SimpleImputer that adds or drops columns has no converter")
    cells, gaps, mark, fills = (scope.get_unique_variable_name("imputer") for _ in range(4))
    missing = "" if kind == TensorProto.STRING else imputer.missing_values
    for name, values in ((mark, [missing]), (fills, imputer.statistics_)):
        cast = np.array(values, helper.tensor_dtype_to_np_dtype(kind))
        container.initializers.append(numpy_helper.from_array(cast, name))
    add = partial(container.add_node, op_version=_OPSETS[""])
    add("Concat", operator.input_full_names, [cells], name=cells, axis=1)
    add(*(("IsNaN", [cells]) if missing != missing else ("Equal", [cells, mark])), [gaps], name=gaps)
    add("Where", [gaps, fills, cells], operator.output_full_names, name=fills)


def _spell_as_cells(step: Any) -> None:
    """A graph gets a category without the spaces around it, and a missing one as the empty string."""

    def spelt(values: Any) -> Any:
        if not any(isinstance(one, str) for one in values):
            return values
        return np.array([one.strip() if isinstance(one, str) else "" for one in values], dtype=object)

    if hasattr(step, "categories_"):
        step.categories_ = [*map(spelt, step.categories_)]
    if isinstance(step, SimpleImputer):
        step.statistics_ = spelt(step.statistics_)


def _require_plain_words(step: Any) -> None:
    """skl2onnx converts these wrongly, and a model that gives only labels could pass the proof by luck."""
    skips_words = getattr(step, "stop_words", None) and step.ngram_range[1] > 1
    if skips_words or getattr(step, "sublinear_tf", False):
        sys.exit("skl2onnx has no exact form of sublinear_tf, nor of stop words among n-grams")


def _inputs(source: Any, first: Any, are_texts: list[bool], number: Any) -> list[tuple[str, Any]]:
    types = [data_types.StringTensorType if is_text else number for is_text in are_texts]
    if len(set(types)) == 1 and not (source.names and isinstance(first, ColumnTransformer)):
        return [("columns", types[0]([None, len(types)]))]
    names = [source.names[at] if source.names else f"x{at}" for at in source.used]
    return [(name, type_([None, 1])) for name, type_ in zip(names, types, strict=True)]


def convert(source: Any, steps: list[Any], are_texts: list[bool], number: Any) -> onnx.ModelProto:
    trees, last = _trees(steps[-1]), steps[-1]
    converted = steps[:-1] or [FunctionTransformer()] if trees else steps
    options: dict[Any, Any] = {CountVectorizer: _TEXT, TfidfVectorizer: _TEXT}
    if not trees:
        options[id(last)] = {"zipmap": False} if hasattr(last, "predict_proba") else {}
    model: onnx.ModelProto = convert_sklearn(
        make_pipeline(*converted),
        initial_types=_inputs(source, steps[0], are_texts, number),
        target_opset=_OPSETS,
        options=options,
        custom_conversion_functions={SimpleImputer: _convert_imputer},
    )
    graph = model.graph
    if trees:
        answer = _add_trees(graph, last, *trees)
    elif source.classes and not hasattr(last, "predict_proba"):
        named = "cats_strings" if isinstance(source.classes[0], str) else "cats_int64s"
        answer = _add(graph, "OneHotEncoder", graph.output[0].name, domain=_ML, **{named: source.classes})
    else:
        answer = graph.output[1 if source.classes else 0].name
    _finish(model, answer, len(source.classes))
    return model


def _finish(model: onnx.ModelProto, answer: str, classes: int) -> None:
    graph, name = model.graph, "answer"
    shaped = _add(graph, "Reshape", _add(graph, "Cast", answer, to=TensorProto.DOUBLE), [-1, classes or 1])
    graph.node.append(helper.make_node("Identity", [shaped], [name]))
    del graph.output[:], graph.value_info[:]
    graph.output.append(helper.make_tensor_value_info(name, TensorProto.DOUBLE, [None, classes or 1]))
    opsets = {one.domain: one.version for one in model.opset_import} | _OPSETS
    del model.opset_import[:]
    model.opset_import.extend(helper.make_opsetid(*one) for one in opsets.items())
    model.ir_version = helper.find_min_ir_version_for(model.opset_import, ignore_unknown=True)


def main(reader: str, folder: str, are_texts: str) -> None:
    """`are_texts` has a 1 for each column of strings, and a 0 for each of numbers."""
    script = runpy.run_path(reader)
    source, causes = script["Source"](script["read"](Path(folder))), []
    for step, _ in source.readers:
        _require_plain_words(step)
        _spell_as_cells(step)
    for name, number in (("double", data_types.DoubleTensorType), ("single", data_types.FloatTensorType)):
        try:
            model = convert(
                source, script["steps_of"](source.model), [one == "1" for one in are_texts], number
            )
            onnx.save(model, f"{name}.onnx")
        except Exception as error:
            causes.append(" ".join(str(error).split()).partition(". ")[0])
    if len(causes) == 2:
        sys.exit(causes[-1])


if __name__ == "__main__":
    main(*sys.argv[1:])

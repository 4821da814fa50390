import json
import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from noria_components.runtime import InputError
from noria_components.runtime.graphs.predictor import Graph
from noria_components.training.evaluation import evaluate, rows_of
from noria_core.errors import Refusal
from tests.graphs import echo, graph, imported

SUM = "(float[{0},2] x) => (float[{0},1] y) {{ y = MatMul(x, w) }}"
W = np.array([[1], [10]], np.float32)


def fed(model, row):
    return model.predict([row])[0]["outputs"]["y"]


@pytest.fixture(scope="module")
def members():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"age": random.normal(size=60), "plan": random.choice(["a", "b"], 60)})
    return frame, np.where(frame["age"] + (frame["plan"] == "a") > 0.5, "stay", "leave")


@pytest.mark.parametrize("estimator", [LogisticRegression(), RidgeClassifier()], ids=["scores", "margins"])
def test_a_converted_pipeline_needs_no_signature_and_is_scored_like_any_model(tmp_path, members, estimator):
    frame, truth = members
    encoder = make_column_transformer((OneHotEncoder(), ["plan"]), remainder="passthrough")
    pipeline = make_pipeline(encoder, estimator).fit(frame, truth)
    model = imported(
        tmp_path / "m",
        to_onnx(pipeline, frame.astype({"age": "float32", "plan": object})).SerializeToString(),
    )
    assert (model.manifest.kind, model.manifest.classes) == ("table-classification", ("leave", "stay"))
    assert [(one.name, one.type) for one in model.manifest.inputs] == [
        ("age", "number"),
        ("plan", "category"),
    ]
    assert [one["label"] for one in model.predict(rows_of(frame))] == pipeline.predict(frame).tolist()
    scores = evaluate(model, frame.assign(fate=truth), "fate").scores
    assert scores.values["accuracy"] == pytest.approx(pipeline.score(frame, truth))
    with pytest.raises(InputError, match="explains no answers"):
        model.explain([model.manifest.example])


@pytest.mark.parametrize("batch", ["N", "1", "4"])
def test_any_number_of_rows_is_answered_whatever_batch_the_graph_was_exported_for(tmp_path, batch):
    model = imported(tmp_path / "m", graph(SUM.format(batch), w=W), {"columns": ["a", "b"]})
    assert model.manifest.kind == "table-regression"
    rows = [{"b": place, "a": "3", "other": 1} for place in range(5)]
    assert model.predict(rows) == [{"value": 3 + 10.0 * place} for place in range(5)]


def test_rows_run_in_batches_and_a_fault_still_names_its_row(tmp_path, monkeypatch):
    signature = {"columns": ["a", "b"], "encodings": {"b": {"levels": ["x", "y"], "fill": 2}}}
    model = imported(tmp_path / "m", graph(SUM.format("N"), w=W), signature)
    rows, sizes, run = [{"a": place, "b": "xyz"[place % 3]} for place in range(600)], [], Graph.run
    monkeypatch.setattr(Graph, "run", lambda *given: sizes.append(len(given[2]["x"])) or run(*given))
    answers = model.predict(rows, unseen := Counter())
    assert answers == [{"value": place + 10 * (place % 3)} for place in range(600)]
    assert (sizes[-2:], unseen) == ([512, 88], {"b": 200})
    for cell, cause in [("many", '"a"'), (None, "gives no number")]:
        with pytest.raises(InputError, match=f"Row 601.*{cause}"):
            model.predict([*rows, {"a": cell, "b": "x"}])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("top = ReduceMax(x) y = Add(x, top)", [2, 4, 6]),
        ("y = ReduceSum(x)", [1, 2, 3]),
        ("q, step, zero = DynamicQuantizeLinear(x) y = DequantizeLinear(q, step, zero)", [1, 2, 3]),
    ],
)
def test_a_graph_that_mixes_its_batch_gets_each_row_alone(tmp_path, body, expected):
    model = imported(tmp_path / "m", graph(f"(float[N,1] x) => (float[M,1] y) {{ {body} }}"))
    answers = model.predict([{"x": 1}, {"x": 2}, {"x": 3}, {"x": 1000}])
    assert [one["value"] for one in answers[:3]] == pytest.approx(expected)


def test_float64_keeps_every_digit(tmp_path):
    model = imported(tmp_path / "m", echo("double[N,1]"))
    assert model.predict([{"x": 0.1 + 1e-12}]) == [{"value": 0.1 + 1e-12}]


def test_encodings_make_codes_and_fill_gaps_and_unknown_categories_are_counted(tmp_path):
    encodings = {
        "size": {"mean": 10, "std": 2, "fill": 10},
        "code": {"levels": ["007", "x"], "fill": -1},
        "hot": {"levels": ["a", "b"], "one_hot": True},
    }
    model = imported(
        tmp_path / "m", echo("float[N,5]"), {"columns": [*encodings, "flag"], "encodings": encodings}
    )
    assert fed(model, {"size": 14, "code": 7, "hot": "b", "flag": "True"}) == [[2, 0, 0, 1, 1]]
    unseen = Counter()
    (answer,) = model.predict([{"size": None, "code": "new", "hot": None, "flag": None}], unseen)
    assert (answer["outputs"]["y"], unseen) == ([[0, -1, 0, 0, None]], {"code": 1})


def test_columns_are_dealt_to_several_inputs_and_whole_numbers_stay_whole(tmp_path):
    network = graph("(float[N,2] x, int64[N] n) => (float[N,2] y, int64[N] z) { y = Identity(x) z = Neg(n) }")
    model = imported(tmp_path / "m", network, {"columns": ["a", "b", "c"]})
    assert model.predict([{"c": "3.0", "b": 2, "a": 1}]) == [{"outputs": {"y": [[1, 2]], "z": [-3]}}]
    for row, fault in [
        ({"c": 0.5}, "not a whole number"),
        ({"c": None}, "is missing"),
        ({}, 'no column "c"'),
    ]:
        with pytest.raises(InputError, match=f"Row 2.*{fault}"):
            model.predict([model.manifest.example, {"a": 1, "b": 2} | row])


def test_a_gap_that_the_graph_cannot_take_is_refused(tmp_path):
    model = imported(tmp_path / "m", graph(SUM.format("N"), w=W))
    with pytest.raises(InputError, match=r"Row 1: .*missing value"):
        model.predict([{"x_0": 1, "x_1": None}])


@pytest.mark.parametrize(
    ("body", "classes", "expected"),
    [
        ("(float[N,2] y) { y = Softmax(x) }", (), {"0": 0.25, "1": 0.75}),
        ("(float[N,2] y) { y = LogSoftmax(x) }", "ab", {"a": 0.25, "b": 0.75}),
        ("(float[N,1] y) { y = MatMul(x, w) }", "ab", {"a": 0.25, "b": 0.75}),
        ("(float[N,1] y) { z = MatMul(x, w) y = Sigmoid(z) }", "ab", {"a": 0.25, "b": 0.75}),
        ("(int64[N,1] y) { y = ArgMax<axis=1>(x) }", "10", {"1": 0, "0": 1}),
    ],
)
def test_what_an_output_holds_is_read_from_the_graph(tmp_path, body, classes, expected):
    network = graph(f"(float[N,2] x) => {body}", w=np.array([[0], [1]], np.float32))
    (answer,) = imported(tmp_path / "m", network, classes=classes).predict([{"x_0": 0, "x_1": math.log(3)}])
    assert answer == {"label": list(expected)[1], "probabilities": pytest.approx(expected)}


@pytest.mark.parametrize(
    ("network", "signature", "more", "cause"),
    [
        (echo("float[N,3]"), {"columns": ["a"]}, {}, "takes 3 values a row.*--column"),
        (echo("float[N,3]"), {}, {"classes": "abc"}, 'logits or probabilities. Set "gives"'),
        (echo("float[N,3]"), {"gives": "logits"}, {"classes": "ab"}, "scores 3 classes, and 2 are named"),
        (echo("float[N,3]"), {"outputs": ["z"]}, {}, 'no output "z". It has "y"'),
        (echo("float[N,3]"), {}, {"kind": "table-regression"}, 'Name one in "outputs"'),
        (echo("float[N,1]"), {}, {"kind": "forecasting"}, "not for forecasting"),
        (echo("int64[N,1]"), {}, {"classes": "12"}, '"labels" or "index"'),
        (echo("float[N,1]"), {"encodings": {"xx": {}}}, {}, 'no column "xx". Closest: "x"'),
    ],
    ids=range(8),
)
def test_what_is_in_doubt_is_asked_for_and_nothing_is_written(tmp_path, network, signature, more, cause):
    with pytest.raises(Refusal, match=cause):
        imported(tmp_path / "m", network, signature, **more)
    assert not list(tmp_path.iterdir())


def test_a_large_id_in_a_tensor_keeps_its_digits(tmp_path):
    assert fed(imported(tmp_path / "m", echo("int64[N,L]")), {"x": [2**60 + 1, 2]}) == [[2**60 + 1, 2]]


def test_a_tensor_comes_as_lists_or_their_json_with_or_without_its_batch(tmp_path):
    model, cell = imported(tmp_path / "m", echo("int32[N,L,2]")), [[1, 2], [3, 4]]
    assert model.manifest.kind == "custom"
    assert [fed(model, {"x": one}) for one in (cell, [cell], json.dumps(cell), np.array(cell))] == [
        [cell]
    ] * 4
    faults = {"[[1,2],[3]]": "equal lengths", "[[1,2,3]]": r"shape \[1, 3\]", "[[1.5,2]]": "no int32"}
    for bad, cause in (
        faults | {'[["1","b"]]': "only numbers", "[" * 9999: "nested", None: "only numbers"}
    ).items():
        with pytest.raises(InputError, match=cause):
            model.predict([{"x": bad}])

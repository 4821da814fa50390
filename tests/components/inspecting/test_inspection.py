import numpy as np
import onnx
import pytest

from noria_components.inspecting.cutting import cut
from noria_components.inspecting.inspection import inspect
from noria_components.runtime import load_model
from noria_core.errors import Refusal
from tests.graphs import graph, imported
from tests.serving.models import write_model

LAYERS = graph(
    "(float[N,4] x) => (float[N,2] y) "
    "{ [first] wide = MatMul(x, w) hidden = Relu(wide) y = MatMul(hidden, v) }",
    w=np.ones((4, 3), np.float32),
    v=np.ones((3, 2), np.float32),
)


def saved(folder, network):
    (folder / "m.onnx").write_bytes(network)
    return folder / "m.onnx"


def test_operators_come_with_shapes_types_and_parameters(tmp_path):
    found = inspect(saved(tmp_path, LAYERS))
    (network,) = found.networks
    assert (found.parameters, found.bytes, network.counts) == (18, len(LAYERS), {"MatMul": 2, "Relu": 1})
    assert [(one.type, str(one.outputs[0]), one.parameters) for one in network.operators] == [
        ("MatMul", "float32 [N, 3]", 12),
        ("Relu", "float32 [N, 3]", 0),
        ("MatMul", "float32 [N, 2]", 6),
    ]
    assert ([one.name for one in network.inputs], network.lacking, network.fault) == (["x"], {}, None)


@pytest.mark.parametrize(
    ("text", "target", "lacks"),
    [
        ("(float[N,2,2] x) => (float[N] y) { a = Relu(x) y = Det(a) }", "cpu", {}),
        ("(float[N,2,2] x) => (float[N] y) { a = Relu(x) y = Det(a) }", "openvino", {"Det": 1}),
        ("(float[N] x) => (float[N] y) { a = acme.Magic(x) y = acme.Magic(a) }", "cpu", {"acme.Magic": 2}),
        ("(double[N] x) => (double[N] y) { y = Atanh(x) }", "cpu", {"Atanh": 1}),
    ],
)
def test_the_target_itself_says_what_it_lacks(tmp_path, text, target, lacks):
    assert inspect(saved(tmp_path, graph(text)), target).networks[0].lacking == lacks


def test_a_graph_that_does_not_open_is_still_described(tmp_path):
    (network,) = inspect(saved(tmp_path, graph("(float[N] x) => (float[N] y) { y = Add(x, lost) }"))).networks
    assert network.counts == {"Add": 1}
    assert "lost" in network.fault


def test_a_folders_trees_are_counted(tmp_path):
    found = inspect(write_model(tmp_path))
    (trees,) = [part for part in found.parts if part.algorithm]
    text = (tmp_path / trees.file).read_text()
    numbers = [line.split() for line in text.splitlines() if line.startswith(("threshold=", "leaf_value="))]
    assert (trees.trees, found.parameters) == (text.count("Tree="), sum(map(len, numbers)))


def test_a_cut_file_keeps_only_what_its_outputs_need(tmp_path):
    cut(saved(tmp_path, LAYERS), ["hidden", "wide"], tmp_path / "cut.onnx")
    onnx.checker.check_model(tmp_path / "cut.onnx")
    (network,) = inspect(tmp_path / "cut.onnx").networks
    assert ([one.name for one in network.outputs], network.parameters) == (["hidden", "wide"], 12)


def test_a_cut_folder_keeps_its_preprocessing(tmp_path):
    imported(tmp_path / "m", LAYERS, {"columns": list("abcd"), "encodings": {"a": {"std": 2}}}, classes="xy")
    cut(tmp_path / "m", ["hidden"], tmp_path / "cut")
    assert load_model(tmp_path / "cut").predict([dict.fromkeys("abcd", 2)]) == [
        {"outputs": {"hidden": [[7, 7, 7]]}}
    ]


@pytest.mark.parametrize(("name", "offer"), [("hiden", "hidden"), ("first", "wide")])
def test_a_wrong_name_gets_the_closest(tmp_path, name, offer):
    with pytest.raises(Refusal, match=f'Closest: "{offer}"'):
        cut(saved(tmp_path, LAYERS), [name], tmp_path / "cut.onnx")
    assert not (tmp_path / "cut.onnx").exists()

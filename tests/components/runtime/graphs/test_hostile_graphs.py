import numpy as np
import onnx
import pytest

from noria_components.inspecting.reading import read_network
from noria_components.runtime import InputError, sessions
from noria_components.runtime.graphs import answers, predictor
from noria_core.errors import Refusal
from tests.graphs import echo, graph, imported

ADD = "(float[N,4] x) => (float[N,4] y) { y = Add(x, w) }"
GROWING = """(int64[1] x) => (float y) { ones = ConstantOfShape(x) y = ReduceSum<keepdims=0>(ones) }"""
COUNTING = """(int64 x) => (float y) { go = Constant<value=bool {1}>() start = Constant<value_float=0.0>()
    y = Loop<body = step (int64 i, bool c, float a) => (bool d, float b)
    { d = Identity(c) b = Neg(a) }>(x, go, start) }"""


def with_weights_in(place):
    model = onnx.load_from_string(graph(ADD, w=np.zeros(4, np.float32)))
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], place)
    model.graph.initializer[0].ClearField("raw_data")
    return model.SerializeToString()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "model").mkdir()
    for place in ("private.bin", "model/weights.bin"):
        (tmp_path / place).write_bytes(np.ones(4, np.float32).tobytes())
    (tmp_path / "model/link.bin").symlink_to(tmp_path / "private.bin")
    return tmp_path / "model"


def test_weights_beside_the_file_are_taken_in(folder):
    (folder / "m.onnx").write_bytes(with_weights_in("weights.bin"))
    model = imported(folder / "out", read_network(folder / "m.onnx"))
    assert model.predict([model.manifest.example]) == [{"outputs": {"y": [[1, 1, 1, 1]]}}]


@pytest.mark.parametrize("place", ["../private.bin", "{}/private.bin", "link.bin", "absent.bin", "a\0b"])
def test_weights_elsewhere_are_not(folder, place):
    (folder / "m.onnx").write_bytes(with_weights_in(place.format(folder.parent)))
    with pytest.raises(Refusal, match=r"m\.onnx .*weights"):
        read_network(folder / "m.onnx")


@pytest.mark.parametrize("provider", [None, "openvino"])
def test_no_session_reads_weights_from_the_working_folder(folder, monkeypatch, provider):
    monkeypatch.chdir(folder)
    with pytest.raises(Exception, match="External data"):
        sessions.open_session(with_weights_in("weights.bin"), provider=provider)


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        (b"", "no whole ONNX graph"),
        (b"not a model", "not an ONNX file"),
        (graph(ADD, w=np.zeros(4, np.float32))[:40], "cut short"),
        (graph(ADD), "damaged or not supported.*'w'"),
        (with_weights_in("weights.bin"), "weights in other files"),
        (graph("(float[N] x) => (float[N] y) { y = acme.Magic(x) }"), 'lacks: "acme.Magic"'),
        (graph("(float[N] x) => (float[N] y) { y = com.microsoft.EPContext(x) }"), "compiled code"),
        (echo("float[N,100000,100000]"), "more than 64,000,000 numbers"),
    ],
    ids=range(8),
)
def test_a_bad_graph_is_refused_with_its_cause(tmp_path, network, cause):
    with pytest.raises(Refusal, match=cause):
        imported(tmp_path / "m", network)
    assert not list(tmp_path.iterdir())


def test_a_sparse_tensor_cannot_declare_any_size(tmp_path):
    model, one = onnx.load_from_string(graph(ADD)), onnx.numpy_helper.from_array
    weights = onnx.helper.make_sparse_tensor(one(np.ones(1, np.float32), "w"), one(np.array([0])), [2**28, 4])
    model.graph.sparse_initializer.append(weights)
    with pytest.raises(Refusal, match="far more than it holds"):
        imported(tmp_path / "m", model.SerializeToString())


def test_each_graph_has_its_own_limit_on_memory(tmp_path, monkeypatch):
    roomy = imported(tmp_path / "roomy", graph(GROWING))
    monkeypatch.setattr(sessions, "MAX_WORKING_BYTES", 2**22)
    tight = imported(tmp_path / "tight", graph(GROWING))
    with pytest.raises(InputError, match=r"Row 1: the graph fails.*memory"):
        tight.predict([{"x": 2**21}])
    assert roomy.predict([{"x": 2**21}]) == tight.predict([{"x": 9}]) == [{"value": 0}]


def test_an_endless_loop_is_stopped(tmp_path, monkeypatch):
    model = imported(tmp_path / "m", graph(COUNTING), {"tensors": True})
    monkeypatch.setattr(predictor, "MAX_LOOP_SECONDS", 0.05)
    with pytest.raises(InputError, match="runs for more than"):
        model.predict([{"x": 2**60}])


def test_raw_answers_have_a_limit(tmp_path, monkeypatch):
    model = imported(tmp_path / "m", echo("float[N,L]"))
    monkeypatch.setattr(answers, "MAX_RAW_NUMBERS", 3)
    monkeypatch.setattr(predictor, "MAX_CALL_NUMBERS", 5)
    for rows, cause in [([[1] * 4], "more than 3 numbers"), ([[1] * 3] * 2, "Send fewer rows")]:
        with pytest.raises(InputError, match=cause):
            model.predict([{"x": row} for row in rows])

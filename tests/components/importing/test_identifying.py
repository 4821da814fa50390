import io
import json
import pickle
import shutil
import subprocess
import sys
import zipfile

import pytest

from noria_components.algorithms.tree_text import model_text
from noria_components.importing.identifying import identify
from noria_components.runtime import Manifest
from noria_components.runtime.model import read_folder
from noria_components.training.model_folder import write_folder
from noria_core.errors import Refusal
from tests import graphs
from tests.imports import imported, refusal_of

_GRAPH = graphs.echo("float[N,1]")
_NET = b'input: "data" input_shape { dim: 1 dim: 4 }'


def _zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _source(folder, name, content):
    """A mapping is a folder."""
    for inside, part in content.items() if isinstance(content, dict) else [("", content)]:
        (file := folder / name / inside).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(part)
    return folder / name


@pytest.mark.parametrize(
    ("name", "content", "format", "runs_code"),
    [
        ("NET.ONNX", b"cut short", "onnx", False),
        ("upload", _GRAPH, "onnx", False),
        ("hub", {"onnx/model.onnx": _GRAPH, "pytorch_model.bin": b"x", ".cache/a.onnx": b"x"}, "onnx", False),
        ("upload", _zipped({"schema.json": "{}"}), "scikit-learn", False),
        ("upload", pickle.dumps([]), "scikit-learn", True),
        ("model.joblib.gz", b"x", "scikit-learn", True),
        ("model.pt", _zipped({"model/archive_format": "pt2"}), "pytorch", True),
        ("model.h5", b"x", "keras", True),
        ("model.zip", _zipped({"a/1/saved_model.pb": "x", "__MACOSX/a/._x.h5": "x"}), "tensorflow", True),
        ("net", {"deploy.prototxt": _NET, "net.caffemodel": b"x"}, "caffe", False),
        ("own", {"manifest.json": b'{"format_version": 1, "environment": {}}'}, "noria", True),
        (
            "a.whl",
            _zipped({"a/model/manifest.json": '{"format_version": 1}', "a/model/a.onnx": ""}),
            "noria",
            False,
        ),
    ],
)
def test_a_format_is_told_from_its_name_or_content(name, content, format, runs_code, tmp_path):
    found = identify(_source(tmp_path, name, content))
    assert (found.format, found.runs_code) == (format, runs_code)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "best.pth",
            _zipped({"best/data.pkl": "x"}),
            "best.pth is a PyTorch checkpoint .* torch.export.save",
        ),
        ("best.pkl", b"\x80\x02ctorch._utils\n", "best.pkl is a PyTorch checkpoint"),
        ("net", {"net-symbol.json": b"{}", "net-0000.params": b"x"}, "net-0000.params is from MXNet.* ONNX"),
        ("net.dnn", b"x", "net.dnn is from CNTK.* ONNX"),
        ("net.pkl", b"\x80\x02ctheano.tensor.var\n", "net.pkl is from Theano.* ONNX"),
        ("a.weights.h5", b"x", "a.weights.h5 holds weights without their network"),
        ("churn.csv", b"a,b\n1,2", "churn.csv is not a model that Noria knows"),
        ("empty", b"", "empty is empty"),
        ("two", {"a.onnx": _GRAPH, "b.onnx": _GRAPH}, 'two holds several models: "a.onnx", "b.onnx"'),
        ("two", {"a.onnx": _GRAPH, "a.keras": b"x"}, "several formats: keras, onnx. Name one with --format"),
        ("half.zip", _zipped({"a.onnx": _GRAPH})[:40], "half.zip cannot be unpacked"),
    ],
)
def test_what_no_importer_reads_gets_advice(name, content, message, tmp_path):
    with pytest.raises(Refusal, match=message):
        identify(_source(tmp_path, name, content))


def test_a_named_format_settles_a_folder_of_several(tmp_path):
    source = _source(tmp_path, "two", {"a.onnx": _GRAPH, "a.keras": b"x"})
    assert not identify(source, "onnx").runs_code
    assert "two is not in the format caffe" in refusal_of(source, tmp_path, format="caffe")


def test_identifying_imports_no_framework(tmp_path):
    program = (
        "import pathlib, sys; from noria_components.importing.identifying import identify; "
        "identify(pathlib.Path(sys.argv[1])); print({'pandas', 'torch', 'onnx', 'sklearn'} & {*sys.modules})"
    )
    words = [sys.executable, "-c", program, _source(tmp_path, "a.onnx", _GRAPH)]
    assert subprocess.check_output(words, text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"net.caffemodel": b"x"}, "is half of a Caffe model"),
        ({"deploy.prototxt": _NET}, "is half of a Caffe model"),
        ({"net.caffemodel": b"x", "deploy.prototxt": _NET[:-2]}, "deploy.prototxt is cut short"),
        ({"net.caffemodel": b"x", "train.prototxt": b'layer { type: "Data" }'}, "declares the shapes"),
    ],
)
def test_caffe_needs_its_weights_and_a_description_for_use(files, cause, tmp_path):
    assert cause in refusal_of(_source(tmp_path, "net", files), tmp_path)


def test_a_graph_in_a_model_folder_is_checked_though_a_name_in_it_is_not_text(tmp_path):
    graphs.imported(folder := tmp_path / "own", _GRAPH)
    manifest, files = read_folder(folder)
    write_folder(folder, manifest, files | {"graph.onnx": files["graph.onnx"].replace(b"tiny", b"t\xffny")})
    assert "graph.onnx is damaged: a name in it is not text" in refusal_of(folder, tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"right_child=-2", b"right_child=99", "the parts of tree 0 do not fit together"),
        (b"\nlabel_index", b"\n=num_class=9\nlabel_index", "not as Noria writes them"),
        (b"right_child=-2", b"right_child=99\n\nright_child=-2", "not as Noria writes them"),
    ],
)
def test_trees_in_a_model_folder_are_checked_before_the_library_walks_them(old, new, cause, tmp_path):
    stump = {"num_leaves": [2], "num_cat": [0], "split_feature": [0], "threshold": [5], "decision_type": [0]}
    text = model_text([stump | {"left_child": [-1], "right_child": [-2], "leaf_value": [1, 2]}], 1, 1)
    manifest = Manifest(
        kind="table-regression",
        inputs=[{"name": "x", "type": "number"}],
        example={"x": 0},
        preprocessing=[{"step": "number", "column": "x"}],
        members=[{"algorithm": "a", "weight": 1, "format": "trees", "file": "t", "output": {"offset": [0]}}],
        files={},
    )
    write_folder(folder := tmp_path / "own", manifest, {"t": text})
    assert imported(folder, tmp_path)[1].predict([{"x": 9}]) == [{"value": 2}]
    write_folder(folder, manifest, {"t": text.replace(old, new)})
    assert cause in refusal_of(folder, tmp_path)


def test_a_model_folder_comes_back_from_inside_an_export(tmp_path):
    graphs.imported(folder := tmp_path / "export" / "artifacts" / "model", _GRAPH)
    (tmp_path / "export" / "MLmodel").write_text("flavors: {python_function: {}}")
    packed = tmp_path / shutil.make_archive(tmp_path / "churn-v3", "zip", tmp_path / "export")
    report, model = imported(packed, tmp_path, may_run_code=False)
    assert (report.format, model.predict([{"x": 3}])) == ("noria", [{"value": 3}])
    assert json.loads((folder / "manifest.json").read_text())["files"] == model.manifest.files
    (folder / "graph.onnx").write_bytes(b"x")
    assert refusal_of(folder, tmp_path).startswith("The model in model is damaged: graph.onnx does not match")

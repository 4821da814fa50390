"""The frameworks that need an environment of their own, in real guests. `make frameworks` runs these."""

import json
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

from noria_core.environments.building import built_in
from noria_core.environments.guests import run_guest
from noria_core.environments.records import Environment
from tests.graphs import png
from tests.imports import cut_short, imported, refusal_of, shares

pytestmark = pytest.mark.frameworks

_PICTURE = {"file": png(Image.new("RGB", (16, 16), (200, 30, 90)))}
_LAYERS = """
layer { name: "conv" type: "Convolution" bottom: "data" top: "conv"
        convolution_param { num_output: 4 kernel_size: 3 } }
layer { name: "relu" type: "ReLU" bottom: "conv" top: "conv" }
layer { name: "pool" type: "Pooling" bottom: "conv" top: "pool"
        pooling_param { pool: MAX kernel_size: 2 stride: 2 } }
layer { name: "fc" type: "InnerProduct" bottom: "pool" top: "fc" inner_product_param { num_output: 3 } }
layer { name: "prob" type: "Softmax" bottom: "fc" top: "prob" }
"""
_INPUTS = [
    'input: "data" input_dim: 10 input_dim: 3 input_dim: 16 input_dim: 16',
    'input: "data" input_shape { dim: [1, 3, 16, 16] }',
    'layer { name: "in" type: "Input" top: "data" input_param { shape: { dim: 1 dim: 3 dim: 16 dim: 16 } } }',
]
_AS_CAFFE = {"classes": ("a", "b", "c"), "signature": {"image": {"divisor": 255, "colours": "bgr"}}}


@pytest.fixture(scope="module")
def kept_home(request):
    """Environments stay between runs."""
    return str(request.config.cache.mkdir("frameworks"))


@pytest.fixture(autouse=True)
def _in_kept_home(kept_home, monkeypatch):
    monkeypatch.setenv("NORIA_HOME", kept_home)


def _made(script, environment, home, folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NORIA_HOME", home)
        run_guest(environment, Path(__file__).with_name(script), outputs=folder)
    return folder, json.loads((folder / "answers.json").read_text())


@pytest.fixture(scope="module")
def keras(kept_home, tmp_path_factory):
    return _made("keras_models.py", built_in("tensorflow"), kept_home, tmp_path_factory.mktemp("keras"))


@pytest.mark.parametrize(
    ("name", "format"), [("dense.keras", "keras"), ("dense.h5", "keras"), ("dense", "tensorflow")]
)
def test_a_dense_network_answers_as_in_keras(keras, name, format, tmp_path):
    folder, answers = keras
    report, model = imported(folder / name, tmp_path, classes=("x", "y", "z"))
    names = [column.name for column in model.manifest.inputs]
    found = model.predict([dict(zip(names, cells, strict=True)) for cells in answers["cells"]])
    np.testing.assert_allclose(shares(found), answers["dense"], atol=1e-6)
    assert (report.format, report.served_as, report.proof.agreeing, report.warnings) == (
        format,
        "onnx",
        200,
        (),
    )
    assert report.source.parameters == 59


def test_a_keras_network_with_a_lambda_layer_reads_images(keras, tmp_path):
    folder, answers = keras
    options = {"classes": ("cat", "dog"), "signature": {"image": {"divisor": 255}}}
    _, model = imported(folder / "pictures.keras", tmp_path, **options)
    np.testing.assert_allclose(shares(model.predict([_PICTURE])), answers["pictures"], atol=1e-6)


def test_the_named_inputs_of_a_keras_network_become_columns(keras, tmp_path):
    folder, answers = keras
    _, model = imported(folder / "named.keras", tmp_path)
    assert model.predict([{"age": 2.5, "plan": 1}]) == [
        {"value": pytest.approx(answers["named"][0][0], abs=1e-6)}
    ]


def test_tensorflow_names_what_it_cannot_take(keras, tmp_path):
    assert "Lgamma" in refusal_of(keras[0] / "odd", tmp_path)
    half = cut_short(Path(shutil.copy(keras[0] / "dense.keras", tmp_path / "half.keras")))
    assert refusal_of(half, tmp_path).startswith("half.keras cannot be converted")


def test_an_export_of_mxnet_answers_as_in_mxnet(kept_home, tmp_path):
    pins = ("mxnet==1.9.1", "numpy==1.23.5", "onnx==1.14.1")
    old = Environment(name="mxnet", requirements=pins, standalone=True)
    folder, answers = _made("mxnet_model.py", old, kept_home, tmp_path / "made")
    _, model = imported(folder / "net.onnx", tmp_path)
    found = model.predict([{"data": tensor} for tensor in answers["tensors"]])
    scores = [next(iter(one["outputs"].values()))[0] for one in found]
    np.testing.assert_allclose(scores, answers["scores"], atol=1e-5)
    assert "is from MXNet" in refusal_of(folder / "net-0000.params", tmp_path)


def test_an_exported_program_is_converted_in_a_real_guest(tmp_path):
    torch.export.save(torch.export.export(nn.Linear(2, 1), (torch.ones(1, 2),)), tmp_path / "line.pt2")
    report, _ = imported(tmp_path / "line.pt2", tmp_path)
    assert report.proof.agreeing == 200
    assert report.source.memory_mb > 100


def _field(number, content):
    return _varint(number << 3 | 2) + _varint(len(content)) + content


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _caffe(folder, inputs=_INPUTS[0], layers=_LAYERS):
    """Caffe's two files for a network of torch's. The numbers are those of the fields in caffe.proto."""
    torch.manual_seed(0)
    net = nn.Sequential(nn.Conv2d(3, 4, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(196, 3))

    def blob(one):
        numbers = struct.pack(f"<{one.numel()}f", *one.flatten().tolist())
        return _field(7, _field(7, _field(1, b"".join(map(_varint, one.shape)))) + _field(5, numbers))

    stored = {b"conv": net[0], b"fc": net[4]}
    folder.mkdir()
    (folder / "net.caffemodel").write_bytes(
        b"".join(
            _field(100, _field(1, name) + blob(one.weight) + blob(one.bias)) for name, one in stored.items()
        )
    )
    (folder / "deploy.prototxt").write_text(f'name: "a" # input: "b"\r\n{inputs}{layers}', "utf-8-sig")
    (folder / "solver.prototxt").write_text('net: "train.prototxt"\nbase_lr: 0.01')
    return net


@pytest.mark.parametrize("inputs", _INPUTS)
def test_a_caffe_network_answers_as_its_weights_do_in_torch(inputs, tmp_path):
    net = _caffe(tmp_path / "tiny", inputs)
    report, model = imported(tmp_path / "tiny", tmp_path, may_run_code=False, **_AS_CAFFE)
    expected = net(torch.tensor([90, 30, 200]).reshape(1, 3, 1, 1).expand(1, 3, 16, 16) / 255).softmax(1)
    np.testing.assert_allclose(shares(model.predict([_PICTURE])), expected.tolist(), atol=1e-6)
    assert (report.kind, report.served_as) == ("image-classification", "guest")
    assert model.manifest.environment.name == "opencv4"


def test_caffe_names_what_it_cannot_take(tmp_path):
    _caffe(tmp_path / "odd", layers=_LAYERS.replace("ReLU", "Wobble"))
    assert "Wobble" in refusal_of(tmp_path / "odd", tmp_path, **_AS_CAFFE)
    _caffe(tmp_path / "half")
    cut_short(tmp_path / "half" / "net.caffemodel")
    assert refusal_of(tmp_path / "half", tmp_path, **_AS_CAFFE).startswith("half cannot be run by OpenCV")

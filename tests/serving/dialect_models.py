"""What the tests of the dialects share: a call as a lane makes it, and small models."""

import base64
import functools
import hashlib
import io
import tempfile
from pathlib import Path

import numpy as np
import onnx.parser
import orjson
import pytest
from PIL import Image

from noria_components.runtime import load_model
from noria_components.runtime.manifest import ImageEmbeddingStep, Manifest, Member, Output
from noria_components.tables.schema import IMAGE_CLASSIFICATION, Column
from noria_serving.dialects.protocol import Served
from noria_serving.problems import HttpError
from tests.serving.models import AGE, JOINED, PLAN, ROW, write_model

MAX_ROWS, MAX_BYTES = 200, 4_000_000
ROWS = [ROW, {AGE: None, PLAN: "03", JOINED: None}, {AGE: 12.5, PLAN: "新", JOINED: "2024-03-09T08:00:00"}]
COLOURS = ("red", "green", "blue")
_MEAN_COLOUR = """
<ir_version: 8, opset_import: ["" : 13]>
mean (uint8[N, H, W, 3] input) => (float[N, 3] vectors) {
    pixels = Cast <to = 1> (input)
    vectors = ReduceMean <axes = [1, 2], keepdims = 0> (pixels)
}"""


def call(dialect, model, body, headers=None):
    served = Served("m", 3, model.manifest, MAX_ROWS, MAX_BYTES)
    asked = dialect.read(body if isinstance(body, bytes) else orjson.dumps(body), headers or {}, served)
    answers = (model.explain if asked.explain else model.predict)(asked.rows)
    return orjson.loads(dialect.write(asked, answers, served)[0])


def refusal(dialect, model, body, headers=None):
    with pytest.raises(HttpError) as refused:
        call(dialect, model, body, headers)
    return f"{refused.value.status.value} {refused.value}"


def png(colour):
    file = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(file, "PNG")
    return file.getvalue()


def write_colour_model(folder):
    """It names an image's strongest colour."""
    head = io.BytesIO()
    np.save(head, np.eye(3) / 100)
    files = {
        "encoder.onnx": onnx.parser.parse_model(_MEAN_COLOUR).SerializeToString(),
        "head.npy": head.getvalue(),
    }
    manifest = Manifest(
        kind=IMAGE_CLASSIFICATION,
        target="colour",
        inputs=(Column(name="file", type="id"),),
        classes=COLOURS,
        example={"file": base64.b64encode(png("grey")).decode()},
        preprocessing=(ImageEmbeddingStep(column="file", encoder="mean", network="encoder.onnx", side=4),),
        members=(
            Member(
                algorithm="linear",
                weight=1,
                format="linear",
                file="head.npy",
                output=Output(offset=(0, 0, 0)),
            ),
        ),
        files={name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in (files | {"manifest.json": manifest.model_dump_json().encode()}).items():
        (folder / name).write_bytes(content)
    return folder


@functools.cache
def _loaded(write, **options):
    with tempfile.TemporaryDirectory() as folder:
        return load_model(write(Path(folder), **options))


def classifier():
    return _loaded(write_model)


def regressor():
    return _loaded(write_model, classes=())


def colours():
    return _loaded(write_colour_model)

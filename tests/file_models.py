"""Tiny models for images and sounds, with networks that need no training, and files that they tell apart."""

import base64
import io

import numpy as np
import onnx.parser
from onnx.numpy_helper import from_array

from noria_components.runtime.detection.detector import Settings
from noria_components.runtime.detection.predictor import NETWORK_FILE, SETTINGS_FILE
from noria_components.runtime.images import EXAMPLE_IMAGE
from noria_components.runtime.manifest import Head, Manifest, Member, Output, Pretrained, SoundEmbeddingStep
from noria_components.runtime.ocr import predictor as ocr
from noria_components.runtime.ocr.recogniser import LineShape, Recognition
from noria_components.runtime.sounds import EXAMPLE_SOUND
from noria_components.tables.schema import Column
from noria_components.training.model_folder import write_folder
from noria_pipelines.market.offers import folder_of
from tests.embedded import tone, wav
from tests.furniture import picture
from tests.listings import add_listing

KINDS = {"objects": "object-detection", "lines": "ocr", "pages": "ocr", "pitches": "audio-classification"}
FILES = {
    "image": {"black.png": picture("black"), "blue.png": picture("blue"), "红.png": picture("red")},
    "audio": {"low.wav": wav(tone(200, 0.25)), "高.wav": wav(tone(3000, 0.25))},
}
RED, BLUE = "<b>红</b>", "007"

_CANVAS = Settings(canvas=(16, 16), threshold=0.1)
_GRAPH = """
<ir_version: 8, opset_import: ["" : 13]>
tiny ({} input) => (float[N, A, B] output) {{
    floats = Cast <to = 1> (input)
    colour = {} <axes = {}, keepdims = 0> (floats)
    flat = Gemm (colour, weights, bias)
    output = Reshape (flat, shape)
}}"""
_BANDS = """
<ir_version: 8, opset_import: ["" : 13]>
bands (float[N, 80, T] input) => (float[N, 80] output) {
    output = ReduceMean <axes = [2], keepdims = 0> (input)
}"""


def files_for(name):
    return FILES["audio" if name == "pitches" else "image"]


def rows_for(name):
    return [{"file": base64.b64encode(content).decode()} for content in files_for(name).values()]


def write_file_model(folder, name, shift=0):
    """`shift` moves the detector's boxes to the right, by so many quarters of their width."""
    fields, files = {"objects": _detector(shift), "pitches": _listener()}.get(name) or _reader(
        name == "pages"
    )
    example = {"file": EXAMPLE_SOUND if name == "pitches" else EXAMPLE_IMAGE}
    inputs = [Column(name="file", type="id")]
    write_folder(
        folder, Manifest(kind=KINDS[name], inputs=inputs, example=example, files={}, **fields), files
    )
    return folder


def add_file_model(context, name, **columns):
    """Published under its own name. Each later version's boxes lie further right."""
    listing = add_listing(context, name, kind=KINDS[name], state="unpublished", **columns)
    for shift, listed in enumerate(reversed(listing.versions)):
        write_file_model(folder_of(context, listed), name, shift)
    return context.update(listing, state="published")


def _network(graph, bias, *by_channel):
    """Its output is `bias`, plus each channel's table times that channel's level."""
    model = onnx.parser.parse_model(graph)
    weights = np.array([np.broadcast_to(table, np.shape(bias)).ravel() for table in by_channel], np.float32)
    tables = {"weights": weights, "bias": np.float32(bias).ravel(), "shape": np.array([1, *np.shape(bias)])}
    model.graph.initializer.extend(from_array(table, name) for name, table in tables.items())
    return model.SerializeToString()


def _finding(corners, of_red, of_blue):
    """The scores are those of a full channel, and fall to 0 at the canvas's grey."""
    red, blue = (np.pad(scores, ((0, 0), (4, 0))) / 128 for scores in (of_red, of_blue))
    bias = np.pad(corners, ((0, 0), (0, len(of_red[0])))) - 127 * (red + blue)
    return _network(_GRAPH.format("uint8[1, 16, 16, 3]", "ReduceMax", [1, 2]), bias, red, 0, blue)


def _detector(shift):
    """Red gives a sure box and a doubtful one, and blue a sure one of the other class."""
    corners = [[4 + shift, 4, 8 + shift, 8], [0, 0, 2, 2 + 3 * shift], [0, 4, 4, 8]]
    network = _finding(corners, [[0.9, 0], [0.25, 0], [0, 0]], [[0, 0], [0, 0], [0, 0.75]])
    fields = {
        "classes": (RED, BLUE),
        "head": Head(predictor="detection", takes="image", fields=("boxes",), threshold=0.5),
        "pretrained": [Pretrained(name="timm/tiny", licence="mit")],
    }
    return fields, {NETWORK_FILE: network, SETTINGS_FILE: _CANVAS.model_dump_json().encode()}


def _reader(of_pages):
    """It reads "=红" in red and "=蓝" in blue. A page in either has two such lines."""
    graph = _GRAPH.format("float[1, 3, H, W]", "ReduceMean", [2, 3])
    blue, red = [[0, 0, 0, 0], [0, 0, 0, 0.5]], [[0, 0, 0, 0], [0, 0, 0.5, 0]]
    settings = Recognition(shape=LineShape(height=4, least_width=1, tones="bgr"), alphabet=tuple("=红蓝"))
    files = {
        ocr.RECOGNISER_FILE: _network(graph, [[0, 1, 0, 0], [0.5, 0, 0.5, 0.5]], blue, 0, red),
        ocr.RECOGNITION_FILE: settings.model_dump_json().encode(),
    }
    if of_pages:
        files[ocr.FINDER_FILE] = _finding([[2, 4, 10, 6], [2, 1, 10, 3]], [[1], [1]], [[1], [1]])
        files[ocr.FINDING_FILE] = ocr.Finding(gives="boxes", settings=_CANVAS).model_dump_json().encode()
    head = Head(predictor="ocr", takes="image", fields=("text", "boxes" if of_pages else "score"))
    return {"head": head}, files


def _listener():
    np.save(head := io.BytesIO(), np.repeat([[0.2], [-0.2]], 40, axis=0))
    fields = {
        "classes": ("high", "low"),
        "preprocessing": [
            SoundEmbeddingStep(column="file", encoder="bands", network="bands.onnx", frames=20)
        ],
        "members": [
            Member(algorithm="linear", weight=1, format="linear", file="head.npy", output=Output(offset=(0,)))
        ],
    }
    network = onnx.parser.parse_model(_BANDS).SerializeToString()
    return fields, {"bands.onnx": network, "head.npy": head.getvalue()}

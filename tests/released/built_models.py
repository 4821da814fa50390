"""Models whose real networks are too large to keep. These have tiny ones, in the same folders.

Each maker writes `outputs / "model"`, and returns rows for it.
"""

import base64
from functools import partial

import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers

from noria_components.capabilities import folder as capability_folder
from noria_components.capabilities.registry import capability_named
from noria_components.runtime.arrays import save_arrays
from noria_components.runtime.manifest import Manifest, Member, Output, TextEmbeddingStep
from noria_components.tables.schema import TEXT_CLASSIFICATION, Column
from noria_components.training.model_folder import write_folder
from tests import file_models
from tests.embedded import PATTERNS, beep, picture
from tests.graphs import COLOURS, graph, imported
from tests.guests import acting_model
from tests.serving.dialect_models import png, write_colour_model

_TEXTS = [{"text": text} for text in ("good", "bad bad good", "unknown", None)]


def _files(*contents):
    return [{"file": base64.b64encode(content).decode()} for content in contents]


def _tokenizer():
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "[PAD]": 1, "good": 2, "bad": 3}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    return tokenizer.to_str().encode()


def text_encoder(outputs):
    random = np.random.default_rng(0)
    network = graph(
        "(int64[N,T] input) => (float[N,4] output) { words = Gather(table, input) "
        "axes = Constant<value_ints=[1]>() output = ReduceSum<keepdims=0>(words, axes) }",
        table=random.normal(size=(4, 4)).astype(np.float32),
    )
    head = save_arrays(
        head=random.normal(size=(3, 1)),
        centre=np.full(4, 0.1, np.float32),
        landmarks=np.eye(4, 3, dtype=np.float16),
        narrowness=np.array(2.0),
        start=np.array(0),
    )
    step = TextEmbeddingStep(column="text", encoder="tiny", network="e.onnx", tokenizer="t.json", tokens=8)
    manifest = Manifest(
        kind=TEXT_CLASSIFICATION,
        inputs=[Column(name="text", type="text")],
        classes=("bad", "good"),
        example=_TEXTS[0],
        preprocessing=[step],
        members=[
            Member(algorithm="kernel", weight=1, format="kernel", file="k.npz", output=Output(offset=[0]))
        ],
        files={},
    )
    write_folder(outputs / "model", manifest, {"e.onnx": network, "t.json": _tokenizer(), "k.npz": head})
    return _TEXTS[:3]


def image_classification(outputs):
    write_colour_model(outputs / "model")
    return _files(png("red"), png("navy"), picture(PATTERNS[1], 0))


def _of_files(name, outputs):
    file_models.write_file_model(outputs / "model", name)
    return file_models.rows_for(name)


def imported_columns(outputs):
    network = graph("(float[N,2] x) => (float[N,1] y) { y = MatMul(x, w) }", w=np.float32([[1], [10]]))
    imported(outputs / "model", network, {"columns": ["a", "b"]})
    return [{"a": 1, "b": 2}, {"a": "true", "b": -0.5}]


def imported_images(outputs):
    way = {"fit": "crop", "resize": 10, "colours": "bgr", "divisor": 255, "mean": [0.5], "std": [0.25]}
    imported(outputs / "model", graph(COLOURS), {"image": way, "gives": "logits"}, classes="bgr")
    return _files(png("red"), picture(PATTERNS[1], 0))


def imported_sounds(outputs):
    network = graph(
        "(float[N,3,T] x) => (float[N,3] y) { axes = Constant<value_ints=[2]>() "
        "y = ReduceMean<keepdims=0>(x, axes) }"
    )
    way = {"rate": 8000, "seconds": 0.2, "log_mel": {"bands": 3, "log": "ln"}}
    imported(outputs / "model", network, {"audio": way, "gives": "raw"})
    return _files(beep("low", 0))


def imported_texts(outputs):
    network = graph("(int64[N,3] ids) => (int64[N,3] y) { y = Identity(ids) }")
    imported(outputs / "model", network, tokenizer=_tokenizer())
    return _TEXTS


def guest(outputs):
    acting_model(outputs / "model")
    return [{"x": 1, "act": None}, {"x": 9, "act": None}]


def capability(outputs):
    capability_folder.write_folder(capability_named("segmentation"), outputs / "model")
    return [{"text": "The pump leaks."}]


MAKERS = {
    "text-classification.encoder": text_encoder,
    "image-classification": image_classification,
    "audio-classification": partial(_of_files, "pitches"),
    "object-detection": partial(_of_files, "objects"),
    "ocr.lines": partial(_of_files, "lines"),
    "ocr.pages": partial(_of_files, "pages"),
    "imported.columns": imported_columns,
    "imported.images": imported_images,
    "imported.sounds": imported_sounds,
    "imported.texts": imported_texts,
    "guest": guest,
    "capability": capability,
}

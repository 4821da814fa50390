"""Tiny ONNX graphs, written in ONNX's own text, and files for them to read."""

import io
from pathlib import Path
from typing import Any

import av
import numpy as np
import onnx.parser
from onnx import numpy_helper
from PIL import Image

from noria_components.importing.graph_folder import write_graph
from noria_components.runtime import Model, load_model
from noria_components.signatures import Signature

_HEADER = '<ir_version: 10, opset_import: ["": 18, "ai.onnx.ml": 3, "com.microsoft": 1, "acme": 1]>'
# Its logits are the mean red, green and blue of an image.
COLOURS = "(float[N,3,8,8] x) => (float[N,3] y) { pooled = GlobalAveragePool(x) y = Flatten(pooled) }"
# Its logits are the mean red, green and blue of four frames.
CLIP_COLOURS = """(float[N,4,3,8,8] x) => (float[N,3] y) {
    axes = Constant<value_ints=[1,3,4]>() y = ReduceMean<keepdims=0>(x, axes) }"""


def graph(text: str, **weights: Any) -> bytes:
    model = onnx.parser.parse_model(f"{_HEADER} tiny {text}")
    model.graph.initializer.extend(numpy_helper.from_array(one, name) for name, one in weights.items())
    network: bytes = model.SerializeToString()
    return network


def echo(port: str) -> bytes:
    """Gives what it is fed."""
    return graph(f"({port} x) => ({port} y) {{ y = Identity(x) }}")


def imported(folder: Path, network: bytes, signature: dict[str, Any] | None = None, **more: Any) -> Model:
    write_graph(folder, network, Signature(**signature or {}), **more)
    return load_model(folder)


def png(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def video(colours: list[tuple[int, int, int]], container: str = "mp4", codec: str = "mpeg4") -> bytes:
    """A frame of each colour."""
    with av.open(file := io.BytesIO(), "w", format=container) as out:
        stream: Any = out.add_stream(codec, rate=10)
        stream.width, stream.height = 32, 16
        for colour in colours:
            pixels = np.full((16, 32, 3), colour, np.uint8)
            out.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        out.mux(stream.encode())
    return file.getvalue()

"""From a picture to DINOv2's vector of it."""

from pathlib import Path

from PIL import Image

from noria_components.runtime.embedding import Vectors
from noria_components.runtime.images import squeezed
from noria_components.runtime.sessions import open_file

NETWORK, SIDE, WIDTH = "image-encoder.onnx", 224, 384


class Encoder:
    def __init__(self, weights: Path) -> None:
        self._session = open_file(weights / NETWORK)

    def __call__(self, picture: Image.Image) -> Vectors:
        """Of length 1."""
        vector: Vectors = self._session.run(None, {"input": squeezed(picture, SIDE)[None]})[0][0]
        return vector

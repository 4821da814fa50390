"""Turns an image encoder's published weights into one ONNX file, from pixels to a vector of length 1."""

import logging
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.export import Dim

from noria_core.errors import Refusal


class _Images(nn.Module):
    """Takes bytes, as rows of RGB pixels."""

    def __init__(self, source: Path) -> None:
        import timm

        super().__init__()
        self.network = timm.create_model(f"local-dir:{source}", pretrained=True, num_classes=0)
        settings = vars(self.network)["pretrained_cfg"]
        self.mean, self.spread = (nn.Parameter(255 * torch.tensor(settings[key])) for key in ("mean", "std"))

    def forward(self, pixels: Tensor) -> Tensor:
        scaled = (pixels.float() - self.mean) / self.spread
        return nn.functional.normalize(self.network(scaled.permute(0, 3, 1, 2)))


def export_images(source: Path, file: Path) -> None:
    try:
        module = _Images(source)
    # A damaged file raises whatever the library that reads it likes.
    except Exception as error:
        raise Refusal(f"The encoder in {source} cannot be read: {error}. Download it again.") from error
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            (torch.ones(2, 96, 128, 3, dtype=torch.uint8),),
            file,
            input_names=["input"],
            dynamic_shapes=(dict.fromkeys(range(3), Dim.DYNAMIC),),
            external_data=False,
            verbose=False,
        )

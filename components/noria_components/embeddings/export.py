"""Turns the published weights of an encoder of images or sound into one ONNX file."""

from pathlib import Path

import torch
from torch import Tensor, nn

from noria_components.embeddings.encoders import LAST, MIDDLE, STAGES, ImageEncoder, SoundEncoder
from noria_components.embeddings.networks import Pixels, Stages, Whisper
from noria_components.neural.export import to_onnx
from noria_core.errors import Refusal


def frozen_graph(encoder: ImageEncoder | SoundEncoder, source: Path) -> bytes:
    """It takes any side, or any number of frames."""
    try:
        network, example, free = _images(source) if isinstance(encoder, ImageEncoder) else _sounds(source)
    # A damaged file raises whatever the library that reads it likes.
    except Exception as error:
        raise Refusal(f"The encoder in {source} cannot be read: {error}. Download it again.") from error
    return to_onnx(network, (example,), {"input": free}, {"vectors": (0,)})


def _images(source: Path) -> tuple[nn.Module, Tensor, tuple[int, ...]]:
    import timm

    stages = STAGES[MIDDLE] + STAGES[LAST]
    network = timm.create_model(
        f"local-dir:{source}", pretrained=True, features_only=True, out_indices=stages
    )
    settings = vars(network)["pretrained_cfg"]
    example = torch.ones(2, 96, 128, 3, dtype=torch.uint8)
    return Pixels(Stages(network), settings["mean"], settings["std"]), example, (0, 1, 2)


def _sounds(source: Path) -> tuple[nn.Module, Tensor, tuple[int, ...]]:
    network = Whisper(source)
    return network, torch.ones(2, network.conv1.in_channels, 100), (0, 2)

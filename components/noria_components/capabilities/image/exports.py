"""Turns the published weights into what the adapters run: ONNX networks that multiply in 8 bits."""

import json
import logging
import shutil
from pathlib import Path

import numpy as np
import onnx
import torch
from PIL import Image
from sklearn.datasets import load_sample_images
from torch import Tensor, nn

from noria_components.capabilities.image import detector as detecting
from noria_components.capabilities.image import encoder as encoding
from noria_components.capabilities.image import naming
from noria_components.capabilities.image.cards import DETR, DINO, SIGLIP
from noria_components.capabilities.image.networks import (
    DetrHead,
    Dino,
    SiglipPictures,
    SiglipTexts,
    detr_backbone,
)
from noria_components.capabilities.image.published import tensors_in
from noria_components.embeddings.networks import Pixels
from noria_components.neural.export import to_onnx
from noria_components.optimising.networks.quantising import calibrated, dynamic

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_HALVES = (0.5,) * 3, (0.5,) * 3


def detector(published: Path, weights: Path) -> None:
    source = published / DETR.folder
    backbone = graph(Pixels(detr_backbone(source), *IMAGENET), _blank(64), (1, 2), (2, 3))
    # Two photos that come with scikit-learn show the quantiser how large each layer's values get.
    feeds = [{"input": detecting.scaled(Image.fromarray(one), 320)} for one in load_sample_images().images]
    (weights / detecting.BACKBONE).write_bytes(calibrated(backbone, feeds))
    head = graph(DetrHead(source), torch.ones(1, 256, 2, 3), (2, 3))
    (weights / detecting.HEAD).write_bytes(blockwise(head))
    names = json.loads((source / "config.json").read_bytes())["id2label"]
    (weights / detecting.CLASSES).write_text(json.dumps([names[str(one)] for one in range(len(names))]))


def encoder(published: Path, weights: Path) -> None:
    network = Pixels(Dino(published / DINO.folder, encoding.SIDE), *IMAGENET)
    (weights / encoding.NETWORK).write_bytes(dynamic(graph(network, _blank(encoding.SIDE))))


def namer(published: Path, weights: Path) -> None:
    source = published / SIGLIP.folder
    pictures = graph(Pixels(SiglipPictures(source), *_HALVES), _blank(naming.SIDE))
    (weights / naming.PICTURES).write_bytes(blockwise(pictures))
    _wording(source, weights)
    words = naming.Wording(weights)
    for listed in naming.LISTS:
        shutil.copy(Path(__file__).with_name(f"{listed}.csv"), weights)
        np.save(weights / f"{listed}.npy", [words.vector(one["en"]) for one in naming.names(weights, listed)])


def reviewer(published: Path, weights: Path) -> None:
    from noria_components.capabilities.language.exporting import export
    from noria_components.capabilities.ocr.cards import PP_OCR

    shutil.copytree(published / PP_OCR.folder, weights / PP_OCR.folder)
    export(published, weights)
    encoder(published, weights)


def _wording(source: Path, weights: Path) -> None:
    """The table of tokens is most of the model. It stays outside the network, so it need not be loaded."""
    tensors = tensors_in(source, "text_model.")
    table = tensors.pop("embeddings.token_embedding.weight")
    steps = table.norm(torch.inf, dim=1, keepdim=True).clamp(min=1e-9) / 127
    np.save(weights / naming.TOKENS, (table / steps).round_().to(torch.int8).numpy())
    np.save(weights / naming.STEPS, steps.numpy())
    (weights / naming.TEXTS).write_bytes(
        blockwise(graph(SiglipTexts(tensors), table[: naming.LENGTH].clone()))
    )
    shutil.copyfile(source / naming.TOKENIZER, weights / naming.TOKENIZER)


def _blank(side: int) -> Tensor:
    return torch.ones(1, side, side, 3, dtype=torch.uint8)


def graph(
    network: nn.Module, example: Tensor, free: tuple[int, ...] = (), out: tuple[int, ...] = ()
) -> bytes:
    return to_onnx(network, (example,), {"input": free}, {"output": out})


def blockwise(network: bytes) -> bytes:
    """With a range for each block of values. One for a whole tensor blurs SigLIP, and moves DETR's boxes."""
    # Its import would turn on everyone's logging, unless there is a handler.
    logging.root.addHandler(handler := logging.NullHandler())
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    logging.root.removeHandler(handler)
    quantiser = MatMulNBitsQuantizer(
        onnx.load_from_string(network), bits=8, is_symmetric=True, accuracy_level=4
    )
    quantiser.process()
    return bytes(quantiser.model.model.SerializeToString())

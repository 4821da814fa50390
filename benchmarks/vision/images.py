"""Accuracy on a quarter of EuroSAT, beside a plain fine-tune of ResNet-18 that gets the same time."""

import io
import time
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZipFile
from zlib import crc32

from PIL import Image

from benchmarks.figures import Figure, at_least
from benchmarks.vision.classes import Labelled, classify
from noria_components.embeddings.encoders import THUMBNAILS

BUDGET_S, TARGET = 180, 0.97
_BATCH, _RATE, _WARMING = 32, 1e-3, 0.1


def measure(data: Path, scratch: Path, budget_s: float | None = None) -> list[Figure]:
    files, budget_s = read(data), budget_s or BUDGET_S
    figures = classify("eurosat", files, THUMBNAILS, scratch, budget_s, TARGET)
    peer = plain_accuracy(files, budget_s)
    return [
        *figures,
        Figure("eurosat: accuracy, plain ResNet-18", peer),
        at_least("eurosat: accuracy, Noria minus plain ResNet-18", figures[0].value - peer, 0),
    ]


def read(data: Path) -> list[Labelled]:
    with ZipFile(data / "images/eurosat.zip") as archive:
        paths = [Path(name) for name in archive.namelist() if name.endswith(".jpg")]
        return [
            Labelled(
                one.name, one.parent.name, archive.read(one.as_posix()), not crc32(one.name.encode()) % 4
            )
            for one in paths
        ]


def plain_accuracy(files: Sequence[Labelled], budget_s: float) -> float:
    """The usual recipe, on every training image: crops, mirrors, AdamW, one cycle, and bf16 if it is fast.

    It holds nothing out, and neither its imports nor its test count against its time.
    """
    import timm
    import torch
    from torchvision.transforms import v2

    torch.manual_seed(0)
    classes, side = sorted({file.label for file in files}), THUMBNAILS.side
    network = timm.create_model(f"hf-hub:{THUMBNAILS.name}", pretrained=True, num_classes=len(classes))
    network.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, fused=True)
    scaled = [v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]
    scaled.append(v2.Normalize(network.pretrained_cfg["mean"], network.pretrained_cfg["std"]))
    varied = v2.Compose([v2.RandomResizedCrop(side, (0.5, 1)), v2.RandomHorizontalFlip(), *scaled])
    whole = v2.Compose([v2.Resize((side, side)), *scaled])

    def batches(part: Sequence[Labelled], transform: v2.Transform, learning: bool):
        def stacked(some: list[Labelled]):
            pixels = torch.stack([transform(Image.open(io.BytesIO(one.content))) for one in some])
            labels = torch.tensor([classes.index(one.label) for one in some])
            return pixels.contiguous(memory_format=torch.channels_last), labels

        return torch.utils.data.DataLoader(part, _BATCH, learning, collate_fn=stacked, drop_last=learning)

    known, test = ([file for file in files if file.is_test == held] for held in (False, True))
    started, done = time.monotonic(), 0.0
    while done < 1:
        for pixels, labels in batches(known, varied, True):
            if (done := (time.monotonic() - started) / budget_s) >= 1:
                break
            optimiser.param_groups[0]["lr"] = _RATE * min(done / _WARMING, (1 - done) / (1 - _WARMING))
            with torch.autocast("cpu", torch.bfloat16, torch.cpu._is_avx512_bf16_supported()):
                torch.nn.functional.cross_entropy(network(pixels), labels).backward()
            optimiser.step()
            optimiser.zero_grad()
    network.eval()
    with torch.inference_mode():
        hits = [network(pixels).argmax(1) == labels for pixels, labels in batches(test, whole, False)]
    return torch.cat(hits).double().mean().item()

"""A ResNet-18 fine-tuned on EuroSAT, imported and optimised as a user would, beside eager torch."""

import io
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

import timm
import torch
from PIL import Image
from safetensors.torch import load_file, save_file
from torchvision.transforms import v2

from benchmarks.figures import Figure, at_least, at_most
from benchmarks.vision.classes import Labelled
from benchmarks.vision.images import read
from noria_components.optimising.records import MigrationReport, Outcome
from noria_components.runtime import load_model
from noria_components.training.hardware import thread_count

NETWORK, SIDE, BUDGET_S = "timm/resnet18.a1_in1k", 128, 120
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_EPOCHS, _BATCH, _RATE = 4, 32, 1e-3
_SCALED = [v2.ToImage(), v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD)]
_TURNS = 15

Classify = Callable[[bytes], str]


def measure(data: Path, scratch: Path) -> list[Figure]:
    """The environment variable BENCH_KEPT names a folder that keeps the fine-tuned network between runs."""
    files, kept = read(data), Path(os.environ.get("BENCH_KEPT", scratch)) / "resnet18.safetensors"
    known, test = ([file for file in files if file.is_test == held] for held in (False, True))
    classes = sorted({file.label for file in files})
    network = fine_tuned(known, classes, kept)
    report = optimised(imported(network, classes, scratch), known, folder := scratch / "optimised")
    size_mb, own_mb = sum(file.stat().st_size for file in folder.glob("*.*")) / 1e6, kept.stat().st_size / 1e6
    figures = [
        Figure("resnet: size in torch, MB", own_mb),
        Figure(f"resnet: size, {report.name} on {report.result.runs_on}, MB", size_mb),
        at_most("resnet: share of the size", size_mb / own_mb, 1 / 3),
    ]
    for threads in sorted({1, thread_count()}):
        torch.set_num_threads(threads)
        with patch.dict(os.environ, OMP_NUM_THREADS=str(threads)):
            sides = (_in_torch(network, classes), _in_noria(folder))
        (before, slow_ms), (after, fast_ms) = _raced(sides, test)
        figures += [
            Figure(f"resnet, threads {threads}: one image in eager torch, ms", slow_ms),
            Figure(f"resnet, threads {threads}: one image, optimised, ms", fast_ms),
            at_least(f"resnet, threads {threads}: times faster", slow_ms / fast_ms, 3),
        ]
    return [
        *figures,
        Figure("resnet: accuracy in eager torch", before),
        Figure("resnet: accuracy, optimised", after),
        at_most("resnet: points of accuracy lost", 100 * (before - after), 1),
        *(
            Figure(f"resnet, {one.name} on {one.provider}: points lost on validation rows", one.lost)
            for one in report.candidates
            if one.outcome is not Outcome.CHOSEN and one.lost is not None
        ),
    ]


def imported(network: torch.nn.Module, classes: list[str], scratch: Path) -> Path:
    program, signature, folder = scratch / "resnet18.pt2", scratch / "signature.json", scratch / "imported"
    torch.export.save(torch.export.export(network, (torch.ones(1, 3, SIDE, SIDE),)), program)
    signature.write_text(json.dumps({"image": {"divisor": 255, "mean": MEAN, "std": STD}}), encoding="utf-8")
    declared = ("--signature", signature, "--classes", ",".join(classes), "--allow-code")
    _models("import", program, *declared, "--out", folder)
    return folder


def optimised(folder: Path, known: Sequence[Labelled], out: Path) -> MigrationReport:
    """Noria never gets the test images."""
    for file in known:
        (images := out.with_name("images") / file.label).mkdir(parents=True, exist_ok=True)
        (images / file.name).write_bytes(file.content)
    limits = ("--max-loss", "1", "--budget", str(BUDGET_S))
    printed = _models("optimise", folder, "--data", out.with_name("images"), *limits, "--out", out)
    return MigrationReport.model_validate(json.loads(printed)["report"])


def _models(*arguments: str | Path) -> bytes:
    command = [Path(sys.executable).with_name("noria"), "models", *arguments, "--json"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def _in_torch(network: torch.nn.Module, classes: list[str]) -> Classify:
    whole = v2.Compose([v2.Resize((SIDE, SIDE)), *_SCALED])

    @torch.inference_mode()
    def classify(content: bytes) -> str:
        return classes[network(whole(Image.open(io.BytesIO(content)))[None]).softmax(1).argmax()]

    return classify


def _in_noria(folder: Path) -> Classify:
    model = load_model(folder)
    return lambda content: model.predict([{"file": content}])[0]["label"]


def _raced(sides: Sequence[Classify], test: Sequence[Labelled]) -> list[tuple[float, float]]:
    """Each side's accuracy, and its median ms from a JPEG to a label. They take turns, so load hits both."""
    hits, times = [[] for _ in sides], [[] for _ in sides]
    for turn in range(_TURNS):
        for side, classify in enumerate(sides):
            for file in test[turn::_TURNS]:
                started = time.perf_counter()
                hits[side].append(classify(file.content) == file.label)
                times[side].append(time.perf_counter() - started)
    return [(mean(right), 1000 * median(taken)) for right, taken in zip(hits, times, strict=True)]


def fine_tuned(known: Sequence[Labelled], classes: list[str], kept: Path) -> torch.nn.Module:
    """The usual recipe, with a fixed seed and number of epochs. `kept` spares a later run the training."""
    torch.manual_seed(0)
    network = timm.create_model(f"hf-hub:{NETWORK}", pretrained=True, num_classes=len(classes))
    if not kept.exists():
        _train(network.to(memory_format=torch.channels_last), known, classes)
        save_file({name: one.contiguous() for name, one in network.state_dict().items()}, kept)
    network.load_state_dict(load_file(kept))
    return network.to(memory_format=torch.contiguous_format).eval()


def _train(network: torch.nn.Module, known: Sequence[Labelled], classes: list[str]) -> None:
    varied = v2.Compose([v2.RandomResizedCrop(SIDE, (0.5, 1)), v2.RandomHorizontalFlip(), *_SCALED])
    batches = torch.utils.data.DataLoader(known, _BATCH, True, collate_fn=list, drop_last=True)
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, _EPOCHS * len(batches))
    for some in (some for _ in range(_EPOCHS) for some in batches):
        pixels = torch.stack([varied(Image.open(io.BytesIO(one.content))) for one in some])
        labels = torch.tensor([classes.index(one.label) for one in some])
        with torch.autocast("cpu", torch.bfloat16, torch.cpu._is_avx512_bf16_supported()):
            scores = network(pixels.contiguous(memory_format=torch.channels_last))
            torch.nn.functional.cross_entropy(scores, labels).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()

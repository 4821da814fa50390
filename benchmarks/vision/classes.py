"""Trains a classifier on files with `noria train`, and scores it on files that it never had."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from huggingface_hub.constants import HF_HOME

from benchmarks.automl.command import train
from benchmarks.figures import Figure, at_least, at_most
from noria_components.embeddings.encoders import Encoder
from noria_components.embeddings.store import exported


@dataclass(frozen=True)
class Labelled:
    name: str
    label: str
    content: bytes
    is_test: bool


def classify(
    name: str, files: Sequence[Labelled], encoder: Encoder, scratch: Path, budget_s: float, target: float
) -> list[Figure]:
    """Accuracy comes first. The encoder is on the machine, and no vector is in the cache."""
    for file in files:
        if not file.is_test:
            (folder := scratch / name / file.label).mkdir(parents=True, exist_ok=True)
            (folder / file.name).write_bytes(file.content)
    (cache := scratch / "cache/noria").mkdir(parents=True)
    kept = exported(encoder).parent
    (cache / kept.name).symlink_to(kept)
    with patch.dict(os.environ, XDG_CACHE_HOME=str(cache.parent), HF_HOME=HF_HOME):
        trained = train(scratch / name, scratch / "model", "--budget", str(budget_s))
    test, started = [file for file in files if file.is_test], time.process_time()
    hits = [trained.model.predict([{"file": file.content}])[0]["label"] == file.label for file in test]
    row_ms = 1000 * (time.process_time() - started) / len(test)
    return [
        at_least(f"{name}: accuracy, Noria ({trained.result.members[0].algorithm})", mean(hits), target),
        at_most(f"{name}: wall time of the training job, s", trained.job_s, 1.05 * budget_s),
        Figure(f"{name}: peak memory, MB", trained.peak_mb),
        Figure(f"{name}: CPU for one file, ms", row_ms),
    ]

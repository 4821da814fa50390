"""Accuracy on the published test files of two sets of texts, beside untuned logistic regression."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from huggingface_hub.constants import HF_HOME

from benchmarks.automl.peers import run_peer
from benchmarks.figures import Figure, at_least, at_most
from noria_components.embeddings.encoders import TextEncoder
from noria_components.embeddings.store import encoder_files, exported
from noria_components.embeddings.vectors import embed
from noria_components.kinds.texts import encoders_for
from noria_components.runtime import load_model

BUDGET_S = 300
# The target column, the accuracy to reach, and the lengths of the peer's n-grams.
SETS = {"banking77": ("category", 0.94, (2, 5)), "csl_titles": ("label", 0.81, (1, 3))}
_TIMED_ROWS = 200


def measure(data: Path, scratch: Path) -> list[Figure]:
    return [
        figure for name in SETS for figure in _one(name, (data / "text" / name).absolute(), scratch / name)
    ]


def _one(name: str, source: Path, folder: Path) -> list[Figure]:
    (target, wanted, lengths), files = (
        SETS[name],
        {part: source / f"{part}.csv" for part in ("train", "test")},
    )
    known, held = (pd.read_csv(file, dtype=str, keep_default_na=False) for file in files.values())
    encoders = encoders_for(known["text"].tolist())
    accuracy, wall_s = _train(files, target, encoders, folder)
    model, rows = load_model(folder / "model"), held[["text"]][:_TIMED_ROWS].to_dict("records")
    started = time.process_time()
    for row in rows:
        model.predict([row])
    row_ms = 1000 * (time.process_time() - started) / len(rows)
    small, texts = encoders[-1], [*known["text"], *held["text"]]
    np.save(folder / "vectors.npy", embed(texts, small.step("text"), encoder_files(small), folder / "peer"))
    request = {"vectors": (folder / "vectors.npy").absolute(), "target": target, "lengths": lengths}
    peer = run_peer("texts.py", files | request)
    return [
        at_least(f"{name}: accuracy, Noria", accuracy, wanted),
        at_most(f"{name}: wall time of `noria train`, s", wall_s, 1.05 * BUDGET_S),
        Figure(f"{name}: CPU for one row, ms", row_ms),
        *(Figure(f"{name}: accuracy, logistic regression on {what}", value) for what, value in peer.items()),
    ]


def _train(
    files: dict[str, Path], target: str, encoders: tuple[TextEncoder, ...], folder: Path
) -> tuple[float, float]:
    """With the encoders on the machine, and no embedding in the cache."""
    (cache := folder.absolute() / "cache/noria").mkdir(parents=True)
    (kept,) = {exported(encoder).parent for encoder in encoders}
    (cache / kept.name).symlink_to(kept)
    command = [Path(sys.executable).with_name("noria"), "train", files["train"], "--test", files["test"]]
    goal = ["--kind", "text-classification", "--target", target, "--budget", str(BUDGET_S)]
    started = time.monotonic()
    printed = subprocess.check_output(
        [*command, *goal, "--out", folder / "model", "--json"],
        env=os.environ | {"XDG_CACHE_HOME": str(cache.parent), "HF_HOME": HF_HOME},
    )
    return json.loads(printed)["metrics"]["accuracy"], time.monotonic() - started

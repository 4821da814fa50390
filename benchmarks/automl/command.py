"""Trains as a user does, with `noria train`, and watches its time and its memory from outside."""

import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from noria_components.runtime import Model, load_model
from noria_components.training.records import TrainingResult

_LOOK_S = 0.1


@dataclass(frozen=True)
class Trained:
    model: Model
    result: TrainingResult
    command_s: float
    job_s: float  # From the start of the training's own process, imports included, to its end.
    peak_mb: float  # Resident, of the command and its job together.


def train(file: Path, out: Path, *arguments: str) -> Trained:
    command = [Path(sys.executable).with_name("noria"), "train", file, "--out", out, *arguments]
    log, started, peak, job_seen = out.with_suffix(".log"), time.monotonic(), 0, []
    with log.open("wb") as stream:
        process = psutil.Popen(command, stdout=stream, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                if children := process.children(recursive=True):
                    job_seen.append(time.monotonic())
                peak = max(peak, sum(one.memory_info().rss for one in (process, *children)))
            time.sleep(_LOOK_S)
    command_s = time.monotonic() - started
    if process.returncode:
        raise SystemExit(f"noria train failed on {file.name}:\n{log.read_text(encoding='utf-8')}")
    result = TrainingResult.model_validate_json((out / "report/result.json").read_bytes())
    return Trained(load_model(out), result, command_s, job_seen[-1] - job_seen[0] + _LOOK_S, peak / 2**20)

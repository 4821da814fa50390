"""What a model adds to a new process: its libraries, its weights, and what answering leaves allocated."""

import base64
import json
import subprocess
import sys
from pathlib import Path

import psutil

from noria_components.runtime import load_model
from noria_components.runtime.rows import Rows


def memory_mb(folder: Path, rows: Rows, gpu_memory_mb: int) -> float | None:
    """None if that process fails, as when the slot has no room for it."""
    sent = json.dumps(rows, default=lambda content: base64.b64encode(content).decode())
    command = [sys.executable, "-m", __name__, str(folder), str(gpu_memory_mb)]
    done = subprocess.run(command, input=sent, stdout=subprocess.PIPE, text=True, check=False)
    return None if done.returncode else max(0.0, float(done.stdout.splitlines()[-1]))


def _resident_mb() -> float:
    """A model that runs its own code does so in a child."""
    own = psutil.Process()
    return sum(one.memory_info().rss for one in (own, *own.children(recursive=True))) / 2**20


if __name__ == "__main__":
    asked = json.load(sys.stdin)
    before = _resident_mb()
    model = load_model(sys.argv[1], int(sys.argv[2]))
    model.predict(asked)
    print(_resident_mb() - before)

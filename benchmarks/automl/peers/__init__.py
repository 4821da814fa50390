"""Runs the scripts of this folder in an environment of their own, since the peers need another pandas."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from filelock import FileLock
from uv import find_uv_bin

_HERE = Path(__file__).parent
_ENVIRONMENT = _HERE.parents[2] / "build/automl-peers"


def peer_python() -> Path:
    """Make the environment, unless it holds the pinned packages already."""
    pins, installed = _HERE / "requirements.txt", _ENVIRONMENT / "installed.txt"
    python = _ENVIRONMENT / "bin/python"
    _ENVIRONMENT.parent.mkdir(exist_ok=True)
    with FileLock(f"{_ENVIRONMENT}.lock"):
        if not installed.exists() or installed.read_bytes() != pins.read_bytes():
            uv = [find_uv_bin(), "--quiet"]
            subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, _ENVIRONMENT], check=True)
            subprocess.run([*uv, "pip", "sync", "--compile-bytecode", "--python", python, pins], check=True)
            installed.write_bytes(pins.read_bytes())
    return python


def run_peer(script: str, request: dict[str, Any]) -> Any:
    """Run `python SCRIPT REQUEST.json ANSWER.json` in an empty folder, and return what it wrote."""
    with tempfile.TemporaryDirectory() as scratch:
        asked, answered = Path(scratch, "request.json"), Path(scratch, "answer.json")
        asked.write_text(json.dumps(request, default=str), encoding="utf-8")
        ended = subprocess.run(
            [peer_python(), "-P", _HERE / script, asked, answered],
            cwd=scratch,
            capture_output=True,
            text=True,
        )
        if ended.returncode:
            raise SystemExit(f"{script} failed:\n{ended.stderr[-4000:]}")
        return json.loads(answered.read_bytes())

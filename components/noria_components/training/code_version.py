"""Which code a training ran on."""

import hashlib
import json
import platform
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from pydantic import Field

from noria_core.records import Record

CODE_FILE = "code.json"

_COMPONENTS = Path(__file__).parents[1]
_LIBRARIES = (
    *("numpy", "pandas", "scipy", "scikit-learn", "lightgbm", "xgboost", "optuna"),
    *("torch", "torchvision", "timm", "onnxruntime", "onnxruntime-gpu", "tokenizers"),
)


class Code(Record):
    noria: str
    commit: str | None = Field(description="Known for a checkout, and for an install from git.")
    source: str = Field(description="A digest of the code that trains and answers, with uncommitted changes.")
    libraries: dict[str, str] = Field(description="Releases by name, and Python's.")

    @property
    def releases(self) -> dict[str, str | None]:
        return {"noria": self.noria, "commit": self.commit, "source": self.source, **self.libraries}


def running_code() -> Code:
    digest, libraries = hashlib.sha256(), {"python": platform.python_version()}
    for file in sorted(_COMPONENTS.rglob("*.py")):
        digest.update(file.read_bytes())
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            libraries[name] = metadata.version(name)
    release = metadata.version("noria")
    return Code(noria=release, commit=_commit(), source=digest.hexdigest()[:16], libraries=libraries)


def recorded_code(outputs: Path) -> Code | None:
    return Code.model_validate_json(file.read_bytes()) if (file := outputs / CODE_FILE).exists() else None


def changes(then: Code | None, now: Code) -> dict[str, tuple[str | None, str | None]]:
    before, after = then.releases if then else {}, now.releases
    pairs = {name: (before.get(name), after.get(name)) for name in before | after}
    return {name: (old, new) for name, (old, new) in pairs.items() if old != new}


def _commit() -> str | None:
    if ((checkout := _COMPONENTS.parents[1]) / ".git").exists():
        with suppress(OSError, subprocess.SubprocessError):
            return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=checkout, text=True).strip()
    origin = json.loads(metadata.distribution("noria").read_text("direct_url.json") or "{}")
    commit: str | None = origin.get("vcs_info", {}).get("commit_id")
    return commit

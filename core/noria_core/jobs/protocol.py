"""What a job's process sees: one shard's folder. Standard library only, so any script can import it."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from noria_core.files import write_atomically

SHARD_VARIABLE = "NORIA_SHARD"


@dataclass(frozen=True)
class Shard:
    """One restartable piece of a job. Its checkpoint survives a restart."""

    folder: Path

    @classmethod
    def current(cls) -> "Shard":
        return cls(Path(os.environ[SHARD_VARIABLE]))

    @property
    def inputs(self) -> Path:
        return self.folder / "inputs"

    @property
    def outputs(self) -> Path:
        return self.folder / "outputs"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint"

    @property
    def log(self) -> Path:
        return self.folder / "log.txt"

    def create(self, spec: dict[str, Any]) -> None:
        for folder in (self.inputs, self.outputs, self.checkpoint):
            folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "refusal.txt").unlink(missing_ok=True)
        write_atomically(self.folder / "spec.json", json.dumps(spec))

    def spec(self) -> Any:
        return json.loads((self.folder / "spec.json").read_bytes())

    def report(self, progress: dict[str, Any]) -> None:
        """Publish how far the work is. Each report replaces the one before."""
        write_atomically(self.folder / "progress.json", json.dumps(progress))

    def progress(self) -> Any:
        file = self.folder / "progress.json"
        return json.loads(file.read_bytes()) if file.exists() else None

    def refuse(self, reason: str) -> None:
        """Record that the inputs cannot be worked on, so that nobody retries the job."""
        write_atomically(self.folder / "refusal.txt", reason)

    def refusal(self) -> str | None:
        file = self.folder / "refusal.txt"
        return file.read_text(encoding="utf-8") if file.exists() else None

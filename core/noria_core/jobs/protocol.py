"""What a job's process sees of Noria. Standard library only, so any script can import it."""

import json
import math
import os
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from noria_core.files import write_atomically
from noria_core.jobs.folders import JobFolder, ShardFolder

SHARD_VARIABLE = "NORIA_SHARD"
PATIENCE_S = 3600
"""For which a shard waits for the others. They may first have to fetch a dataset and install requirements."""


@dataclass(frozen=True)
class Shard:
    """One restartable piece of a job. Its checkpoint survives a restart, on any node."""

    job: JobFolder
    number: int = 0

    @classmethod
    def current(cls) -> "Shard":
        folder = Path(os.environ[SHARD_VARIABLE])
        return cls(JobFolder(folder.parent), int(folder.name.removeprefix("shard-")))

    @property
    def files(self) -> ShardFolder:
        return self.job.shard(self.number)

    @property
    def count(self) -> int:
        return int(self._brief().get("count", 1))

    @property
    def together(self) -> bool:
        return bool(self._brief().get("together"))

    @property
    def datasets(self) -> dict[str, Path]:
        return {name: Path(path) for name, path in self._brief().get("datasets", {}).items()}

    @property
    def slot(self) -> Any:
        """The fields of a `Slot`, or None where no node started the process."""
        return self._brief().get("slot")

    @property
    def inputs(self) -> Path:
        return self.job.inputs

    @property
    def outputs(self) -> Path:
        return self.files.outputs

    @property
    def checkpoint(self) -> Path:
        return self.job.checkpoint(0 if self.together else self.number)

    def create(self, spec: dict[str, Any]) -> None:
        for folder in (self.inputs, self.outputs, self.checkpoint, self.job.shared):
            folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self.job.spec, json.dumps(spec))

    def spec(self) -> Any:
        return json.loads(self.job.spec.read_bytes())

    def report(self, step: float, total: float | None = None, **metrics: float) -> None:
        """Publish how far the work is. Each report replaces the one before."""
        finite = {name: value if math.isfinite(value) else None for name, value in metrics.items()}
        # A script may report every step, so this does not wait for the disk as `write_atomically` does.
        draft = self.files.root / f".progress-{threading.get_native_id()}"
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps({"step": step, "total": total, "metrics": finite}), encoding="utf-8")
        draft.replace(self.files.progress)

    def set_details(self, details: dict[str, Any]) -> None:
        write_atomically(self.files.details, json.dumps(details))

    def details(self) -> Any:
        return json.loads(self.files.details.read_bytes()) if self.files.details.exists() else None

    def mark_saved(self) -> None:
        """Say that the checkpoint folder is worth resuming from."""
        write_atomically(self.files.saved, os.urandom(8).hex())

    def should_suspend(self) -> bool:
        """Once this is true, save a checkpoint and exit. The shard is started again later."""
        self.files.listening.touch()
        if asked := self.files.notice.exists():
            self.mark_heard()
        return asked

    def mark_heard(self) -> None:
        """Say that the process ends unfinished, as when it follows another shard's notice."""
        self.files.heard.touch()

    def refuse(self, reason: str) -> None:
        """Record that the inputs cannot be worked on, so that nobody retries the job."""
        write_atomically(self.files.refusal, reason)

    def _brief(self) -> Any:
        return json.loads(self.files.brief.read_bytes()) if self.files.brief.exists() else {}

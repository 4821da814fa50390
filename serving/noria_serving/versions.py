"""One version of a model, as the gateway knows it. Its weights are in the lanes."""

import contextlib
import itertools
import time
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from noria_core.model_folders import CAPABILITY_FILE, GUEST_FILE, environment_of, guest_memory_mb

if TYPE_CHECKING:
    from noria_serving.pool.link import Copy

RETRY_S = 30
ISOLATION_S = 600
# What a loaded model takes, from the size of its files.
_FIXED_MB, _PER_FILE_MB = 0.5, 2
# ONNX Runtime keeps what finding lines or objects in an image took, beside the weights.
_WORKING_MB = {"finder.onnx": 640, "detector.onnx": 100}

_ids = itertools.count(1)


class Version:
    """A version whose folder changes is another object, and is loaded again."""

    def __init__(self, name: str, scene_id: int, number: int, folder: Path) -> None:
        self.id, self.name, self.scene_id, self.number, self.folder = (
            next(_ids),
            name,
            scene_id,
            number,
            folder,
        )
        self.copies: list[Copy] = []
        self.answering: list[Copy] = []
        """The copies that get calls: those in the model's own lanes, or else the shared one."""
        self.form = ""
        """The prediction log's `Form`, as JSON, once it has loaded."""
        self.has_shelf = False
        self.verified = False
        self.pinned = False
        self.failure: str | None = None
        self.retry_at = 0.0
        self.isolated_until = 0.0

    @property
    def memory_mb(self) -> float:
        if CAPABILITY_FILE in self._sizes:
            return self._guest_mb or _FIXED_MB
        working_mb = max((_WORKING_MB.get(name, _FIXED_MB) for name in self._sizes), default=_FIXED_MB)
        return working_mb + self._guest_mb + _PER_FILE_MB * sum(self._sizes.values()) / 2**20

    @property
    def is_guest(self) -> bool:
        return GUEST_FILE in self._sizes or (CAPABILITY_FILE in self._sizes and self._has_environment)

    @property
    def is_neural(self) -> bool:
        return any(name.endswith(".onnx") for name in self._sizes)

    @property
    def is_resting(self) -> bool:
        """It did not load a moment ago, and is not yet tried again."""
        return self.failure is not None and time.monotonic() < self.retry_at

    def fail(self, why: str) -> None:
        self.failure, self.retry_at, self.verified = why, time.monotonic() + RETRY_S, False
        self.__dict__.pop("_sizes", None)

    def isolate(self) -> None:
        self.isolated_until = time.monotonic() + ISOLATION_S

    def rank_copies(self) -> None:
        loaded = [copy for copy in self.copies if copy.loaded]
        self.answering = [copy for copy in loaded if copy.link.scene_id is not None] or loaded

    @cached_property
    def _guest_mb(self) -> int:
        return guest_memory_mb(self.folder)

    @cached_property
    def _has_environment(self) -> bool:
        return environment_of(self.folder) is not None

    @cached_property
    def _sizes(self) -> dict[str, int]:
        # The load says what is wrong with a folder.
        with contextlib.suppress(OSError):
            return {file.name: file.stat().st_size for file in self.folder.iterdir()}
        return {}

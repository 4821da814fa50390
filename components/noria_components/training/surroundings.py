"""What a training gets from the job that runs it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from noria_components.training.records import Progress
from noria_components.training.suspension import Suspension
from noria_components.training.team import Seat


@dataclass(frozen=True)
class Surroundings:
    checkpoint: Path
    media: Path
    on_progress: Callable[[Progress], None]
    started: float = field(default_factory=time.monotonic)
    suspension: Suspension = field(default_factory=Suspension)
    seat: Seat | None = None
    memory_mb: int | None = None
    on_saved: Callable[[], None] = lambda: None  # For a checkpoint in the middle of a trial.
    unlabelled: int = 0  # The files that a kind for images or sound is not given.

"""What a script sees of the job that runs it, with any framework. Standard library only.

Outside Noria the same script is one shard, and keeps its files in `.noria-job` in the working directory.
"""

import functools
import math
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, SupportsFloat, TypeVar

from noria_core.errors import Refusal
from noria_core.jobs import checkpoints
from noria_core.jobs.folders import JobFolder
from noria_core.jobs.protocol import SHARD_VARIABLE, Shard
from noria_core.names import require_code

__all__ = [
    "Gpu",
    "Slot",
    "checkpoint",
    "count",
    "dataset",
    "leads",
    "number",
    "outputs",
    "part",
    "register",
    "report",
    "resume",
    "should_suspend",
    "slot",
]

_Items = TypeVar("_Items", bound=Any)
_MOST_METRICS = 50
# What MLflow accepts, since the last metrics go there with the model.
_METRIC_NAME = re.compile(r"(?=.{1,250}$)\w[\w .:-]*(/\w[\w .:-]*)*")

_position: dict[str, Any] = {"step": 0, "total": None}
_metrics: dict[str, float] = {}
_discarded: list[tempfile.TemporaryDirectory[str]] = []


class Gpu(NamedTuple):
    number: int
    vendor: str
    model: str
    fraction: float
    memory_mb: int


class Slot(NamedTuple):
    node: str
    cpus: float
    memory_mb: int
    disk_mb: int
    gpus: tuple[Gpu, ...]


def number() -> int:
    """This shard's number, from 0."""
    return _shard().number


def count() -> int:
    """How many shards there are. An elastic job may resume with another count."""
    return _shard().count


def leads() -> bool:
    """Whether this is the process whose checkpoints and models are kept."""
    return _process()[0] == 0 and (number() == 0 or not _shard().together)


def part(items: _Items) -> _Items:
    """This process's part of a list, range, array or data frame. Each item is in exactly one part."""
    process, processes = _process()
    mine: _Items = items[number() + process * count() :: count() * processes]
    return mine


def slot() -> Slot:
    """What this shard was granted. Outside Noria, the machine's cores and memory."""
    if not (granted := _shard().slot):
        memory_mb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**20
        return Slot(os.uname().nodename, os.cpu_count() or 1, memory_mb, 0, ())
    gpus = tuple(Gpu(*(gpu[field] for field in Gpu._fields)) for gpu in granted["gpus"])
    return Slot(granted["node"], granted["cpus"], granted["memory_mb"], granted["disk_mb"], gpus)


def dataset(name: str) -> Path:
    """The read-only folder of a dataset that the job was submitted with."""
    if SHARD_VARIABLE not in os.environ:
        if not (folder := _shard().job.root / "datasets" / name).is_dir():
            raise Refusal(f'There is no dataset "{name}". Outside Noria, put its files in {folder}.')
        return folder
    if name not in (given := _shard().datasets):
        has = ", ".join(sorted(given)) or "none"
        raise Refusal(f'This job has no dataset "{name}". It has: {has}. Name it when you submit the job.')
    return given[name]


def outputs() -> Path:
    """The folder for this shard's results, which are kept after the job."""
    _shard().outputs.mkdir(parents=True, exist_ok=True)
    return _shard().outputs


def report(
    step: SupportsFloat | None = None, total: SupportsFloat | None = None, **metrics: SupportsFloat
) -> None:
    """Publish progress and metrics. Whatever is left out keeps its last value."""
    given = {name: value for name, value in (("step", step), ("total", total)) if value is not None}
    position = {name: _number(name, value) for name, value in given.items()}
    for name, value in position.items():
        if not 0 <= value < math.inf:
            raise Refusal(f"`{name}` is {value}. It must be finite, and 0 or more.")
    if len(_metrics.keys() | metrics.keys()) > _MOST_METRICS:
        raise Refusal(f"A job reports at most {_MOST_METRICS} metrics. Write the others to job.outputs().")
    if wrong := [name for name in metrics if not _METRIC_NAME.fullmatch(name)]:
        raise Refusal(f'"{wrong[0]}" cannot name a metric. Use letters, digits, spaces and _ - . : /')
    _metrics.update({name: _number(name, value) for name, value in metrics.items()})
    _position.update(position)
    if _process()[0] == 0:
        _shard().report(_position["step"], _position["total"] or None, **_metrics)


@contextmanager
def checkpoint() -> Iterator[Path]:
    """An empty folder to save into. It becomes the checkpoint when the block ends without an error."""
    if not leads():
        with _scratch() as discarded:
            yield Path(discarded)
        return
    with checkpoints.writing(_shard().checkpoint, [_position, _metrics]) as folder:
        try:
            yield folder
        except SystemExit:
            # Other errors show themselves in a traceback.
            print(
                "Noria: The checkpoint was discarded. Exit after the `with` block, not in it.",
                file=sys.stderr,
            )
            raise
    _shard().mark_saved()


def resume() -> Path | None:
    """The latest checkpoint, to read from, or None. Progress and metrics go back to what they were then."""
    if not (latest := checkpoints.latest(_shard().checkpoint)):
        return None
    position, metrics = latest.notes()
    report(**position, **metrics)
    return latest.files


def should_suspend() -> bool:
    """Once this is true, save a checkpoint and exit. The script is started again later."""
    return _shard().should_suspend()


def register(name: str) -> Path:
    """An empty folder to save an MLflow model into. It is registered when the job has succeeded."""
    folder = _shard().files.models / require_code(name)
    if not leads():
        _discarded.append(_scratch())
        return Path(_discarded[-1].name)
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


@functools.cache
def _shard() -> Shard:
    shard = Shard.current() if SHARD_VARIABLE in os.environ else Shard(JobFolder(Path.cwd() / ".noria-job"))
    shard.files.root.mkdir(parents=True, exist_ok=True)
    return shard


def _process() -> tuple[int, int]:
    """This process's place among those that torchrun started for the shard, and how many those are."""
    if "LOCAL_WORLD_SIZE" not in os.environ:
        return 0, 1
    scope = "LOCAL_" if SHARD_VARIABLE in os.environ else ""
    return int(os.environ[f"{scope}RANK"]), int(os.environ[f"{scope}WORLD_SIZE"])


def _scratch() -> tempfile.TemporaryDirectory[str]:
    # Not in /tmp, which a sandbox holds in memory.
    return tempfile.TemporaryDirectory(dir=_shard().files.root, prefix=".discarded-")


def _number(name: str, value: Any) -> float:
    try:
        # torch warns when `float` is given a loss that still has its gradient.
        return float(value.item() if hasattr(value, "item") else value)
    except (TypeError, ValueError, RuntimeError):
        raise Refusal(f"`{name}` must be one number, and is {value!r:.60}.") from None

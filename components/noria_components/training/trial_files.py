"""A complete trial as one file, in a checkpoint and between shards alike. Nothing in it is pickled."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from noria_components.algorithms.protocol import Fit, Weights
from noria_components.runtime.manifest import Format, Output
from noria_components.training.recipes import Course
from noria_components.training.records import Params
from noria_core.files import staged_file
from noria_core.records import Record


class Facts(Record):
    id: str
    """The same in every shard. A trial's number is not: each shard counts them as it learns of them."""
    shard: int
    algorithm: str
    start: int | None
    """Which of the algorithm's starting settings it ran, if any."""
    params: Params
    sampled: dict[str, tuple[bool | int | float | str, str]]
    """What Optuna drew, each with its distribution as JSON."""
    loss: float
    seconds: float
    pruned: bool = False


@dataclass(frozen=True)
class Finished:
    facts: Facts
    fit: Fit | None  # Left out when better trials keep it from ever joining the blend.


class _Shape(Record):
    rounds: int
    refit_s: float
    format: Format
    cost_us: float
    output: Output
    course: Course


def save_trial(file: Path, trial: Finished) -> None:
    arrays = {"facts": trial.facts.model_dump_json(), **(_arrays(trial.fit) if trial.fit else {})}
    with staged_file(file) as draft, draft.open("wb") as stream:
        np.savez(stream, allow_pickle=False, **arrays)


def load_trial(file: Path) -> Finished | None:
    """None if the file is missing, partial or damaged."""
    try:
        with file.open("rb") as stream, np.load(stream, allow_pickle=False) as saved:
            facts = Facts.model_validate_json(saved["facts"].item())
            return Finished(facts, _fit(saved) if "shape" in saved else None)
    except (OSError, ValueError, EOFError, KeyError, BadZipFile):
        return None


def _arrays(fit: Fit) -> dict[str, Any]:
    weights = fit.weights
    shape = _Shape(
        rounds=fit.rounds,
        refit_s=fit.refit_s,
        format=weights.format,
        cost_us=weights.cost_us,
        output=weights.output,
        course=weights.course,
    )
    return {
        "shape": shape.model_dump_json(),
        "scores": fit.scores,
        "content": np.frombuffer(weights.content, dtype=np.uint8),
    }


def _fit(saved: Any) -> Fit:
    shape = _Shape.model_validate_json(saved["shape"].item())
    content = saved["content"].tobytes()
    weights = Weights(shape.format, content, shape.output, shape.cost_us, shape.course)
    return Fit(weights, saved["scores"], shape.rounds, shape.refit_s)

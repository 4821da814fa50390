"""How a kind enters its algorithms into test_algorithms.py: each module of cases/ has a list `CASES`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from noria_components.neural.learner import Course, Learner
from noria_components.runtime import Manifest


@dataclass(frozen=True)
class Trainee:
    learner: Learner  # With random weights, on a tiny made-up set that it also validates on.
    course: Course
    files: list[Path]
    fitted_loss: float  # The validation loss of a network that has learnt the set.
    pack: Callable[[], tuple[Manifest, dict[str, bytes]]]
    answers: Callable[[], list[dict]]  # For the files, by torch.
    tolerance: float = 1e-3


@dataclass(frozen=True)
class Case:
    kind: str
    algorithm: str
    build: Callable[[Path], Trainee]

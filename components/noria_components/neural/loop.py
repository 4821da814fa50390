"""The training loop of every network. It keeps its best checkpoint, and can go on from any step."""

import math
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import torch
from pydantic import BaseModel
from safetensors.torch import load_file

from noria_components.neural.learner import Course, Learner
from noria_components.neural.loading import batches, steps_in_epoch
from noria_components.neural.stepper import Stepper
from noria_components.neural.tensor_files import read_note, write_tensors

BEST_FILE, STATE_FILE = "best.safetensors", "state.safetensors"

_MOST_CHECKING = 0.2  # Of the time. Beyond it, only the last validation is left.
_MOST_BAD_STEPS = 3
_ROUNDING = 1e-9


class Position(BaseModel):
    step: int = 0
    share: float = 0.0  # Of the course.
    spent_s: float = 0.0
    checks: int = 0  # Those done or passed over.
    check_s: float = 0.0
    curve: dict[int, float] = {}  # The validation losses, by percent of the course.


class Loop:
    """With the folder of one that was cut short, it goes on from the last `save`."""

    def __init__(
        self, learner: Learner, course: Course, device: torch.device, seed: int, folder: Path
    ) -> None:
        self._learner, self._course, self._device, self._seed = learner, course, device, seed
        self._stepper, self._steps = Stepper(learner, course, device), steps_in_epoch(learner)
        self._best_file, self._state_file = folder / BEST_FILE, folder / STATE_FILE
        folder.mkdir(parents=True, exist_ok=True)
        self.position, self.affordable_epochs = Position(), 0.0
        self.best = float(read_note(self._best_file)) if self._best_file.exists() else math.inf
        if self._state_file.exists():
            self._stepper.restore(load_file(self._state_file))
            self.position = Position.model_validate_json(read_note(self._state_file))

    def run(self, deadline: float = math.inf) -> Iterator[Position]:
        """Yields after each step, where it may be saved or left. It takes one step however late it is."""
        position, total = self.position, math.ceil(self._course.epochs * self._steps)
        zero, bad, quickest_s = time.monotonic() - position.spent_s, 0, math.inf
        with closing(batches(self._learner, self._device, self._seed, position.step)) as stream:
            while position.checks < self._course.checks:
                rate = self._course.rate(position.share + 0.5 / total)
                bad = 0 if self._stepper.step(next(stream), position.step, rate) else bad + 1
                if bad == _MOST_BAD_STEPS:
                    return
                step_s = time.monotonic() - zero - position.spent_s
                position.step, position.spent_s = position.step + 1, position.spent_s + step_s
                left_s = self._left_s(deadline - zero)
                by_clock = (1 - position.share) * step_s / (step_s + left_s)
                position.share += max(1 / total, by_clock)
                quickest_s = min(quickest_s, step_s)
                self.affordable_epochs = (position.step + left_s / quickest_s) / self._steps
                self._check_if_due(left_s)
                position.spent_s = time.monotonic() - zero
                yield position

    def save(self) -> None:
        write_tensors(self._state_file, self._stepper.tensors(), self.position.model_dump_json())

    def _left_s(self, allowed_s: float) -> float:
        """For steps, once the validations still to come are paid for."""
        course, position = self._course, self.position
        whole_s = min(course.seconds, allowed_s - course.closing_checks * position.check_s)
        return max(0.0, whole_s - position.spent_s - (course.checks - position.checks) * position.check_s)

    def _check_if_due(self, left_s: float) -> None:
        position, checks = self.position, self._course.checks
        if (due := min(checks, int(position.share * checks + _ROUNDING))) <= position.checks:
            return
        began = time.monotonic()
        with self._stepper.candidate() as loss:
            if loss < self.best:
                self.best = loss
                write_tensors(self._best_file, self._learner.network.state_dict(), repr(loss))
        position.checks, position.check_s = due, time.monotonic() - began
        if math.isfinite(loss):
            position.curve[100 * due // checks] = loss
        if checks * position.check_s > _MOST_CHECKING * (position.spent_s + left_s):
            position.checks = max(due, checks - 1)

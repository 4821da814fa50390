"""How many lanes of its own a model should have. The portal asks the scheduler for them."""

import math
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from noria_core.gateway.plans import Placement
from noria_core.gateway.status import Demand
from noria_serving.lane.orders import RESERVE_MB

if TYPE_CHECKING:
    from noria_serving.models import ServedModel

QUICK_S, SLOW_S = 10, 60
"""Lanes are added by the work of about the last 10 s, and given up by that of the last minute."""
FIRST_LANE_AT, FULL_AT, SPARE_AT = 0.5, 0.75, 0.25
"""Shares of a lane's time."""
STEP_MB = 256
GPU_CONTEXT_MB = 1024


class Load:
    """The work that a model causes."""

    def __init__(self) -> None:
        self.calls = self.micros = 0
        self.calls_per_s = self.busy = self._busy_lately = 0.0
        self.lanes, self._born = 0, time.monotonic()

    def measure(self, seconds: float, cpus: float) -> None:
        busy, quick, slow = self.micros / 1e6 / seconds, min(1, seconds / QUICK_S), min(1, seconds / SLOW_S)
        self.calls_per_s += quick * (self.calls / seconds - self.calls_per_s)
        self.busy += quick * (busy - self.busy)
        self._busy_lately = max(self.busy, self._busy_lately + slow * (busy - self._busy_lately))
        self.calls = self.micros = 0
        if self.busy > FIRST_LANE_AT:
            self.lanes = max(self.lanes, math.ceil(self.busy / (FULL_AT * cpus)))
        while self.lanes and self._busy_lately < SPARE_AT * (1 + 2 * cpus * (self.lanes - 1)):
            self.lanes -= 1

    def inherit(self, lanes: int, placement: Placement) -> None:
        """Lanes that were there before the gateway started get a while to prove that they are needed."""
        if time.monotonic() < self._born + SLOW_S and lanes > max(self.lanes, placement.fewest_lanes):
            self.lanes = lanes
            self._busy_lately = max(self._busy_lately, FULL_AT * placement.cpus * lanes)


def demands(models: Iterable["ServedModel"], gpu_budget_mb: int) -> dict[str, Demand]:
    """GPU memory goes to pinned lanes, then to the busiest. Who has it counts double, against flapping."""
    wanted = {}
    for model in sorted(models, key=_claim, reverse=True):
        placement = model.route.placement
        lanes = min(max(model.load.lanes, placement.fewest_lanes), placement.most_lanes)
        if not lanes or model.unloaded or model.live is None or model.live.has_shelf:
            continue
        sizes = [version.memory_mb for version in model.active()]
        # There is room for the next version beside them.
        weights_mb = STEP_MB * math.ceil((sum(sizes) + max(sizes)) / STEP_MB)
        gpu_mb = GPU_CONTEXT_MB + 2 * weights_mb if placement.gpu and model.live.is_neural else 0
        gpu_mb = gpu_mb if gpu_mb * lanes <= gpu_budget_mb else 0
        gpu_budget_mb -= gpu_mb * lanes
        memory_mb = RESERVE_MB + weights_mb + (GPU_CONTEXT_MB if gpu_mb else 0)
        wanted[model.name] = Demand(lanes=lanes, memory_mb=memory_mb, gpu_memory_mb=gpu_mb)
    return wanted


def _claim(model: "ServedModel") -> tuple[bool, float]:
    hot = model.live is not None and any(copy.on_gpu for copy in model.live.copies)
    return model.route.placement.fewest_lanes > 0, model.load.busy * (2 if hot else 1)

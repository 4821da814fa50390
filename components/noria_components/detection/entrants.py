"""Enters detectors into the search, with the settings that it may try and those that it tries first."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from optuna.trial import BaseTrial, FixedTrial

from noria_components.detection.learner import BoxLearner, Material
from noria_components.detection.pyramid import STAGES, Finder, Pyramid
from noria_components.detection.sizing import LEAST_SIDE, STEP, settings_for
from noria_components.neural.augmentation import Augmentation
from noria_components.neural.candidates import Network
from noria_components.neural.learner import Course
from noria_components.neural.search import Search
from noria_components.neural.weights import Weights
from noria_components.runtime.detection.boxes import Boxes, Floats
from noria_components.runtime.detection.detector import Settings, Size, pick
from noria_components.training.records import Params

_STRONGEST = Augmentation(zoom=0.8, stretch=0.2, shift=0.2, colour=0.4, mirror=True, turns=True)
_SIDED = re.compile(r"(?<![a-zA-Z])(?i:left|right)|Left|Right|左|右")
_LEAST_VIEWS = 4000  # With time for fewer, a smaller canvas learns more.
_ENOUGH_VIEWS, _LEAST_EPOCHS, _MOST_EPOCHS = 16_000, 40, 300
_BATCH_PIXELS = 2_000_000  # On a CPU. A batch takes about 0.5 KB for each.
_CPU_BATCH, _GPU_BATCH = 4, 16

Design = Callable[[Pyramid, int, int], Finder]


@dataclass(frozen=True)
class Entrants:
    material: Material
    weights: Weights
    side: int  # The canvas's longer side, where time allows it.
    on_gpu: bool = False
    augmentation: Augmentation = _STRONGEST
    pick: Callable[[Floats, Size, Settings], Boxes] = pick

    def learner(self, design: Design, trial: BaseTrial) -> BoxLearner:
        side = trial.suggest_int("side", min(LEAST_SIDE, self.side), self.side, step=STEP)
        settings = settings_for(self.material.train, side)
        frozen = trial.suggest_int("frozen_stages", 0, STAGES) if self.weights.pretrained else 0
        network = design(
            Pyramid(self.weights, settings.canvas, frozen), len(self.material.classes), settings.most
        )
        batch = (
            _GPU_BATCH
            if self.on_gpu
            else min(_CPU_BATCH, max(2, _BATCH_PIXELS // math.prod(settings.canvas)))
        )
        augmentation = self._allowed.suggested(trial, search_flips=True)
        lr = trial.suggest_float("lr", 3e-4, 6e-3, log=True)
        return BoxLearner(network, self.material, settings, augmentation, lr, batch, self.pick)

    @property
    def _allowed(self) -> Augmentation:
        """A flip would turn a class that names a side into its opposite."""
        is_sided = any(_SIDED.search(name) for name in self.material.classes)
        return replace(self.augmentation, mirror=False, turns=False) if is_sided else self.augmentation

    def networks(
        self, designs: Mapping[str, Design], search: Search, seconds: float, tested: int = 0
    ) -> list[Network]:
        """They get about `seconds`, then `tested` images are scored. The first design is timed for all."""
        first = self._affordable(next(iter(designs.values())), search, seconds)
        whole: Params = {"frozen_stages": 0, "side": self.side}
        starts = [first, first | whole | {"turns": True}]
        starts += [first | whole | {"mirror": False}] if self._allowed.mirror else []
        epochs = min(max(_LEAST_EPOCHS, _ENOUGH_VIEWS / len(self.material.train)), _MOST_EPOCHS)
        # The validation images go through the winner once more, and then the test images, all in float32.
        closing = 3 * (1 + (tested / len(self.material.validation) or 1))
        course = Course(epochs, least_epochs=1, closing_checks=closing, clip=10.0)
        return [Network(name, partial(self.learner, one), course, starts) for name, one in designs.items()]

    def _affordable(self, design: Design, search: Search, seconds: float) -> Params:
        """When time is short, more of the backbone is frozen and the canvas shrinks."""
        usual: Params = {"lr": 3e-3, "augmentation": 0.5, "mirror": True, "turns": False}
        usual |= {"side": self.side, "frozen_stages": 0 if self.on_gpu else 2}
        epoch_s = search.epoch_seconds(self.learner(design, FixedTrial(usual)))
        share = max(0, seconds) / epoch_s * len(self.material.train) / _LEAST_VIEWS
        if share >= 1:
            return usual
        side = STEP * round(self.side * max(0.5, math.sqrt(share)) / STEP)
        return usual | {
            "side": min(self.side, max(LEAST_SIDE, side)),
            "frozen_stages": 2 if share > 0.25 else 3,
        }

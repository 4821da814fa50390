"""What the search needs of a table or of series."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from optuna.trial import BaseTrial

from noria_components.anomalies.quality import Proof
from noria_components.runtime.anomalies.predictor import Timing
from noria_components.runtime.arrays import Arrays
from noria_components.runtime.manifest import Matrix, Step
from noria_components.runtime.points import Space
from noria_components.training.records import Params


class Bench(Protocol):
    proof: Proof
    starts: Mapping[str, Sequence[Params]]  # By algorithm.
    guards: Mapping[str, Params]  # Starts that get most of the weight, whatever the planted anomalies say.
    steps: Sequence[Step]
    warnings: Sequence[str]

    def measures(self, algorithm: str, trial: BaseTrial) -> Matrix:
        """Laid out as `proof` says. No row is measured by what was fitted to it."""

    def fit(self, algorithm: str, trial: BaseTrial, tried: Matrix) -> tuple[Arrays, Matrix]:
        """The detector, and its measures of the rows that set the threshold. `tried` are its trial's."""

    def shared(self) -> tuple[Space | Timing, Arrays]:
        """What all detectors need."""

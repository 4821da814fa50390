"""What a kind enters into the search, and what comes out of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from optuna.trial import BaseTrial

from noria_components.neural.learner import Course, Learner
from noria_components.training.records import Params


@dataclass(frozen=True)
class Network:
    name: str
    # The trial's settings must say all about the network: resuming and restoring build it again from them.
    make: Callable[[BaseTrial], Learner]
    course: Course
    starts: Sequence[Mapping[str, object]] = ({},)
    most_trials: int = 20


@dataclass(frozen=True)
class Plain:
    """Needs no training loop, such as a pretrained reader. Every shard judges each of its starts."""

    name: str
    judge: Callable[[BaseTrial], float]  # The validation loss. `optuna.TrialPruned` gives up.
    starts: Sequence[Mapping[str, object]] = ({},)


Candidate = Network | Plain


@dataclass(frozen=True)
class Winner:
    algorithm: str
    params: Params
    loss: float
    number: int
    plain: bool

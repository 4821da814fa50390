"""The kind of another package. docs/extending.md describes what its module holds."""

from dataclasses import dataclass
from typing import Literal

from noria_components.kinds.own import OwnKind, Target, Time, late
from noria_components.training.measure import signed

__all__ = ["table_kind"]


@dataclass(frozen=True, kw_only=True)
class OutsideKind(OwnKind):
    module: str
    trials: int


def table_kind(
    *, name: str, target: Literal["number", "class"], metric: str, module: str, trials: int = 50
) -> OutsideKind:
    """A kind that predicts one column of a table with the learner in `module`. `metric` names its loss."""
    if target not in (Target.NUMBER, Target.CLASS):
        raise ValueError(f'The target of {name} is "number" or "class", and not {target!r}.')
    if signed(metric, 1) < 0:
        raise ValueError(f'Noria takes a higher "{metric}" for better. Give the loss of {name} another name.')
    if trials < 1:
        raise ValueError(f"{name} needs at least one trial.")
    return OutsideKind(
        name=name,
        target=Target(target),
        time=Time.NONE,
        options=("metric",),
        metrics=(metric,),
        algorithms=(name,),
        check=None,
        train=late("noria_components.outside.training:train"),
        evaluate=late("noria_components.outside.evaluation:evaluate"),
        module=module,
        trials=trials,
    )

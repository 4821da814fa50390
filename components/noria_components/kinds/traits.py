"""What a user may ask of each kind, and the refusal of anything else. Forms are drawn from the same."""

import functools
from pathlib import Path

from pydantic import Field

from noria_components.kinds.own import OwnKind, Target, Time
from noria_components.tables.schema import IMAGE_CLASSIFICATION, Goal
from noria_components.tables.wording import quoted
from noria_components.training.options import Options
from noria_core.errors import Refusal
from noria_core.extensions import load_extension
from noria_core.records import Record

ROLES = ("time", "group", "series")
_FLAGS = {"algorithms": "--algorithm", "class_weights": "--class-weight"}


class Traits(Record):
    name: str
    target: Target
    time: Time = Field(description="Whether its rows are read along a time, beyond being split by one.")
    roles: tuple[str, ...] = Field(description="Which of time, group and series it takes.")
    options: tuple[str, ...]
    metrics: tuple[str, ...]
    algorithms: tuple[str, ...]
    takes_votes: bool = Field(description="Whether a run can have its missing targets labelled.")

    @property
    def needs_target(self) -> bool:
        return self.target in (Target.NUMBER, Target.CLASS)


@functools.cache
def traits_of(name: str) -> Traits:
    kind = load_extension("kinds", name)
    asked = {part: getattr(kind, part) for part in ("name", "options", "metrics", "algorithms")}
    if isinstance(kind, OwnKind):
        roles = () if kind.time is Time.NONE else ("time", "series")
        return Traits(**asked, target=kind.target, time=kind.time, roles=roles, takes_votes=False)
    roles = () if name == IMAGE_CLASSIFICATION else ("time", "group")
    target = Target.CLASS if kind.has_classes else Target.NUMBER
    return Traits(**asked, target=target, time=Time.NONE, roles=roles, takes_votes=True)


def require_roles(kind: Traits, goal: Goal) -> None:
    if goal.target is not None and kind.target is Target.NONE:
        raise Refusal(f"{kind.name} takes no target. To leave that column out, pass it to --drop.")
    for role in ROLES:
        if getattr(goal, role) is not None and role not in kind.roles:
            raise Refusal(f"{kind.name} takes no {_flag(role)}. Leave it out, or name another --kind.")


def require_plain_split(goal: Goal, test: Path | None) -> None:
    if test or any(getattr(goal, role) for role in ROLES):
        raise Refusal("Only tables take --time, --group, --series and --test, and these are files.")


def require_options(kind: Traits, options: Options, *, label: bool = False) -> None:
    for name in options.given():
        if name not in kind.options:
            taken = ", ".join(map(_flag, kind.options))
            raise Refusal(f"{kind.name} takes no {_flag(name)}. Its options are {taken}.")
    if options.metric and options.metric not in kind.metrics:
        choices = ", ".join(kind.metrics)
        raise Refusal(f"{quoted(options.metric)} is not a metric of {kind.name}. Choose from: {choices}.")
    if wrong := [name for name in options.algorithms if name not in kind.algorithms]:
        choices = ", ".join(kind.algorithms)
        raise Refusal(f"{quoted(wrong[0])} is not an algorithm of {kind.name}. Choose from: {choices}.")
    if label and not kind.takes_votes:
        raise Refusal(f"{kind.name} waits for no labels. Leave out --label.")


def _flag(name: str) -> str:
    return _FLAGS.get(name, f"--{name.replace('_', '-')}")

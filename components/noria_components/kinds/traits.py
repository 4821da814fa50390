"""What a user may ask of each kind, and the refusal of anything else. Forms are drawn from the same."""

import difflib
import functools

from pydantic import Field

from noria_components.answer_fields import Medium
from noria_components.kinds.media import MediaKind
from noria_components.kinds.own import OwnKind, Target, Time
from noria_components.kinds.timm_names import timm_names
from noria_components.tables.schema import Goal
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
    reads: Medium | None = Field(None, description="The files that it learns from, in place of a table.")
    takes_timm_names: bool = Field(False, description="Whether any network of timm is an algorithm too.")

    @property
    def needs_target(self) -> bool:
        return self.target in (Target.NUMBER, Target.CLASS)


@functools.cache
def traits_of(name: str) -> Traits:
    kind = load_extension("kinds", name)
    asked = {part: getattr(kind, part) for part in ("name", "options", "metrics", "algorithms")}
    if isinstance(kind, OwnKind):
        roles = () if kind.time is Time.NONE else ("time", "series") if kind.has_series else ("time",)
        return Traits(**asked, target=kind.target, time=kind.time, roles=roles, takes_votes=False)
    asked |= {"time": Time.NONE, "takes_votes": True}
    if isinstance(kind, MediaKind):
        asked |= {"reads": kind.reads, "takes_timm_names": kind.takes_timm_names}
        return Traits(**asked, target=Target.CLASS, roles=("group",))
    target = Target.CLASS if kind.has_classes else Target.NUMBER
    return Traits(**asked, target=target, roles=("time", "group"))


def require_roles(kind: Traits, goal: Goal) -> None:
    if goal.target is not None and kind.target is Target.NONE:
        raise Refusal(f"{kind.name} takes no target. To leave that column out, pass it to --drop.")
    for role in ROLES:
        if getattr(goal, role) is not None and role not in kind.roles:
            raise Refusal(f"{kind.name} takes no {_flag(role)}. Leave it out, or name another --kind.")


def require_options(kind: Traits, options: Options, *, label: bool = False) -> None:
    for name in options.given():
        if name not in kind.options:
            taken = ", ".join(map(_flag, kind.options))
            raise Refusal(f"{kind.name} takes no {_flag(name)}. Its options are {taken}.")
    if options.metric and options.metric not in kind.metrics:
        choices = ", ".join(kind.metrics)
        raise Refusal(f"{quoted(options.metric)} is not a metric of {kind.name}. Choose from: {choices}.")
    for name in options.algorithms:
        _require_algorithm(kind, name)
    if label and not kind.takes_votes:
        raise Refusal(f"{kind.name} waits for no labels. Leave out --label.")


def _require_algorithm(kind: Traits, name: str) -> None:
    if name in kind.algorithms or (kind.takes_timm_names and name.partition(".")[0] in timm_names()):
        return
    message = f"{quoted(name)} is not an algorithm of {kind.name}. Choose from: {', '.join(kind.algorithms)}."
    if kind.takes_timm_names:
        closest = difflib.get_close_matches(name, timm_names(), n=1) or ["resnet18"]
        message += f"\nOr name a network of timm, such as {closest[0]}."
    raise Refusal(message)


def _flag(name: str) -> str:
    return _FLAGS.get(name, f"--{name.replace('_', '-')}")

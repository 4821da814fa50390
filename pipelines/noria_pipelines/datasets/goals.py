"""What a dataset is for, and what that rules out."""

from collections.abc import Collection

from noria_components.kinds.traits import ROLES, require_roles
from noria_components.tables.schema import Goal
from noria_core.database.tables import Dataset
from noria_core.errors import Conflict, Refusal
from noria_pipelines import kinds
from noria_pipelines.datasets.records import Holds


def goal_for(dataset: Dataset | None, given: Goal) -> Goal:
    """`given`, with the dataset's memory filling its gaps. To drop nothing again, drop an empty name."""
    known = Goal(**dataset.goal) if dataset else Goal()
    is_media = dataset is not None and dataset.holds == Holds.MEDIA
    if is_media:
        # Files can have labels for several kinds, and a target only says where a label file has them.
        known = known.model_copy(update={"kind": given.kind or known.kind})
        given = given.model_copy(update={"target": None})
    merged = {what: getattr(given, what) or getattr(known, what) for what in ("target", "kind", *ROLES)}
    for what, new in merged.items():
        if dataset is None or (old := getattr(known, what)) == new:
            continue
        if old:
            raise Conflict(
                f'"{dataset.code}" has the {what} "{old}", not "{new}". '
                f"For another {what}, choose a new name."
            )
        if (known.kind or is_media) and what in ROLES:
            raise Conflict(
                f'The test rows of "{dataset.code}" were chosen without {"--" + what}, and must stay test '
                "rows. To use it, choose a new name."
            )
    drop = tuple(filter(None, given.drop or known.drop))
    return known.model_copy(update=merged | {"drop": drop})


def require_table(dataset: Dataset) -> None:
    if dataset.holds == Holds.FILES:
        raise Refusal(f'"{dataset.code}" holds files, and this needs a table.')


def require_trainable_dataset(dataset: Dataset, goal: Goal) -> None:
    """A dataset that has no goal yet serves the kinds that need no target."""
    require_table(dataset)
    if dataset.holds == Holds.MEDIA and goal.kind is None:
        raise Refusal(f'The labels of "{dataset.code}" do not say what it is for. Name that with --kind.')
    if goal.kind and bool(kinds.traits(goal.kind).reads) != (dataset.holds == Holds.MEDIA):
        raise Refusal(f'{goal.kind} cannot learn from what "{dataset.code}" holds. Name another --kind.')
    known = Goal(**dataset.goal)
    if known.target is None and (goal.target or not goal.kind or kinds.traits(goal.kind).needs_target):
        raise Refusal(f'"{dataset.code}" has no target. Replace its rows, and name the column to predict.')
    if goal.kind:
        require_roles(kinds.traits(goal.kind), goal)


def require_maskable(goal: Goal, sensitive: Collection[str]) -> None:
    if goal.target in sensitive:
        raise Refusal(f'The target "{goal.target}" cannot be masked: annotators and callers see its values.')
    if shown := [name for name in (goal.time, goal.series) if name in sensitive]:
        raise Refusal(f'"{shown[0]}" cannot be masked: notes and plots name times and series.')

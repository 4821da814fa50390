"""What a dataset is for, and what that rules out."""

from collections.abc import Collection

from noria_components.tables.schema import Goal
from noria_core.database.tables import Dataset
from noria_core.errors import Conflict, Refusal
from noria_pipelines.datasets.records import Holds


def goal_for(dataset: Dataset | None, given: Goal) -> Goal:
    """`given`, with the dataset's memory filling its gaps. To drop nothing again, drop an empty name."""
    known = Goal(**dataset.goal) if dataset and dataset.goal["target"] else given
    for what, old, new in (("target", known.target, given.target), ("kind", known.kind, given.kind)):
        if dataset and new and new != old:
            raise Conflict(
                f'"{dataset.code}" has the {what} "{old}", not "{new}". '
                f"For another {what}, choose a new name."
            )
    return known.model_copy(update={"drop": tuple(filter(None, given.drop or known.drop))})


def require_table(dataset: Dataset) -> None:
    if dataset.holds == Holds.FILES:
        raise Refusal(f'"{dataset.code}" holds files, and this needs a table.')


def require_trainable_dataset(dataset: Dataset) -> None:
    require_table(dataset)
    if dataset.holds == Holds.MEDIA and dataset.goal["kind"] is None:
        raise Refusal(f'"{dataset.code}" holds sounds or videos. They can be labelled, and not trained on.')
    if dataset.goal["target"] is None:
        raise Refusal(f'"{dataset.code}" has no target. Replace its rows, and name the column to predict.')


def require_maskable(goal: Goal, sensitive: Collection[str]) -> None:
    if goal.target in sensitive:
        raise Refusal(f'The target "{goal.target}" cannot be masked: annotators and callers see its values.')

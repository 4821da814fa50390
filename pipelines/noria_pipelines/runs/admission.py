"""Whether a table can lead to a model, asked before anything is stored."""

import pandas as pd

from noria_components.intake.checking import check_media
from noria_components.intake.layouts import kind_to_label
from noria_components.kinds.traits import require_options, traits_of
from noria_components.tables.checking import check_table, require_trainable
from noria_components.tables.roles import require_table_kind, settle_goal
from noria_components.tables.schema import Goal, Severity, TableCheck
from noria_components.tables.table import Table
from noria_components.training.options import Options
from noria_components.training.records import TrainingSpec
from noria_core.errors import Refusal
from noria_pipelines.runs.records import RunRequest


def require_target(table: Table, goal: Goal) -> str:
    if goal.target is None:
        names = ", ".join(f'"{column.name}"' for column in table.columns[-20:])
        raise Refusal(f"Name the column to predict with --target. {table.name} has {names}.")
    return goal.target


def admitted(
    table: Table, goal: Goal, options: Options, *, label: bool = False, files: pd.DataFrame | None = None
) -> tuple[Goal, TableCheck]:
    """Refuse a table that cannot lead to a model, and settle its goal. Labelling may yet mend its target.

    `files` are the table's items, if its rows are media files.
    """
    if files is not None:
        if label and goal.kind is None:
            goal = goal.model_copy(update={"kind": kind_to_label(table, files)})
        check = check_media(table, files, goal, options)
    else:
        require_table_kind(table, goal)
        if goal.kind is None or traits_of(goal.kind).needs_target:
            require_target(table, goal)
        goal = settle_goal(table, goal)
        require_options(traits_of(str(goal.kind)), options, label=label)
        check = check_table(table, goal, options)
    # A file can have a label of another kind's, such as its folder's name, and still lack its boxes.
    if label and (check.unlabelled or (files is not None and goal.kind)):
        kept = [p for p in check.problems if p.column != goal.target or p.severity is not Severity.ERROR]
        check = check.model_copy(update={"problems": tuple(kept)})
    require_trainable(check)
    return goal, check


def admit_table(
    table: Table,
    goal: Goal,
    files: pd.DataFrame | None = None,
    *,
    label: bool,
    options: Options | None = None,
    joins: bool = False,
) -> Goal:
    """A table that `joins` feature sets may get its inputs from them, so it is judged once it has them."""
    if joins and files is None:
        require_target(table, goal)
        return admit_to_storage(table, goal)
    return admitted(table, goal, options or Options(), label=label, files=files)[0]


def admit_to_storage(table: Table, goal: Goal) -> Goal:
    """A dataset needs only rows. Whether a model can come of them is asked when one is trained."""
    if table.frame.empty:
        require_trainable(check_table(table, goal))
    return settle_goal(table, goal)


def spec_for(goal: Goal, check: TableCheck, request: RunRequest, **more: object) -> TrainingSpec:
    roles = goal.model_dump(include={"target", "kind", "time", "group", "series"})
    asked = {"inputs": check.inputs, "budget_s": request.budget, "options": request.options()}
    return TrainingSpec.model_validate(roles | asked | more)

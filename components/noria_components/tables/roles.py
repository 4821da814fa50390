"""The kind of a table, and its columns that say where a row belongs: the time, the group and the series."""

from noria_components.kinds.own import Time
from noria_components.kinds.traits import ROLES, Traits, require_roles, traits_of
from noria_components.tables.schema import CLASSIFICATION, REGRESSION, ColumnType, Goal
from noria_components.tables.table import Table
from noria_components.tables.wording import flag, listed, quoted, require_columns, require_goal
from noria_core.errors import Refusal
from noria_core.extensions import extension_names


def settle_goal(table: Table, goal: Goal) -> Goal:
    """Fill in the kind and the time, and refuse columns that cannot play their part.

    A kind that needs a target is left open while there is none.
    """
    names = list(table.frame.columns)
    require_table_kind(table, goal)
    require_goal(table.name, names, goal)
    for role in ROLES:
        if (name := getattr(goal, role)) is not None:
            require_columns(table.name, names, [name], f"Correct the name given to {'--' + role}.")
    if goal.kind is None and goal.target is not None:
        is_number = table.frame[goal.target].dtype.kind == "f"
        goal = goal.model_copy(update={"kind": REGRESSION if is_number else CLASSIFICATION})
    kind = traits_of(goal.kind or CLASSIFICATION)
    if goal.kind is None and goal.series is not None:
        raise Refusal("--series is for forecasts and anomalies. Name one of them with --kind.")
    require_roles(kind, goal)
    if goal.target is None and kind.needs_target:
        goal = goal.model_copy(update={"kind": None, "series": None})
    elif goal.time is None and kind.time is not Time.NONE and len(table.frame):
        goal = goal.model_copy(update={"time": _only_date(table, goal, kind)})
    _require_apart(goal, kind)
    if goal.time is not None and len(table.frame):
        _require_times(table, goal.time, kind)
    return goal


def require_table_kind(table: Table, goal: Goal) -> None:
    if goal.kind in extension_names("kinds") and traits_of(str(goal.kind)).reads:
        raise Refusal(f"{table.name} is a table, and {goal.kind} needs a zip or folder of images or sounds.")


def without_roles(goal: Goal) -> Goal:
    """For a kind that reads one column, which neither the time nor the group may be."""
    return goal.model_copy(update={"drop": (*goal.drop, *filter(None, (goal.time, goal.group)))})


def _only_date(table: Table, goal: Goal, kind: Traits) -> str | None:
    taken = (goal.target, goal.series, *goal.drop)
    dates = [one.name for one in table.columns if one.type is ColumnType.DATETIME and one.name not in taken]
    if len(dates) == 1:
        return dates[0]
    if kind.time is Time.OPTIONAL and goal.series is None:
        return None
    if dates:
        raise Refusal(f"{table.name} has several columns of dates: {listed(dates)}. Name one with --time.")
    raise Refusal(f"{table.name} has no column that is read as dates. Name the time's column with --time.")


def _require_apart(goal: Goal, kind: Traits) -> None:
    if goal.time is not None and goal.group is not None:
        raise Refusal("A group can last through all times, so rows cannot be split by both. Give only one.")
    named = [name for name in (goal.target, goal.time, goal.group, goal.series) if name is not None]
    if twice := [name for name in named if named.count(name) > 1]:
        raise Refusal(
            f"{quoted(twice[0])} can be only one of the target, the time, the group and the series."
        )
    if kind.time is not Time.NONE and (dropped := [name for name in named if name in goal.drop]):
        raise Refusal(f"{quoted(dropped[0])} says where a row belongs, so it cannot be left out with --drop.")


def _require_times(table: Table, name: str, kind: Traits) -> None:
    """To order rows for a split, numbers will do too."""
    cells = table.frame[name]
    if cells.dtype.kind not in ("Mf" if kind.time is Time.NONE else "M"):
        cause = next((problem.message for problem in table.problems if problem.column == name), None)
        fix = flag("--type", f"{name}=datetime")
        raise Refusal(cause or f"The time {quoted(name)} is not read as dates. Correct it, or pass {fix}.")
    if cells.nunique() < 2:
        raise Refusal(f"The time {quoted(name)} never changes, so no rows are later. Name another column.")

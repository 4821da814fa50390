"""Whether a table can lead to a model, asked before anything is stored."""

from noria_components.tables.checking import check_table, require_trainable
from noria_components.tables.schema import Goal, Severity
from noria_components.tables.table import Table
from noria_core.errors import Refusal


def require_target(table: Table, goal: Goal) -> str:
    if goal.target is None:
        names = ", ".join(f'"{column.name}"' for column in table.columns[-20:])
        raise Refusal(f"Name the column to predict with --target. {table.name} has {names}.")
    return goal.target


def admit_table(table: Table, goal: Goal, *, label: bool) -> Goal:
    """Refuse a table that cannot lead to a model, and settle the kind. Labelling may yet mend its target."""
    require_target(table, goal)
    check = check_table(table, goal)
    if label and check.unlabelled:
        kept = [p for p in check.problems if p.column != goal.target or p.severity is not Severity.ERROR]
        check = check.model_copy(update={"problems": tuple(kept)})
    require_trainable(check)
    return goal.model_copy(update={"kind": check.kind})


def admit_to_storage(table: Table, goal: Goal) -> Goal:
    """A dataset needs only rows. Whether a model can come of them is asked when one is trained."""
    check = check_table(table, goal)
    if table.frame.empty:
        require_trainable(check)
    return goal.model_copy(update={"kind": check.kind})

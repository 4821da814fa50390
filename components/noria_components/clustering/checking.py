"""What stands between a table and its clusters."""

from noria_components.kinds.own import Checked
from noria_components.points.cells import usable_columns
from noria_components.points.patches import LEAST_PATCH
from noria_components.tables.schema import Goal
from noria_components.tables.table import Table
from noria_components.tables.wording import error
from noria_components.training.options import Options


def check(table: Table, goal: Goal, options: Options) -> Checked:
    usable, problems = usable_columns(table, goal)
    names = [column.name for column in usable]
    if names and options.clusters:
        # Some rows are test rows, and clusters are seldom of one size.
        most = min(len(table.frame) // (2 * LEAST_PATCH), len(table.frame[names].drop_duplicates()))
        if options.clusters > most:
            message = f"{table.name} has too few different rows for {options.clusters} clusters."
            problems.append(error(f"{message} Add rows, or ask for {max(most, 2)} at most with --clusters."))
    return Checked(tuple(names), tuple(problems))

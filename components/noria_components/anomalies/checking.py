"""Whether a table holds series or rows that stand alone, and what stands between it and a detector."""

from collections.abc import Iterator

import numpy as np

from noria_components.anomalies.labels import anomaly_classes, marks
from noria_components.kinds.anomalies import SERIES_DETECTORS, TABLE_DETECTORS
from noria_components.kinds.own import Checked
from noria_components.points.cells import LEAST_ROWS, usable_columns
from noria_components.series.findings import describe_times, missing_series, repeated
from noria_components.series.ordering import Ordered, order_series
from noria_components.tables.schema import Column, ColumnType, Goal, Problem
from noria_components.tables.table import Table
from noria_components.tables.wording import counted, error, listed, note, quoted, warning
from noria_components.training.options import Options
from noria_core.errors import Refusal

ALARM_RATE = 0.01
LEAST_SERIES_ROWS = 2 * LEAST_ROWS
_EVEN_STEPS = 0.7


def as_series(table: Table, time: str | None, series: str | None, timezone: str | None) -> Ordered | None:
    """Rows are series if the user names the series, or if most of them follow another by exactly one step."""
    if time is None:
        return None
    ordered = order_series(table, time, series, timezone)
    steps = np.diff(ordered.positions)
    return ordered if series or (len(steps) and (steps == 1).mean() >= _EVEN_STEPS) else None


def check(table: Table, goal: Goal, options: Options) -> Checked:
    usable, problems = usable_columns(table, goal)
    numbers = [column.name for column in usable if column.type is ColumnType.NUMBER]
    ordered = as_series(table, goal.time, goal.series, options.timezone)
    if goal.time and ordered and (numbers or goal.series):
        inputs, detectors = [goal.time, *filter(None, [goal.series]), *numbers], list(SERIES_DETECTORS)
        problems += describe_times(table, ordered, goal.time, goal.series, options.timezone)
        problems += _series_problems(ordered, numbers, [one for one in usable if one.name not in inputs])
    else:
        inputs, detectors = [column.name for column in usable], list(TABLE_DETECTORS)
        problems += _why_not_series(table, goal)
        if options.timezone:
            problems.append(error("Each row stands alone, and --timezone is for series. Leave it out."))
    if wrong := [name for name in options.algorithms if name not in detectors]:
        choices = ", ".join(detectors)
        problems.append(error(f"{quoted(wrong[0])} does not suit this table. Choose from: {choices}."))
    problems += _label_problems(table, goal.target, options.positive)
    if len(table.frame) * (rate := options.alarm_rate or ALARM_RATE) < 2:
        message = f"{counted(len(table.frame), 'row')} are too few to measure an alarm rate of {rate:g}"
        problems.append(warning(f"{message}, so the threshold is a guess. Add rows, or raise --alarm-rate."))
    return Checked(tuple(inputs), tuple(problems))


def _series_problems(ordered: Ordered, numbers: list[str], others: list[Column]) -> Iterator[Problem]:
    lengths = np.bincount(ordered.series, minlength=1)
    if not numbers:
        yield error("A series needs a column of numbers to watch. Add one, or leave out --series.")
    if lengths.max() < LEAST_SERIES_ROWS:
        yield error(
            f"The longest series has {counted(int(lengths.max()), 'row')}, and {LEAST_SERIES_ROWS} "
            "are needed. Add rows or, to judge each row alone, pass the time to --drop."
        )
    if others:
        yield note(f"Only numbers are watched in a series. Left out: {listed([one.name for one in others])}.")
    if repeats := len(repeated(ordered)):
        yield note(
            f"Found {counted(repeats, 'row')} at the step of another. Each is scored, in the file's order."
        )
    if gaps := int((ordered.follows & (np.diff(ordered.positions) > 1)).sum()):
        yield note(
            f"Found {counted(gaps, 'gap')} in time. A gap raises no alarm, and windows reach across it."
        )


def _why_not_series(table: Table, goal: Goal) -> Iterator[Problem]:
    if goal.time is None:
        return
    message = f"{quoted(goal.time)} gives no series of numbers in even steps, so each row is judged alone."
    ordered = order_series(table, goal.time, None)
    advice = missing_series(table, ordered, goal.time, (goal.target, *goal.drop))
    yield warning(f"{message} {advice}", goal.time) if advice else note(message, goal.time)


def _label_problems(table: Table, target: str | None, positive: str | None) -> Iterator[Problem]:
    if target is None:
        if positive is not None:
            yield error("--positive names a class of the target. Name the target with --target.")
        return
    try:
        known, cleared = marks(table.frame, target, positive)
    except Refusal as refusal:
        yield error(str(refusal), target)
        return
    classes = f" ({listed(anomaly_classes(table.frame[target], positive))})" if known.any() else ""
    message = (
        f"{quoted(target)} labels {known.sum():,} rows as anomalies{classes} and {cleared.sum():,} as normal."
    )
    if known.mean() > 0.5:
        yield error(f"{message} Most rows must be normal. Name the anomalies' class with --positive.", target)
    else:
        yield note(message, target)

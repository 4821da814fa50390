"""What stands between a table and a forecast worth having, found before any training."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from noria_components.forecasting.history import MOST_LEVELS, History, describe_known, latest_rows
from noria_components.forecasting.layout import HORIZONS_NEEDED, MOST_HORIZON, choose_horizon, lengths_of
from noria_components.kinds.own import Checked
from noria_components.runtime.cadence import spell_time
from noria_components.runtime.forecasting.call import LARGEST_VALUE
from noria_components.runtime.forecasting.panel import positions_of, series_of
from noria_components.series.findings import describe_times, missing_series, repeated
from noria_components.series.ordering import Ordered, order_series
from noria_components.tables.schema import ColumnType, Goal, Problem
from noria_components.tables.table import Table
from noria_components.tables.wording import counted, error, flag, listed, note, quoted, warning
from noria_components.training.options import Options

_LEAST_VALUES = 12
_MOST_CHANNELS = 64
# Of the distances between neighbours, the share that may fit no whole number of steps.
_MOST_UNEVEN = 0.25
_MANY = 0.2


def check(table: Table, goal: Goal, options: Options) -> Checked:
    time, target, known = str(goal.time), str(goal.target), tuple(dict.fromkeys(options.known))
    inputs = tuple(name for name in (time, goal.series, *known, target) if name)
    if problems := (*_column_errors(table, goal, known), *_known_errors(table, goal, known)):
        return Checked(inputs, problems)
    ordered = order_series(table, time, goal.series, options.timezone)
    found = list(describe_times(table, ordered, time, goal.series, options.timezone))
    if not table.frame[target].iloc[ordered.rows].notna().any():
        found.append(error(f"No row has a time and a value for {quoted(target)}. Fill them in.", target))
    elif not goal.series and (advice := missing_series(table, ordered, time, (target,))):
        found.append(error(f"{advice} Otherwise, combine those rows first.", time))
    else:
        history = History.of(table, ordered, target, (), latest_rows(table, goal))
        found += [*_step_problems(ordered, time), *_gaps(history, ordered, target)]
        found += _length_problems(history, ordered, options)
    return Checked(inputs, (*found, *_input_notes(table, goal, inputs, known)))


def _column_errors(table: Table, goal: Goal, known: tuple[str, ...]) -> Iterator[Problem]:
    frame, target = table.frame, str(goal.target)
    if len({goal.time, goal.series, target}) < 3:
        yield error("The time, the series and the target must be different columns. Name each of them.")
    elif frame[target].dtype.kind != "f":
        fix = "Correct them, or pass them to --na."
        yield error(f"The target {quoted(target)} holds cells that are not numbers. {fix}", target)
    elif frame[target].nunique() == 1:
        yield error(f"The target {quoted(target)} never changes. A model needs at least two values.", target)
    for name in (target, *known):
        if name in frame and frame[name].dtype.kind == "f" and frame[name].abs().max() > LARGEST_VALUE:
            yield error(f"{quoted(name)} holds a number beyond {LARGEST_VALUE:g}. Pass it to --na.", name)


def _known_errors(table: Table, goal: Goal, known: tuple[str, ...]) -> Iterator[Problem]:
    frame, types = table.frame, {one.name: one.type for one in table.columns}
    for name in known:
        if name in (goal.time, goal.series, goal.target, *goal.drop):
            yield error(
                f"{quoted(name)} is the time, the series, the target or dropped, so it cannot be --known.",
                name,
            )
        elif name not in types:
            yield error(f"{table.name} has no column {quoted(name)}. Correct the name given to --known.")
        elif types[name] not in (ColumnType.NUMBER, ColumnType.CATEGORY):
            fix = f"Leave it out, or pass {flag('--type', f'{name}=category')}."
            yield error(f"The known input {quoted(name)} is neither a number nor a category. {fix}", name)
        elif frame[name].isna().all():
            yield error(f"The known input {quoted(name)} is empty. Fill it in, or leave it out.", name)
    usable = [name for name in known if types.get(name) in (ColumnType.NUMBER, ColumnType.CATEGORY)]
    if sum(_width(frame[name]) for name in usable) > _MOST_CHANNELS:
        yield error(
            f"The known inputs make over {_MOST_CHANNELS} numbers, with one for each category. Name fewer."
        )


def _width(cells: pd.Series) -> int:
    return 1 if cells.dtype.kind == "f" else describe_known(cells).width


def _step_problems(ordered: Ordered, time: str) -> Iterator[Problem]:
    step, moves = ordered.cadence.spell(), ordered.follows & (np.diff(ordered.times) > 0)
    uneven = np.abs(np.diff(ordered.offsets)[moves]) > ordered.cadence.seconds / 5
    if uneven.sum() > _MOST_UNEVEN * len(uneven):
        fix = "A forecast needs even steps, so first sum or average the rows by hour, by day or the like."
        yield error(f"The times in {quoted(time)} come at uneven distances. {fix}", time)
        return
    if len(moved := np.flatnonzero(ordered.offsets)):
        first = spell_time(ordered.times[moved[0]])
        message = f"Found {counted(len(moved), 'time')} between the steps of {step}, such as {first}."
        yield note(f"{message} Each counts for the nearest step.", time)
    if len(twice := repeated(ordered)):
        first = _place(ordered, ordered.series[twice[0]], ordered.times[twice[0]])
        message = f"Found {counted(len(twice), 'row')} on the same step as another, first at {first}."
        tell = warning if len(twice) > _MANY * len(ordered.rows) else note
        yield tell(f"{message} Their values are averaged.", time)


def _gaps(history: History, ordered: Ordered, target: str) -> Iterator[Problem]:
    keys = history.panel.observed
    gaps = np.where(np.diff(series_of(keys)) == 0, np.diff(keys) - 1, 0)
    if missing := int(gaps.sum()):
        longest = gaps.argmax()
        after = _place(ordered, series_of(keys)[longest], ordered.cadence.times(positions_of(keys))[longest])
        tell = warning if missing > _MANY * (missing + len(keys)) else note
        yield tell(
            f"{quoted(target)} has no value at {counted(missing, 'step')}. The longest gap, of "
            f"{counted(int(gaps[longest]), 'step')}, comes after {after}. Gaps are filled from the values "
            "around them, and are never scored. If no row means 0, add those rows.",
            target,
        )


def _length_problems(history: History, ordered: Ordered, options: Options) -> Iterator[Problem]:
    trained = history.panel.keys[history.training]
    horizon, longest = (
        choose_horizon(options, ordered.cadence, trained),
        int(lengths_of(trained).max(initial=0)),
    )
    if horizon > MOST_HORIZON:
        yield error(
            f"The horizon is limited to {MOST_HORIZON:,} steps. Lower --horizon, or use longer steps."
        )
    elif longest < (needed := max(_LEAST_VALUES, HORIZONS_NEEDED * horizon)):
        fix = f" or lower --horizon to {longest // HORIZONS_NEEDED}" if longest >= _LEAST_VALUES else ""
        yield error(
            f"The longest series has {counted(longest, 'value')} before the test rows, and a forecast of "
            f"{counted(horizon, 'step')} needs {needed:,}. Add history{fix}."
        )
    elif not options.horizon:
        yield note(f"The forecast reaches {counted(horizon, 'step')} ahead. --horizon sets another.")
    lasts = history.panel.lasts
    if len(ended := series_of(lasts)[positions_of(lasts) + horizon <= positions_of(lasts).max()]):
        names = listed([ordered.names[number] for number in ended])
        yield note(f"Some series end early: {names}. Each is forecast from its own last value.")


def _input_notes(
    table: Table, goal: Goal, inputs: tuple[str, ...], known: tuple[str, ...]
) -> Iterator[Problem]:
    if unused := [name for name in table.frame.columns if name not in (*inputs, *goal.drop)]:
        yield note(
            f"Left out: {listed(unused)}. A column whose future values are known can be named with --known."
        )
    for name in known:
        if table.frame[name].dtype.kind != "f" and table.frame[name].nunique() > MOST_LEVELS:
            yield note(
                f"Of {quoted(name)}, the {MOST_LEVELS} commonest values are used. Others count as missing.",
                name,
            )


def _place(ordered: Ordered, series: int, time: int) -> str:
    return spell_time(time) + (f" in {quoted(name)}" if (name := ordered.names[series]) else "")

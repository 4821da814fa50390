"""What stands between a table and a model worth having, found before any training."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from noria_components.kinds.embedded import embedded_kind
from noria_components.kinds.own import Checked, Target, own_kind
from noria_components.kinds.traits import require_options, traits_of
from noria_components.tables.leaks import find_leaks
from noria_components.tables.roles import settle_goal, without_roles
from noria_components.tables.schema import (
    REGRESSION,
    Column,
    ColumnType,
    Goal,
    Problem,
    Severity,
    TableCheck,
)
from noria_components.tables.table import Table
from noria_components.tables.wording import (
    counted,
    error,
    flag,
    listed,
    note,
    quoted,
    warning,
)
from noria_components.training.measure import check_classes
from noria_components.training.options import Options
from noria_core.errors import Refusal

MIN_LABELLED_ROWS = 10
MAX_CLASSES = 1_000
RARE_CLASS_ROWS = 5
LEAST_GROUPS = 6
_NO_OPTIONS = Options()


def check_table(table: Table, goal: Goal, options: Options = _NO_OPTIONS) -> TableCheck:
    """Describe a table that was read for `goal`. Bad content is reported among the problems, not raised."""
    frame, goal = table.frame, settle_goal(table, goal)
    kind, own = traits_of(goal.kind) if goal.kind else None, own_kind(goal.kind)
    if kind:
        require_options(kind, options)
    target, classes = None if goal.target is None else frame[goal.target], _classes(table, goal)
    if frame.empty:
        inputs, found = [], [error(f"{table.name} has no rows. Add rows under its header.")]
    else:
        check = own.check if own and own.check else partial(_supervised, classes=classes)
        checked = check(table, goal, options)
        inputs, found = list(checked.inputs), list(checked.problems)
    return TableCheck(
        rows=len(frame),
        columns=table.columns,
        classes=classes,
        problems=tuple(sorted((*table.problems, *found), key=lambda one: list(Severity).index(one.severity))),
        kind=goal.kind,
        inputs=tuple(inputs),
        unlabelled=0 if target is None else int(target.isna().sum()),
    )


def _supervised(table: Table, goal: Goal, options: Options, classes: dict[str, int]) -> Checked:
    """For a kind that predicts one column from others."""
    inputs, found = _inputs(table, goal)
    if goal.target is not None:
        found[:0] = [
            *_target_problems(table.frame[goal.target], goal, classes),
            *class_options(goal, classes, options),
        ]
    found += [*_group_problems(table.frame, goal.group), *_region_problems(table, inputs, options.region)]
    return Checked(tuple(inputs), tuple(found))


def require_trainable(check: TableCheck) -> None:
    """Refuse with the first error. Later ones mostly follow from it."""
    for problem in check.problems:
        if problem.severity is Severity.ERROR:
            raise Refusal(problem.message)


def _inputs(table: Table, goal: Goal) -> tuple[list[str], list[Problem]]:
    """The columns that a model would learn from, and what there is to say about them."""
    frame = table.frame
    if kind := embedded_kind(goal.kind):
        subject = kind.find_subject(table, without_roles(goal))
        copies = _duplicates(frame[list(subject.key)]) if subject.key else ()
        return [subject.column] if subject.column else [], [*subject.problems, *copies]
    candidates = [one for one in table.columns if one.name not in (goal.target, goal.group, *goal.drop)]
    left_out = {column.name: why for column in candidates if (why := why_unusable(column, frame))}
    inputs = [column.name for column in candidates if column.name not in left_out]
    found = [] if goal.target is None else _input_problems(table, inputs, frame[goal.target])
    return inputs, [*found, *left_out.values(), *_duplicates(frame)]


def class_options(goal: Goal, classes: dict[str, int], options: Options) -> Iterator[Problem]:
    try:
        check_classes(options, list(classes))
    except Refusal as refusal:
        yield error(str(refusal), goal.target)


def _group_problems(frame: pd.DataFrame, group: str | None) -> Iterator[Problem]:
    if group is None:
        return
    if (count := frame[group].nunique(dropna=False)) < LEAST_GROUPS:
        message = f"{quoted(group)} has too few groups to test and validate on: {count}."
        yield error(f"{message} At least {LEAST_GROUPS} are needed.", group)
    else:
        yield note(f"{quoted(group)} has {count:,} groups. Each stays on one side of the test split.", group)
    if empty := int(frame[group].isna().sum()):
        yield warning(
            f"{quoted(group)} is empty in {counted(empty, 'row')}, which count as one group.", group
        )


def _region_problems(table: Table, inputs: list[str], region: str | None) -> Iterator[Problem]:
    suited = (ColumnType.CATEGORY, ColumnType.NUMBER)
    fitting = [one.name for one in table.columns if one.name in inputs and one.type in suited]
    if region is not None and region not in fitting:
        choices = f"Choose from {listed(fitting)}." if fitting else "This table has none."
        yield error(f"--region takes an input of categories or numbers, and not {quoted(region)}. {choices}")


def _wants_numbers(goal: Goal) -> bool:
    return goal.kind is not None and traits_of(goal.kind).target is Target.NUMBER


def _classes(table: Table, goal: Goal) -> dict[str, int]:
    if goal.target is None or _wants_numbers(goal):
        return {}
    counts = table.frame[goal.target].value_counts().sort_index()
    return {str(label): int(count) for label, count in counts.items()}


def why_unusable(column: Column, frame: pd.DataFrame) -> Problem | None:
    name, values = column.name, frame[column.name]
    if column.type is ColumnType.ID:
        return note(
            f"{quoted(name)} is an id, and is left out. To learn from it, give it another type with --type.",
            name,
        )
    if values.isna().all():
        return note(f"{quoted(name)} is empty, and is left out.", name)
    if (values == values.iloc[0]).all():
        return note(f"{quoted(name)} has the same value in every row, and is left out.", name)
    return None


def _target_problems(target: pd.Series, goal: Goal, classes: dict[str, int]) -> Iterator[Problem]:
    name = str(target.name)
    subject = f"The target {quoted(name)}"
    labelled = target.dropna()
    if labelled.empty:
        yield error(f"{subject} is empty in every row. Fill it in, or label the rows with --label.", name)
        return
    if _wants_numbers(goal) and target.dtype.kind != "f":
        yield error(f"{subject} holds cells that are not numbers. Correct them, or pass them to --na.", name)
    elif labelled.nunique() == 1:
        only = f"class, {listed(list(classes))}" if classes else f"value, {labelled.iloc[0]:g}"
        yield error(f"{subject} has only one {only}. A model needs at least two to learn from.", name)
    elif len(labelled) < MIN_LABELLED_ROWS:
        message = f"{subject} is filled in only {len(labelled)} rows, too few to train on."
        yield error(f"{message} At least {MIN_LABELLED_ROWS} are needed.", name)
    else:
        yield from _class_problems(name, classes)
    if unlabelled := len(target) - len(labelled):
        message = f"{subject} is empty in {counted(unlabelled, 'row')}, which training leaves out."
        yield warning(f"{message} To have them labelled, use --label.", name)


def _class_problems(name: str, classes: dict[str, int]) -> Iterator[Problem]:
    rows = sum(classes.values())
    if len(classes) > MAX_CLASSES or len(classes) > 0.9 * rows:
        yield error(
            f"The target {quoted(name)} has {len(classes):,} classes in {rows:,} rows, too many to learn "
            f"(the limit is {MAX_CLASSES:,}, and they must repeat). Name another column with --target or, "
            f"if it is a quantity, pass {flag('--kind', REGRESSION)}.",
            name,
        )
    elif rare := [label for label, count in classes.items() if count < RARE_CLASS_ROWS]:
        yield warning(
            f"The target {quoted(name)} has rare classes, with fewer than {RARE_CLASS_ROWS} rows each: "
            f"{listed(rare)}. They are kept, but a model will seldom predict them.",
            name,
        )


def _input_problems(table: Table, inputs: list[str], target: pd.Series) -> list[Problem]:
    if inputs:
        return find_leaks(table.frame[inputs], target)
    return [
        error(
            f"{table.name} has no usable input columns: all but the target are ids, empty, constant or "
            "dropped. Add columns, or give an id another type with --type."
        )
    ]


def _duplicates(frame: pd.DataFrame) -> Iterator[Problem]:
    if copies := int(frame.duplicated().sum()):
        yield note(
            f"Found {counted(copies, 'duplicate row')}. Copies are kept, on the same side of the test split."
        )

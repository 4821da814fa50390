"""The target: whether it holds classes or a quantity, and one spelling for each class."""

import pandas as pd

from noria_components.kinds.own import Target
from noria_components.kinds.traits import traits_of
from noria_components.tables.cells import TextColumn
from noria_components.tables.inference import holds_codes, reads_as
from noria_components.tables.notation import Interpreter
from noria_components.tables.schema import ColumnType, Problem
from noria_components.tables.wording import listed, note, quoted, warning

MOST_NUMERIC_CLASSES = 10


def target_type(
    column: TextColumn, kind: str | None, named: ColumnType | None, interpreter: Interpreter
) -> ColumnType:
    """The kind decides; then a type that was given or is known; then the values."""
    if kind is not None:
        is_quantity = traits_of(kind).target is Target.NUMBER
    elif named is not None:
        is_quantity = named is ColumnType.NUMBER
    else:
        is_quantity = _holds_a_quantity(column, interpreter)
    return ColumnType.NUMBER if is_quantity else ColumnType.CATEGORY


def _holds_a_quantity(column: TextColumn, interpreter: Interpreter) -> bool:
    if holds_codes(column) or not reads_as(column, ColumnType.NUMBER, interpreter):
        return False
    numbers = interpreter.readings(column, ColumnType.NUMBER).any.dropna()
    distinct = numbers.nunique()
    if distinct <= 2:
        return False
    repeats = column.counts.sum() > 1.25 * distinct
    return distinct > MOST_NUMERIC_CLASSES or not repeats or not (numbers % 1 == 0).all()


def merge_spellings(column: TextColumn) -> tuple[pd.Series, list[Problem]]:
    """The class of each distinct text. The first spelling wins, so appended rows never rename a class."""
    texts = column.values
    folded = texts.str.casefold().str.replace(r"\s+", " ", regex=True)
    classes = texts.groupby(folded).transform("first").astype("str")
    problems = [
        note(
            f"{listed(texts[classes == label].tolist())} in the target {quoted(column.name)} differ only in "
            f"case or spacing, and are merged into one class, {quoted(label)}.",
            column.name,
        )
        for label in classes[classes != texts].unique()[:10]
    ]
    return classes, problems + _equal_numbers(column.name, classes.drop_duplicates())


def _equal_numbers(name: str, classes: pd.Series) -> list[Problem]:
    whole = classes.str.replace(r"^(-?[0-9]+)\.0+$", r"\1", regex=True)
    twins = classes[whole.duplicated(keep=False)].tolist()
    message = f"The target {quoted(name)} spells one number in several ways: {listed(twins)}."
    return [warning(f"{message} Each is kept as a class of its own.", name)] if twins else []

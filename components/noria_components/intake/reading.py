"""Reads a user's files for a goal, with their own test files if they have some."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from noria_components.kinds.media import media_kind
from noria_components.labels.exchange import LabelSet, Media
from noria_components.labels.formats.joining import with_one_spelling
from noria_components.labels.formats.reading import MOST_BYTES, read_set
from noria_components.labels.media import holds_media
from noria_components.labels.media_table import COLUMNS, LABEL
from noria_components.tables.schema import Goal, ReadOptions
from noria_components.tables.wording import printable, quoted, require_goal
from noria_core.errors import Refusal


def is_read_as_media(source: Path, goal: Goal) -> bool:
    """A table among many images is still read as one, if its kind is named."""
    require_goal(source.name, (), Goal(kind=goal.kind))
    return (goal.kind is None or media_kind(goal.kind) is not None) and holds_media(source)


def read_media(
    source: Path,
    scratch: Path,
    options: ReadOptions,
    goal: Goal,
    test: Path | None = None,
    *,
    form: str | None = None,
    most_bytes: int = MOST_BYTES,
    known: Sequence[Media] = (),
) -> tuple[LabelSet, Goal]:
    """This goal's target and group are columns of a label file. The one returned is the media table's."""
    _require_fit(goal)

    def read(path: Path) -> LabelSet:
        columns = {"target": goal.target, "group": goal.group}
        found = read_set(
            path, scratch, format=form, options=options, most_bytes=most_bytes, known=known, **columns
        )
        if not (items := [one for one in found.items if one.media]):
            name = printable(path.name)
            raise Refusal(
                f"{name} holds no images, sounds or videos, and no labels for those that are there."
            )
        return replace(found, items=items)

    found = read(source)
    if goal.group and not known and not any(goal.group in one.cells for one in found.items):
        raise Refusal(
            f"No label file in {printable(source.name)} has a column {quoted(goal.group)} beside the files' "
            "names. Add one, or correct the name given to --group."
        )
    if test:
        found = _with_tests(found, read(test), printable(test.absolute().name).lstrip(".~"))
    return found, goal.model_copy(
        update={"target": LABEL, "own_test": any(one.is_test for one in found.items)}
    )


def _require_fit(goal: Goal) -> None:
    require_goal("", (), Goal(kind=goal.kind))
    if goal.kind and media_kind(goal.kind) is None:
        raise Refusal(f"{goal.kind} learns from a table, and these are files.")
    if goal.time or goal.series or goal.drop:
        raise Refusal("Only tables take --time, --series and --drop, and these are files.")
    if goal.group and goal.group in (*COLUMNS, goal.target):
        raise Refusal(f"The column {quoted(goal.group)} cannot be the group. Name another, or rename it.")


def _with_tests(found: LabelSet, tests: LabelSet, folder: str) -> LabelSet:
    """Test files go under the name of their upload, since the others may have the same names."""
    items = [
        replace(one, media=replace(one.media, name=f"{folder}/{one.media.name}"), is_test=True)
        for one in tests.items
        if one.media
    ]
    problems = tuple(dict.fromkeys((*found.problems, *tests.problems)))
    return with_one_spelling(LabelSet([*found.items, *items], {**tests.labels, **found.labels}, problems))

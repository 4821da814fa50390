"""`noria labels audit`: the labels of a file that are likely wrong."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from noria_components.intake.checking import check_media
from noria_components.labels.answers import only_class
from noria_components.labels.media_table import FILE
from noria_components.labels.selection.records import SelectionSpec
from noria_components.labels.selection.selecting import select
from noria_components.tables.checking import check_table, require_trainable
from noria_components.tables.items import assign_items, key_columns
from noria_components.tables.schema import Goal, Problem, ReadOptions
from noria_components.training.options import Options
from noria_pipelines.local.reading import embeddings_cache, opened
from noria_pipelines.runs.admission import require_target


def audit_file(
    path: Path, options: ReadOptions, goal: Goal, on_note: Callable[[Problem], None]
) -> list[list[object]]:
    """The header, then a line for each suspect, the most suspicious first. Rows count from 1."""
    with opened(path, options, goal) as data, tempfile.TemporaryDirectory() as media:
        table, goal, items, target = data.table, data.goal, data.items, require_target(data.table, data.goal)
        check = check_table(table, goal) if items is None else check_media(table, items, goal, Options())
        require_trainable(check)
        for problem in check.problems:
            on_note(problem)
        if items is None:
            items = assign_items(table, target, key_columns(table, goal))
        spec = SelectionSpec(
            kind=str(check.kind),
            target=target,
            inputs=check.inputs,
            audit=True,
            cache=str(embeddings_cache()),
        )
        data.link_files(Path(media))
        suspects = select(table, items.assign(origin="file", candidate=False), spec, Path(media)).suspects
    places = table.frame[FILE] if data.files else range(1, len(items) + 1)
    found = dict(zip(items["item"], zip(places, table.frame[target], strict=True), strict=True))
    return [
        ["file" if data.files else "row", "given", "likely", "confidence"],
        *([*found[item], only_class(one.answer), f"{one.confidence:.3f}"] for item, one in suspects.items()),
    ]

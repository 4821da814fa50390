"""What a handout shows in Label Studio. Nothing in it tells the item, its answer or who else has it."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Row

from noria_components.labels.answers import load_answer
from noria_components.labels.media_table import HEIGHT, MD5, WIDTH
from noria_components.labels.screens import NOTE
from noria_components.tables.masking import MASK
from noria_components.tables.wording import spell
from noria_components.training.evaluation import rows_of
from noria_pipelines.labelling.lookup import Work, column_for
from noria_pipelines.labelling.media import MEDIA_TAGS, media_url

HANDOUT = "noria_handout"
MODEL_VERSION = "noria"


def tasks_for(work: Work, handouts: Sequence[Row[Any]], items: dict[int, str]) -> Iterator[Any]:
    dataset = work.row.dataset
    frame = work.content.rows([items[handout.item_id] for handout in handouts])
    hidden = {dataset.goal["target"], *dataset.goal["drop"]}
    for handout, cells in zip(handouts, rows_of(frame), strict=True):
        row = {
            name: MASK if name in dataset.sensitive else "" if cell is None else spell(cell)
            for name, cell in cells.items()
        }
        data: dict[str, Any] = {}
        for field, tag in work.screen.fields.items():
            if tag in MEDIA_TAGS:
                data[field] = media_url(work.context.settings, handout.id, row[MD5], row["file"])
            elif tag == "Table":
                data[field] = {name: cell for name, cell in row.items() if name not in hidden}
            else:
                data[field] = row[column_for(work, field)]
        task: dict[str, Any] = {"data": data | {NOTE: handout.note, HANDOUT: handout.id}}
        if offered := handout.offered and work.screen.admit(load_answer(handout.offered)):
            size = (int(cells[WIDTH]), int(cells[HEIGHT])) if "Image" in work.screen.fields.values() else None
            task["predictions"] = [
                {"result": work.screen.results(offered, size), "model_version": MODEL_VERSION}
            ]
        yield task

"""What a handout shows in Label Studio. Nothing in it tells the item, its answer or who else has it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd
from sqlalchemy import Row

from noria_components.anomalies.sparklines import sparklines
from noria_components.labels.answers import load_answer
from noria_components.labels.media_table import HEIGHT, MD5, WIDTH
from noria_components.labels.screens import NOTE
from noria_components.tables.masking import MASK
from noria_components.tables.schema import ANOMALY_DETECTION, Goal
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
    for handout, cells, lines in zip(handouts, rows_of(frame), _sparklines(work, frame), strict=True):
        row = {
            name: MASK if name in dataset.sensitive else "" if cell is None else spell(cell)
            for name, cell in cells.items()
        }
        data: dict[str, Any] = {}
        for field, tag in work.screen.fields.items():
            if tag in MEDIA_TAGS:
                data[field] = media_url(work.context.settings, handout.id, row[MD5], row["file"])
            elif tag == "Table":
                # In the column's own cell, so that masking the column later masks its line too.
                drawn = {name: f"{row[name]}  {lines[name]}" for name in lines.keys() - dataset.sensitive}
                data[field] = {name: cell for name, cell in (row | drawn).items() if name not in hidden}
            else:
                data[field] = row[column_for(work, field)]
        task: dict[str, Any] = {"data": data | {NOTE: handout.note, HANDOUT: handout.id}}
        if offered := handout.offered and work.screen.admit(load_answer(handout.offered)):
            size = (int(cells[WIDTH]), int(cells[HEIGHT])) if "Image" in work.screen.fields.values() else None
            task["predictions"] = [
                {"result": work.screen.results(offered, size), "model_version": MODEL_VERSION}
            ]
        yield task


def _sparklines(work: Work, frame: pd.DataFrame) -> Iterable[dict[str, str]]:
    goal = Goal(**work.row.dataset.goal)
    if goal.kind != ANOMALY_DETECTION or goal.time is None:
        return [{}] * len(frame)
    return sparklines(work.content.table.frame, goal.time, goal.series, frame.index)

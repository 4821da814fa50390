"""Judges windows in a slot: `python -m noria_pipelines.monitoring.job`, in the shard that it is given."""

import json
import traceback
from pathlib import Path
from typing import Any

from noria_components.drift.detector import Detector
from noria_components.drift.sampling import Sample
from noria_components.tables.wording import counted
from noria_core.files import write_atomically
from noria_core.jobs.protocol import Shard
from noria_pipelines.monitoring.orders import FAILURE, MEDIA, MODEL, SAMPLE, SAVED, Order


def work(shard: Shard) -> None:
    """One scene's fault leaves the others their findings."""
    for order in map(Order.model_validate, shard.spec()["orders"]):
        (outputs := shard.outputs / str(order.scene_id)).mkdir(parents=True, exist_ok=True)
        try:
            _judge(order, shard.inputs / str(order.scene_id), outputs)
            print(f"Scene {order.scene_id}: judged {counted(len(order.spans), 'window')}.", flush=True)
        except Exception as error:
            # The message may quote a cell.
            traceback.print_tb(error.__traceback__)
            write_atomically(outputs / FAILURE, type(error).__name__)


def _judge(order: Order, inputs: Path, outputs: Path) -> None:
    def opened(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        if not (inputs / MEDIA).exists():
            return rows
        return [{column: inputs / MEDIA / name for column, name in row.items()} for row in rows]

    sample = Sample.model_validate_json((inputs / SAMPLE).read_bytes())
    saved = (inputs / SAVED).read_bytes() if (inputs / SAVED).exists() else None
    held = {"held": opened(sample.held), "called_held": opened(sample.called_held)}
    detector = Detector(inputs / MODEL, sample.model_copy(update=held), saved)
    if not saved:
        (outputs / SAVED).write_bytes(detector.saved())
    for span in order.spans:
        # A job that had to give way has done some.
        if not (outputs / span.file).exists():
            rows, answers = json.loads((inputs / span.file).read_bytes())
            found = detector.judge(opened(rows), answers, span.number, order.ignore, order.contract)
            write_atomically(outputs / span.file, found.model_dump_json())


if __name__ == "__main__":
    work(Shard.current())

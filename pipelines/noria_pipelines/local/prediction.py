"""`noria predict`: opens a model folder, and answers a file with it or with a remote model."""

import logging
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from noria_components.capabilities.forms import read_typed
from noria_components.capabilities.progress import as_batch
from noria_components.features.lookup import Completer
from noria_components.runtime import load_model
from noria_components.shelving.rows import Finder
from noria_components.shelving.stocked import Stocked
from noria_components.tables.limits import MAX_BYTES
from noria_components.tables.reading import read_cells
from noria_components.tables.schema import (
    ReadOptions,
)
from noria_core.errors import Refusal
from noria_pipelines.local.lines import Layout, Predict, files_in
from noria_pipelines.local.reading import opened_media
from noria_pipelines.market.interfaces import Interface, interface_in

log = logging.getLogger(__name__)


def open_model(
    folder: Path, stores: Path | None = None, shelf: Path | None = None
) -> tuple[Interface, Predict]:
    """`stores` holds the feature sets. Without it, rows must bring their features."""
    model = load_model(folder)
    if model.manifest.shelf and shelf:
        Stocked(model, shelf)
    elif model.manifest.shelf:
        log.warning("warning: A model folder holds no shelf, so this answers as if its shelf were empty.")
    if model.fallback:
        log.warning("warning: %s", model.fallback)
    interface, features = interface_in(model.manifest.model_dump(), version=0), model.manifest.features
    if features is None:
        return interface, model.predict
    complete = Completer(model.manifest, features, stores or folder)
    return interface, lambda rows: model.predict(complete(rows))


def predict_file(
    folder: Path,
    data: Path,
    options: ReadOptions,
    keep: Sequence[str],
    intervals: bool = False,
    values: Mapping[str, str] | None = None,
    stores: Path | None = None,
    shelf: Path | None = None,
) -> Iterator[list[object]]:
    """Nobody waits on a connection, so a capability takes files as long as it does in a batch."""
    interface, predict = open_model(folder, stores, shelf)

    def patiently(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        with as_batch():
            return predict(rows)

    return predict_lines(Layout(interface, keep, intervals), patiently, data, options, values)


def predict_lines(
    layout: Layout, ask: Predict, data: Path, options: ReadOptions, values: Mapping[str, str] | None = None
) -> Iterator[list[object]]:
    """The header, then a line for each row or file. A bad row is refused before any line is given."""
    if not (facts := layout.interface.capability) and values:
        raise Refusal("--set is for the options of a capability, and this model has none.")
    given = read_typed(facts.fields, values or {}) if facts else {}
    layout = replace(layout, interface=layout.interface.in_batches(given))
    predict: Predict = (lambda rows: ask([row | given for row in rows])) if given else ask
    if facts and facts.files:
        lines = _about_files(layout, predict, Finder(facts.fields, options, given=list(given)), data)
    elif medium := layout.interface.takes:
        with opened_media(data, options) as read:
            names, files, problems = files_in(read, medium)
            for problem in problems:
                log.warning("warning: %s", problem.message)
            lines = list(layout.answered(predict, names, files))
    else:
        options = layout.reading(options)
        lines = list(layout.answered(predict, *layout.kept_and_inputs(read_cells(data, options), options)))
    yield layout.header
    yield from lines


def _about_files(layout: Layout, predict: Predict, finder: Finder, data: Path) -> list[list[object]]:
    if not data.exists():
        raise Refusal(f"{data} does not exist.")
    with tempfile.TemporaryDirectory() as scratch:
        lines = [layout.about(found, predict) for found in finder.rows_in(data, Path(scratch), MAX_BYTES)]
    faults = [line for line in lines if isinstance(line, str)]
    if len(faults) == len(lines):
        raise Refusal(faults[0])
    for fault in faults:
        log.warning("warning: Left out %s", fault)
    return [line for line in lines if isinstance(line, list)]

"""From a set of labelled items to the files of one format."""

from pathlib import Path

from noria_components.labels.exchange import LabelSet
from noria_components.labels.formats import format_named
from noria_components.labels.formats.export import Export
from noria_components.labels.formats.sidecar import SIDECAR, Sidecar


def write_set(found: LabelSet, format: str, folder: Path, *, target: str = "label") -> list[str]:
    """Returns a sentence for each thing that the format cannot hold of this set."""
    used = (mark.label for one in found.items for mark in one.answer or () if mark.label)
    labels = {name: found.labels.get(name) for name in (*found.labels, *used)}
    export = Export(format, found.items, labels, folder, target)
    folder.mkdir(parents=True, exist_ok=True)
    lost = format_named(format).write(export)
    sidecar = Sidecar(format=format, labels=labels, flat=export.flat, files=export.files)
    export.write_text(SIDECAR, sidecar.model_dump_json(exclude_defaults=True))
    return lost

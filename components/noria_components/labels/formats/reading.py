"""From an archive, a folder or a file to a set of labelled items."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from noria_components.labels.answers import Mark
from noria_components.labels.exchange import LabelSet, Media
from noria_components.labels.formats import format_named, format_names
from noria_components.labels.formats.joining import joined
from noria_components.labels.formats.listing import list_files
from noria_components.labels.formats.parts import with_groups, with_parts
from noria_components.labels.formats.upload import Upload
from noria_components.tables.schema import ReadOptions
from noria_components.tables.wording import listed, note, printable, quoted, warning
from noria_core.errors import Refusal

MOST_BYTES = 20_000_000_000
_NO_OPTIONS = ReadOptions()
# Any layout has folders, so they name classes only where no file holds labels.
_FALLBACK = "folders"
# Formats round corners to whole pixels.
_SAME_PLACE = 0.01


def read_set(
    source: Path,
    scratch: Path,
    *,
    format: str | None = None,
    options: ReadOptions = _NO_OPTIONS,
    most_bytes: int = MOST_BYTES,
    known: Sequence[Media] = (),
    target: str | None = None,
    group: str | None = None,
) -> LabelSet:
    """Archives are unpacked below `scratch`. Labels may refer to the `known` media as well as their own."""
    name = printable(source.absolute().name)
    if format:
        format_named(format)
    try:
        upload = Upload(list_files(source, name, scratch, most_bytes), options, known, target, group)
        problems = upload.take_problems()
        format = format or (upload.sidecar.format if upload.sidecar else None)
        found = _read_as(format, upload, name) if format else _read_any(upload, name)
        found = with_parts(upload, with_groups(upload, found))
    except OSError as cause:
        raise Refusal(f"{name} cannot be read: {cause.strerror or cause}.") from cause
    found = replace(found, problems=(*problems, *found.problems))
    if not found.items:
        why = " ".join(problem.message for problem in found.problems)
        raise Refusal(
            f"{name} holds no images, audio, video or labels that can be read. "
            + (why or f"Labels come in one of the formats {', '.join(format_names())}.")
        )
    return found


def _read_as(format: str, upload: Upload, name: str) -> LabelSet:
    found = format_named(format).read(upload)
    problems = (*found.problems, *upload.take_problems())
    if not (found.items or upload.sidecar or format_named(format).recognise(upload)):
        raise Refusal(f"{name} holds no labels in the format {format}. Name another with --format.")
    return joined(upload, replace(found, problems=problems))


def _read_any(upload: Upload, name: str) -> LabelSet:
    fitting = [one for one in format_names() if format_named(one).recognise(upload)]
    formats = [one for one in fitting if one != _FALLBACK] or fitting
    first, *others = [_read_as(one, upload, name) for one in formats] or [_unlabelled(upload)]
    if not all(_agree(first, other) for other in others):
        raise Refusal(
            f"{name} holds labels in the formats {' and '.join(formats)}, and they differ. "
            "Name the one to read with --format."
        )
    unread = upload.named(".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".xml")
    if unread and not upload.group and formats in ([], [_FALLBACK]):
        message = f"No labels were found in {listed(unread)}. In a table, name their column with --target."
        return replace(first, problems=(*first.problems, warning(message)))
    return first


def _unlabelled(upload: Upload) -> LabelSet:
    folder = quoted(upload.wrapper.rpartition("/")[2])
    hint = note(f"The files have no labels. If the folder {folder} names their class, pass --format folders.")
    is_one_folder = upload.wrapper and upload.media and not any("/" in name for name in upload.media)
    return joined(upload, LabelSet([], problems=(hint,) if is_one_folder else ()))


def _agree(one: LabelSet, other: LabelSet) -> bool:
    return len(one.items) == len(other.items) and all(
        (first.media, first.cells) == (second.media, second.cells)
        and _same_marks(first.answer or (), second.answer or ())
        for first, second in zip(one.items, other.items, strict=True)
    )


def _same_marks(first: Sequence[Mark], second: Sequence[Mark]) -> bool:
    return len(first) == len(second) and all(any(_same(one, other) for other in second) for one in first)


def _same(one: Mark, other: Mark) -> bool:
    return (
        (one.shape, one.label, one.text) == (other.shape, other.label, other.text)
        and len(one.points) == len(other.points)
        and math.dist(one.points, other.points) < _SAME_PLACE
    )

"""YOLO: a text file of boxes or polygons for each image, and a list of the classes."""

import math
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

import yaml

from noria_components.labels.answers import Answer, Mark, Shape
from noria_components.labels.exchange import LabelledItem, LabelSet, Media
from noria_components.labels.formats.export import Export
from noria_components.labels.formats.frames import Frame, reported
from noria_components.labels.formats.icdar import Icdar
from noria_components.labels.formats.upload import Upload, well_formed
from noria_components.tables.wording import counted, note, printable

_START = re.compile(rb"\W*\d+(\.0*)?([ \t]+-?\d*[.,]?\d+(e-?\d+)?){4}", re.IGNORECASE)
_CLASS_LISTS = ("classes.txt", "labels.txt", "_darknet.labels")
_FRACTIONS = Frame(1, 1)
# A box may overshoot the image, but numbers past this are pixels.
_MOST_FRACTION = 2


class Yolo:
    def recognise(self, upload: Upload) -> bool:
        names = [name for name in upload.named(".txt") if _starts_as_labels(upload, name)]
        # An empty file is a blank page in ICDAR too.
        return any(upload.head(name).strip() for name in names) or (
            bool(names) and not Icdar().recognise(upload)
        )

    def read(self, upload: Upload) -> LabelSet:
        settings = _settings(upload)
        names = _class_names(upload, settings)
        rows: list[tuple[Media, str, list[list[float]]]] = []
        for name in _label_files(upload):
            if media := upload.find(name[: -len(".txt")], name):
                rows.append((media, name, _rows(upload, name, names)))
        posed, items = "kpt_shape" in settings, []
        turned = not upload.sidecar and all(_is_turned_box(row) for *_, some in rows for row in some)
        for media, name, some in rows:
            with well_formed(name, "YOLO text"):
                marks = [_marks(row[:5] if posed else row, names, turned) for row in some]
            answer = tuple(mark for found in marks for mark in reported(upload, media, found))
            items.append(LabelledItem(answer, media=media))
        notes = [note("Of these pose labels, only the boxes are read.")] if posed else []
        if rows and not names:
            notes.append(
                note("The classes are named by number. Add a classes.txt or data.yaml to name them.")
            )
        if rows and not upload.sidecar and (bare := upload.media.keys() - {one.name for one, *_ in rows}):
            images = counted(len(bare), "image")
            notes.append(
                note(f"{images} with no label file left unlabelled. An empty file makes a negative.")
            )
        return LabelSet(items, dict.fromkeys(names.values()), tuple(notes))

    def write(self, export: Export) -> list[str]:
        export.require_media("image")
        items, lost = export.holding([Shape.BOX, Shape.POLYGON])
        numbers = {name: number for number, name in enumerate(export.labels)}
        for one in items:
            # Trainers take an image without a label file for a negative, so those are kept apart.
            name = export.place(one, flat_in="unlabelled" if one.answer is None else "images")
            if one.answer is not None:
                lines = (f"{numbers[str(mark.label)]} {_place(mark)}\n" for mark in one.answer)
                export.write_text(f"labels/{PurePosixPath(name).stem}.txt", "".join(lines))
        settings = {"train": "images", "val": "images", "names": dict(enumerate(export.labels))}
        export.write_text("data.yaml", yaml.safe_dump(settings, allow_unicode=True, sort_keys=False))
        export.write_text("classes.txt", "".join(f"{printable(name)}\n" for name in export.labels))
        return lost


def _starts_as_labels(upload: Upload, name: str) -> bool:
    """A line of numbers beside a sound is its transcript."""
    head, media = upload.head(name).replace(b"\0", b""), upload.look_up(name[: -len(".txt")], name)
    if media is None:
        return bool(_START.match(head))
    return media.type == "image" and bool(_START.match(head) or not head.strip())


def _label_files(upload: Upload) -> list[str]:
    names = [name for name in upload.named(".txt") if not _is_class_list(name)]
    return [
        name
        for name in names
        if upload.look_up(name[: -len(".txt")], name) or _starts_as_labels(upload, name)
    ]


def _is_class_list(name: str) -> bool:
    return PurePosixPath(name).name.lower() in _CLASS_LISTS or name.lower().endswith(".names")


def _settings(upload: Upload) -> Mapping[str, Any]:
    for name in upload.named(".yaml", ".yml"):
        with well_formed(name, "YAML"):
            try:
                # This loader keeps every value as text, so the classes `no` and `007` keep their names.
                found = yaml.load(upload.text(name), yaml.BaseLoader)
            except yaml.YAMLError as cause:
                raise ValueError(str(cause)) from cause
            if isinstance(found, dict) and "names" in found:
                return found | {"names": _numbered(found["names"])}
    return {}


def _numbered(names: Any) -> dict[int, str]:
    pairs = enumerate(names) if isinstance(names, list) else names.items()
    return {int(number): name.strip() for number, name in pairs}


def _class_names(upload: Upload, settings: Mapping[str, Any]) -> dict[int, str]:
    if settings:
        return dict(sorted(settings["names"].items()))
    lists = {tuple(upload.text(name).strip().splitlines()) for name in upload.files if _is_class_list(name)}
    with well_formed("The upload", "one YOLO set"):
        if len(lists) > 1:
            raise ValueError("it has several lists of classes, and they differ")
    return {number: name for number, name in _numbered(list(next(iter(lists), ()))).items() if name}


def _rows(upload: Upload, name: str, names: Mapping[int, str]) -> list[list[float]]:
    rows = []
    for number, line in enumerate(upload.text(name).splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            with well_formed(f"{name}, line {number}", "a YOLO label"):
                rows.append(_row(line, names))
    return rows


def _row(line: str, names: Mapping[int, str]) -> list[float]:
    row = [float(part) for part in line.split()]
    if len(row) < 5:
        raise ValueError("it needs a class and at least four numbers")
    if row[0] < 0 or row[0] != int(row[0]) or (names and int(row[0]) not in names):
        raise ValueError(f"the list of classes has no number {row[0]:g}")
    if max(row[1:]) > _MOST_FRACTION:
        raise ValueError("its numbers must be fractions of the image, not pixels")
    return row


def _is_turned_box(row: list[float]) -> bool:
    """Four corners whose diagonals halve each other."""
    if len(row) != 9:
        return False
    return all(math.isclose(row[at] + row[at + 4], row[at + 2] + row[at + 6], abs_tol=1e-3) for at in (1, 2))


def _marks(row: list[float], names: Mapping[int, str], turned: bool) -> Answer:
    label = names.get(int(row[0]), str(int(row[0])))
    # A number left over at the end is a model's confidence.
    places = row[1:] if len(row) % 2 else row[1:-1]
    if len(places) > 4:
        return _FRACTIONS.box(label, places) if turned else _FRACTIONS.polygon(label, places)
    x, y, width, height = places
    return _FRACTIONS.box(label, (x - width / 2, y - height / 2, x + width / 2, y + height / 2))


def _place(mark: Mark) -> str:
    numbers = mark.points
    if mark.shape is Shape.BOX:
        left, top, right, bottom = numbers
        numbers = ((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)
    return " ".join(f"{number:.7f}" for number in numbers)

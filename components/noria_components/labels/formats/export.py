"""What a format writes to: the set, the folder, and the record of where each file went."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from noria_components.labels.answers import Shape
from noria_components.labels.exchange import LabelledItem, Media
from noria_components.labels.formats.sidecar import Entry, identity_of, is_media_name
from noria_components.tables.wording import counted, quoted
from noria_core.errors import Refusal


@dataclass
class Export:
    format: str
    items: list[LabelledItem]
    labels: dict[str, str | None]  # Every label that is listed or used.
    folder: Path
    target: str
    flat: bool = False
    files: dict[str, Entry] = field(default_factory=dict)
    _taken: Counter[str] = field(default_factory=Counter)

    def require_media(self, *types: str) -> None:
        for one in self.items:
            if one.media is None or one.media.type not in types:
                raise Refusal(
                    f"The format {self.format} cannot hold {one.media.type if one.media else 'table rows'}. "
                    "Choose csv, jsonl or label-studio with --format."
                )

    def place(self, one: LabelledItem, flat_in: str | None = None) -> str:
        """Adds the item's file under its name or, with a stem of its own, directly in a folder."""
        media = media_of(one)
        if not is_media_name(media.name):
            raise Refusal(f"{quoted(media.name)} is not a relative path to a media file. Rename the file.")
        self.flat = flat_in is not None
        wanted = PurePosixPath(media.name)
        name = self._free(PurePosixPath(wanted.name) if self.flat else wanted)
        self.files[name] = Entry(name=media.name, **identity_of(one))
        path = self.folder / (flat_in or "") / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(media.path.resolve(), path)
        except OSError:
            shutil.copyfile(media.path, path)
        return name

    def _free(self, path: PurePosixPath) -> str:
        """Names that differ only in case are one file on Windows and macOS."""
        key = str(path.with_suffix("") if self.flat else path).casefold()
        self._taken[key] += 1
        count = self._taken[key]
        return str(path) if count == 1 else self._free(path.with_stem(f"{path.stem}-{count}"))

    def codes_of(self, one: LabelledItem) -> dict[str, str]:
        used = (mark.label for mark in one.answer or () if mark.label)
        return {name: code for name in used if (code := self.labels[name])}

    def write_text(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")

    def write_json(self, name: str, content: object) -> None:
        self.write_text(name, json.dumps(content, ensure_ascii=False))

    def holding(self, shapes: Collection[Shape], *extras: str) -> tuple[list[LabelledItem], list[str]]:
        """The items with only marks of these shapes, and what is lost. `extras` are the fields that fit."""
        items, lost = [], Counter[tuple[str, str]]()
        for one in self.items:
            kept = tuple(mark for mark in one.answer or () if mark.shape in shapes and mark.label)
            for mark in one.answer or ():
                if mark.shape not in shapes:
                    lost[f"{mark.shape} mark", ""] += 1
                elif not mark.label:
                    lost["mark", " without a label"] += 1
            for extra in sorted({"text", "control"} - {*extras}):
                lost[extra, " attached to marks"] += sum(bool(getattr(mark, extra)) for mark in kept)
            # An item that loses all its marks must not pass for a negative.
            items.append(replace(one, answer=kept or None) if one.answer else one)
        return items, [
            self.cannot_hold(counted(count, noun) + rest) for (noun, rest), count in (+lost).items()
        ]

    def cannot_hold(self, what: str) -> str:
        return f"The format {self.format} cannot hold {what}."


def media_of(one: LabelledItem) -> Media:
    if one.media is None:
        raise Refusal("This set mixes files and table rows. Export them separately.")
    return one.media

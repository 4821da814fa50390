"""ICDAR: a text file for each page, with the four corners and the text of a line in each row."""

import re
from pathlib import PurePosixPath

from noria_components.labels.answers import Answer, Mark, Shape
from noria_components.labels.exchange import LabelledItem, LabelSet, Media
from noria_components.labels.formats.export import Export, media_of
from noria_components.labels.formats.frames import frame_of, in_pixels, reported
from noria_components.labels.formats.upload import Upload, well_formed
from noria_components.tables.wording import counted

_ROW = re.compile(r"((?:[ \t]*-?[0-9]{1,9}(?:\.[0-9]+)?[ \t]*,){8})(.*)")
_UNREADABLE = ("", "###")


class Icdar:
    def recognise(self, upload: Upload) -> bool:
        return any(is_page(upload, name) and upload.look_up(_stem(name), name) for name in _files(upload))

    def read(self, upload: Upload) -> LabelSet:
        items = []
        for name in _files(upload):
            is_blank = not upload.head(name).strip() and upload.look_up(_stem(name), name)
            if (is_blank or is_page(upload, name)) and (media := upload.find(_stem(name), name)):
                items.append(LabelledItem(_answer(upload, name, media), media=media))
        return LabelSet(items)

    def write(self, export: Export) -> list[str]:
        export.require_media("image")
        lost = named = 0
        for one in export.items:
            stem = PurePosixPath(export.place(one, flat_in="images")).stem
            marks = [mark for mark in one.answer or () if _fits(mark)]
            lost += len(one.answer or ()) - len(marks)
            named += sum(bool(mark.label) for mark in marks)
            if marks or one.answer == ():
                export.write_text(f"gt/gt_{stem}.txt", "".join(_row(mark, media_of(one)) for mark in marks))
        losses = {
            f"{counted(lost, 'mark')} other than four corners with a line of text": lost,
            f"the label of {counted(named, 'mark')}": named,
        }
        return [export.cannot_hold(what) for what, count in losses.items() if count]


def is_page(upload: Upload, name: str) -> bool:
    """Any row will do in a file that is named after an image, so that a wrong first row gets named."""
    start = upload.head(name).decode("latin-1").replace("\0", "").lstrip("\xef\xbb\xbf\xff\xfe\r\n")
    rows = start.splitlines() if upload.look_up(_stem(name), name) else [start]
    return upload.has_media and any(map(_ROW.match, rows))


def _files(upload: Upload) -> list[str]:
    return upload.named(".txt", ".csv")


def _stem(name: str) -> str:
    path = PurePosixPath(name)
    return str(path.parent / path.stem.removeprefix("gt_"))


def _answer(upload: Upload, name: str, media: Media) -> Answer:
    marks: list[Mark] = []
    # Not splitlines, which also breaks at characters that a text may hold.
    for number, line in enumerate(re.split(r"\r\n?|\n", upload.text(name)), 1):
        if line.strip():
            with well_formed(f"{name}, line {number}", "an ICDAR label"):
                marks += _marks(upload, line, media)
    return tuple(marks)


def _marks(upload: Upload, line: str, media: Media) -> Answer:
    if not (row := _ROW.fullmatch(line)):
        raise ValueError("it needs eight numbers and a text, with commas between them")
    if (text := row[2].strip()) in _UNREADABLE:
        upload.report("mark", "left out, having no text", media.name)
        upload.thinned.add(media.name)
        return ()
    corners, frame = [float(part) for part in row[1].split(",")[:-1]], frame_of(media)
    is_upright = len(set(corners[::2])) <= 2 and len(set(corners[1::2])) <= 2
    found = frame.box(None, corners) if is_upright else frame.polygon(None, corners)
    return tuple(mark.model_copy(update={"text": text}) for mark in reported(upload, media, found))


def _fits(mark: Mark) -> bool:
    has_corners = mark.shape is Shape.BOX or (mark.shape is Shape.POLYGON and len(mark.points) == 8)
    text = (mark.text or "").strip()
    return has_corners and text not in _UNREADABLE and not {"\r", "\n"} & set(text)


def _row(mark: Mark, media: Media) -> str:
    corners = in_pixels(mark, frame_of(media))
    if mark.shape is Shape.BOX:
        left, top, right, bottom = corners
        corners = [left, top, right, top, right, bottom, left, bottom]
    return f"{','.join(map(str, corners))},{mark.text}\n"

"""What a lane tells the prediction log. It alone has the rows as the model got them, in any dialect."""

import re
from random import getrandbits
from time import time_ns
from typing import Any

import orjson

from noria_components.answer_fields import WHOLE
from noria_components.runtime import Manifest
from noria_components.runtime.values import file_in
from noria_components.tables.schema import CLUSTERING
from noria_core.gateway.log.records import Form
from noria_serving.dialects.protocol import Answers
from noria_serving.frames import ENTRY, frame

# The model has opened the file, so it is one of these. MP3 has no one beginning.
_BEGINNINGS = {
    "jpg": rb"\xff\xd8",
    "png": rb"\x89PNG",
    "webp": rb"RIFF....WEBP",
    "bmp": rb"BM",
    "tif": rb"II|MM",
    "gif": rb"GIF",
    "pdf": rb".{0,1024}?%PDF-",
    "wav": rb"RIF[FX]|RF64|BW64",
    "flac": rb"fLaC",
    "ogg": rb"OggS",
    "m4a": rb"....ftyp",
    "aac": rb"\xff[\xf0\xf1\xf8\xf9]",
    "mp3": rb"",
}
_VIDEO_BEGINNINGS = {"gif": rb"GIF", "avi": rb"RIFF", "mkv": rb"\x1aE\xdf\xa3", "mp4": rb""}


def form_of(manifest: Manifest, version: int) -> Form:
    return Form(
        version=version,
        columns=tuple(_logged(manifest)),
        files=bool(manifest.takes),
        field=None if manifest.kind == CLUSTERING or manifest.fields[0] == WHOLE else manifest.fields[0],
        classes=manifest.classes,
    )


def _logged(manifest: Manifest) -> list[str]:
    """The log holds either one file of a row, or its other cells."""
    names = [column.name for column in manifest.inputs]
    return names[:1] if manifest.takes else [name for name in names if name not in manifest.file_inputs]


def logged_id() -> str:
    """It begins with the time, in steps of 17 ms, by which the log finds it."""
    return (time_ns() >> 24 << 88 | getrandbits(88)).to_bytes(16).hex()


class Entries:
    def __init__(self, manifest: Manifest) -> None:
        self._columns = _logged(manifest)
        self._takes_files = bool(manifest.takes)
        self._beginnings = _VIDEO_BEGINNINGS if manifest.takes == "video" else _BEGINNINGS

    def answered(self, number: int, request_id: str, rows: list[Any], answers: Answers) -> bytes:
        """Only the model's inputs are kept: a caller's other columns are none of the owner's business."""
        columns, rest = self._columns, request_id.encode()
        if self._takes_files:
            files = [file for row in rows if isinstance(file := file_in(row[columns[0]]), bytes)]
            cells: list[Any] = [[[_suffix(file, self._beginnings), len(file)]] for file in files]
            rest += b"".join(files)
        else:
            cells = [[*map(row.get, columns)] for row in rows]
        try:
            line = orjson.dumps((cells, answers))
        except TypeError:
            # Such as lists nested too deeply, in a cell that the model did not read. It counts as dropped.
            line = b""
        return frame(ENTRY, 200, len(rows), number, line, rest)

    def refused(self, number: int, message: str) -> bytes:
        """Every dialect and every kind names a column in quotes, before it says what to send."""
        fault = message.partition(". Send ")[0]
        return frame(
            ENTRY, 422, 0, number, orjson.dumps([one for one in self._columns if f'"{one}"' in fault])
        )


def _suffix(file: bytes, beginnings: dict[str, bytes]) -> str:
    return next(suffix for suffix, start in beginnings.items() if re.match(start, file, re.DOTALL))

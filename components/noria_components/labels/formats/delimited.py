"""CSV and its relatives, among them lists of `file<TAB>text` without a header."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from noria_components.labels.exchange import LabelSet
from noria_components.labels.formats.columns import Sheet, holds_labels, is_file_heading, read_sheets
from noria_components.labels.formats.export import Export
from noria_components.labels.formats.icdar import is_page
from noria_components.labels.formats.rows import ITEM, OWN, as_text, rows_of
from noria_components.labels.formats.upload import Upload, well_formed
from noria_components.labels.media import media_type
from noria_components.spreadsheets import write_csv
from noria_components.tables import limits
from noria_components.tables.formats import format_for
from noria_components.tables.sources import Source
from noria_components.tables.wording import note, printable
from noria_core.errors import Refusal

# An apostrophe that keeps a formula from running, or one that a reader would take for such.
_GUARDED = re.compile(r"'+(\s*[=+\-@＝＋－＠]|[\t\r])")
_FIRST_CELL = re.compile(r'\s*"?([^\t|,;\r\n"]+)"?([\t|,;])')
_OWN_HEADER = re.compile(rf'[^\r\n]*?([,;\t])"?{ITEM}\b')
_MOST_CELL_CHARACTERS = 1 << 24


class Csv:
    def recognise(self, upload: Upload) -> bool:
        return any(holds_labels(upload, sheet) for sheet in sheets(upload))

    def read(self, upload: Upload) -> LabelSet:
        found = list(sheets(upload))
        notes = tuple(
            note(
                f"{printable(sheet.name)} has no header, and is read as file and {sheet.columns[1]}. Start "
                "it with the column names file and label for classes, or file and text for transcripts."
            )
            for sheet in found
            if _bare_separator(upload, sheet.name) and not upload.options.header
        )
        return replace(read_sheets(upload, found), problems=notes)

    def write(self, export: Export) -> list[str]:
        rows = list(rows_of(export))
        names = list(dict.fromkeys(name for row in rows for name in row if name not in (export.target, *OWN)))
        filled = {name for row in rows for name, value in row.items() if value is not None}
        names += [export.target, *(name for name in OWN if name in filled or name == ITEM)]
        lines = (names, *([as_text(row.get(name)) for name in names] for row in rows))
        with (export.folder / "labels.csv").open("w", encoding="utf-8", newline="") as file:
            write_csv(
                file, ([f"'{cell}" if _GUARDED.match(cell) else cell for cell in line] for line in lines)
            )
        return []


def sheets(upload: Upload) -> Iterator[Sheet]:
    for name in upload.named(".csv", ".tsv", ".xlsx", ".txt"):
        if is_page(upload, name):
            continue
        if separator := _bare_separator(upload, name):
            yield _bare(upload, name, separator)
        elif own := _OWN_HEADER.match(_start(upload, name)):
            yield _own(upload, name, own[1])
        elif len(upload.files) == 1 or not name.lower().endswith(".txt") or _has_header(upload, name):
            yield from _table(upload, name)


def _start(upload: Upload, name: str) -> str:
    with well_formed("--encoding", "a known encoding"):
        return upload.head(name).decode(upload.options.encoding or "utf-8", "replace").removeprefix("\ufeff")


def _has_header(upload: Upload, name: str) -> bool:
    first = _FIRST_CELL.match(_start(upload, name))
    return first is not None and is_file_heading(first[1])


def _bare_separator(upload: Upload, name: str) -> str | None:
    """A file has no header if it starts with a file's name."""
    first = _FIRST_CELL.match(_start(upload, name)) if upload.has_media else None
    if first is None or is_file_heading(first[1]):
        return None
    return first[2] if media_type(first[1].strip()) or upload.look_up(first[1], name) else None


def _bare(upload: Upload, name: str, separator: str) -> Sheet:
    """Lists of transcripts are split at tabs or bars and know no quoting, unless a spreadsheet saved them."""
    text, is_list = upload.text(name), separator in "\t|"
    is_literal = is_list and not _is_quoted(text, separator)
    columns = upload.options.header or ("file", "text" if is_list else "label")
    lines = _split(name, text, separator, is_literal)
    if not (is_list or upload.options.header) and any(any(cells[2:]) for _, cells in lines):
        raise _no_header(name)
    return Sheet(name, columns, [(line, dict(zip(columns, cells, strict=False))) for line, cells in lines])


def _is_quoted(text: str, separator: str) -> bool:
    """Whether every quote encloses a cell, and none of those cells swallows a row."""
    cell = rf'"(?:[^"\n]|""|\n(?![^\n"]*[{separator}]))*+"|[^"\r\n{separator}]*+'
    return bool(re.fullmatch(rf"(?:(?:{cell})(?:[\r\n{separator}]|\Z))*+", text))


def _own(upload: Upload, name: str, separator: str) -> Sheet:
    """Read exactly, since spans count every space of their text."""
    (_, names), *lines = [
        (line, [cell[1:] if _GUARDED.match(cell) else cell for cell in cells])
        for line, cells in _split(name, upload.text(name), separator)
    ]
    rows = [
        (line, {key: cell for key, cell in zip(names, cells, strict=False) if key}) for line, cells in lines
    ]
    return Sheet(name, list(filter(None, names)), rows)


def _split(name: str, text: str, separator: str, is_literal: bool = False) -> list[tuple[int, list[str]]]:
    quoting: Literal[0, 3] = csv.QUOTE_NONE if is_literal else csv.QUOTE_MINIMAL
    limits.require_shape(printable(name), text.count("\n"), 0)
    csv.field_size_limit(max(csv.field_size_limit(), _MOST_CELL_CHARACTERS))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, quoting=quoting, strict=True)
    try:
        return [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
    except csv.Error as cause:
        raise Refusal(
            f"{printable(name)}, line {reader.line_num} is not CSV ({cause}). Correct it."
        ) from cause


def _table(upload: Upload, name: str) -> Iterator[Sheet]:
    """Through the reader of tables, which copes with titles, separators and Excel."""
    if upload.content(name).strip():
        source = Source(upload.files[name], printable(name))
        cells = format_for(source.suffix).read(source, upload.options)
        columns = {key.strip(): one.to_pylist() for key, one in zip(cells.names, cells.columns, strict=True)}
        columns.pop("", None)
        if upload.has_media and any(map(media_type, columns)):
            raise _no_header(name)
        rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        yield Sheet(name, list(columns), list(zip(cells.lines.tolist(), rows, strict=False)))


def _no_header(name: str) -> Refusal:
    return Refusal(
        f"{printable(name)} has no header. Add a row that names its columns, such as file and label."
    )

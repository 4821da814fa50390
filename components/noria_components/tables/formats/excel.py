"""Excel workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from noria_components.tables import limits
from noria_components.tables.formats import Cells
from noria_components.tables.formats.grid import read_grid
from noria_components.tables.schema import ReadOptions
from noria_components.tables.sources import Source
from noria_components.tables.wording import listed, quoted
from noria_core.errors import Refusal

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>/]*>')


class Excel:
    suffixes: tuple[str, ...] = (".xlsx", ".xlsm", ".xls")

    def read(self, source: Source, options: ReadOptions) -> Cells:
        try:
            with source.open() as file:
                _require_small(source.name, file)
                file.seek(0)
                sheet = _choose_sheet(source.name, CalamineWorkbook.from_filelike(file), options.sheet)
        except (CalamineError, zipfile.BadZipFile, zlib.error) as cause:
            raise Refusal(
                f"{source.name} cannot be opened as an Excel workbook ({cause}). Save it again as .xlsx, "
                "without a password."
            ) from cause
        native: set[int] = set()
        (cells,) = read_grid(source.name, _rows(sheet, native), options, "row")
        names = frozenset(name for at, name in enumerate(cells.names) if at in native)
        # A number that a sheet holds as text was typed in some locale, and the file does not say which.
        return replace(cells, native=names, decimal=None)


def _require_small(name: str, file: IO[bytes]) -> None:
    """Calamine allocates a sheet's whole rectangle, so one stray cell far away could exhaust memory."""
    if not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        limits.require_size(name, sum(member.file_size for member in archive.infolist()))
        for member in archive.namelist():
            if "worksheets/" in member:
                with archive.open(member) as xml:
                    limits.require_shape(name, *_extent(xml))


def _extent(xml: IO[bytes]) -> tuple[int, int]:
    rows, letters, tail = 0, set(), b""
    while block := xml.read(1 << 22):
        if found := _FILLED_CELL.findall(tail + block):
            letters |= {column for column, _ in found}
            rows = max(rows, *map(int, {row for _, row in found}))
        tail = block[-200:]
    numbers = (sum((char - 64) * 26**at for at, char in enumerate(reversed(each))) for each in letters)
    return rows - 1, max(numbers, default=0)


def _choose_sheet(name: str, book: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
    if wanted is not None:
        if wanted not in book.sheet_names:
            raise Refusal(
                f"{name} has no sheet {quoted(wanted)}. Choose from {listed(book.sheet_names)} with --sheet."
            )
        return book.get_sheet_by_name(wanted)
    shown = (
        book.get_sheet_by_name(about.name)
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    )
    filled = [sheet for sheet in shown if sheet.height]
    tables = [sheet for sheet in filled if sheet.height > 1 and sheet.width > 1] or filled
    if not tables:
        raise Refusal(f"{name} is empty: it has no header and no rows.")
    if len(tables) > 1:
        names = listed([sheet.name for sheet in tables])
        raise Refusal(f"{name} has tables on several sheets: {names}. Choose one with --sheet.")
    return tables[0]


def _rows(sheet: CalamineSheet, native: set[int]) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows as text, and add to `native` each column that holds a real number with a fraction."""
    if not sheet.height:
        return
    for number, row in enumerate(sheet.iter_rows(), start=1):
        native.update(at for at, value in enumerate(row) if isinstance(value, float) and value % 1)
        yield number, [_text(value) for value in row]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e21:
        return str(int(value))
    return str(value).replace("\r\n", "\n")

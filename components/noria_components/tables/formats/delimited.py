"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, dropwhile, islice
from statistics import mode

import numpy as np

from noria_components.tables import limits
from noria_components.tables.formats import Cells
from noria_components.tables.formats.grid import read_grid
from noria_components.tables.formats.splitting import split_lines
from noria_components.tables.schema import ReadOptions
from noria_components.tables.sources import Source
from noria_components.tables.wording import flag, quoted
from noria_core.errors import Refusal

# In order of preference: a comma is the likeliest to turn up in every row by chance, as a decimal mark.
_SEPARATORS = ("\t", ";", "|", "\x01", ",")
_SAMPLE_LINES = 200
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)


class Delimited:
    suffixes: tuple[str, ...] = (".csv", ".tsv", ".psv", ".txt")

    def read(self, source: Source, options: ReadOptions) -> Cells:
        (cells,) = self.stretches(source, options, whole=True)
        return cells

    def stretches(self, source: Source, options: ReadOptions, whole: bool = False) -> Iterator[Cells]:
        encoding = options.encoding or "utf-8"
        try:
            with source.open() as file, io.TextIOWrapper(file, encoding) as text:
                yield from _read_text(source, text, options, whole)
        except UnicodeError as cause:
            raise Refusal(_not_text(source.name, encoding)) from cause
        except LookupError as cause:
            raise Refusal(
                f"--encoding {quoted(encoding)} is not a known encoding. "
                "Common ones are utf-8, gb18030, cp1252 and utf-16."
            ) from cause


def _not_text(name: str, encoding: str) -> str:
    return (
        f"{name} is not {encoding.upper()} text. Name its encoding with --encoding: for example gb18030 "
        "(Chinese Excel), cp1252 (Western Excel) or utf-16. Other tables must end in .xlsx, .parquet "
        "or .jsonl."
    )


def _require_few_rows(source: Source, columns: int) -> None:
    """Counting the filled lines that end outside quotes is far quicker than parsing them."""
    rows, open_quote = -_SAMPLE_LINES, False
    with source.open() as file:
        while block := file.read(1 << 20):
            data = np.frombuffer(block.replace(b"\r\n", b"\n"), np.uint8)
            inside = np.logical_xor.accumulate(data == ord('"')) ^ open_quote
            ends = data == ord("\n")
            rows += int(np.count_nonzero(ends[1:] & ~ends[:-1] & ~inside[1:]))
            open_quote = bool(inside[-1])
            limits.require_shape(source.name, rows, columns)


def _read_text(source: Source, text: Iterator[str], options: ReadOptions, whole: bool) -> Iterator[Cells]:
    name = source.name
    head = [next(text, "").removeprefix("\ufeff"), *islice(text, _SAMPLE_LINES)]
    if "\0" in head[0]:
        raise Refusal(_not_text(name, options.encoding or "utf-8"))
    if hint := _EXCEL_HINT.fullmatch(head[0]):
        head[0] = "\n"
    sep = hint[1] if hint else _separator(name, head, options.sep)
    if whole:
        _require_few_rows(source, mode(_widths(head, sep)))
    for cells in read_grid(name, split_lines(name, chain(head, text), sep), options, "line", whole):
        # Semicolons are what spreadsheets write where the comma is the decimal mark.
        yield replace(cells, decimal=None) if sep == ";" else cells


def _separator(name: str, head: list[str], given: str | None) -> str:
    found = max(_SEPARATORS, key=lambda sep: _regular_rows(head, sep))
    if given is None:
        return found if _regular_rows(head, found) else ","
    if len(given) != 1 or given in '"\r\n':
        raise Refusal(f"--sep takes one character, such as ; or | or the word tab, not {quoted(given)}.")
    if not _regular_rows(head, given) and _regular_rows(head, found) and found in head[0]:
        fix = flag("--sep", "tab" if found == "\t" else found)
        raise Refusal(f"{name} is not separated by {quoted(given)}. Try {fix}.")
    return given


def _widths(head: list[str], sep: str) -> list[int]:
    try:
        rows = csv.reader(head, delimiter=sep, skipinitialspace=True)
        return [len(row) for row in rows if "".join(row).strip()] or [1]
    except csv.Error:
        return [1]


def _regular_rows(head: list[str], sep: str) -> int:
    """How many rows this separator splits into the commonest width, or 0 if it leaves most rows whole."""
    widths = _widths(head, sep)
    under_title = list(dropwhile(lambda width: width == 1, widths))
    split = Counter(width for width in widths if width > 1)
    if 2 * split.total() <= len(under_title) or 4 * split.total() < len(widths):
        return 0
    return max(split.values())

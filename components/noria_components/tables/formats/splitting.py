"""Splitting lines into cells: Arrow for plain stretches, and the exact but slower `csv` for the rest."""

import csv
from collections.abc import Generator, Iterator
from itertools import chain, islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from noria_components.tables.formats.header import Row
from noria_core.errors import Refusal

STRETCH_LINES = 5_000

# The module's own limit of 128 KB would turn away a long document in a text column.
csv.field_size_limit(max(csv.field_size_limit(), 1 << 24))


def split_lines(name: str, lines: Iterator[str], sep: str) -> Iterator[tuple[int, Row | pa.Table]]:
    """Yield rows, and tables of consecutive rows, each with the number of its first line."""
    number = 1
    while stretch := list(islice(lines, STRETCH_LINES)):
        following = list(islice(lines, 1))
        # Titles and totals stand at the two ends, so those go row by row.
        if number > 1 and following and (table := _plain_table(stretch, sep)) is not None:
            yield number, table
            number += len(stretch)
            stretch = []
        number += yield from _rows(
            name, chain(stretch + following, lines), sep, number, len(stretch + following)
        )


def _plain_table(lines: list[str], sep: str) -> pa.Table | None:
    """None unless each line is one filled row, which both parsers would read alike."""
    text = "".join(lines)
    # Arrow skips neither spaces before a quote nor blank rows and rules, and it drops a leading BOM.
    if ' "' in text or "\ufeff" in text or not sep.isascii() or sep == " " or lines[-1].count('"') % 2:
        return None
    if not pc.all(pc.match_substring_regex(pa.array(lines), r"[\pL\pN]")).as_py():
        return None
    names = [str(at) for at in range(len(next(csv.reader(lines[:1], delimiter=sep))))]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=sep, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return table if len(table) == len(lines) else None


def _rows(
    name: str, lines: Iterator[str], sep: str, first: int, enough: int
) -> Generator[tuple[int, Row], None, int]:
    """Yield whole rows until `enough` lines are used, and return how many were.

    The parser is strict, because a lenient one lets a stray quote swallow the rows after it.
    """
    latest = ""
    reader = csv.reader((latest := line for line in lines), delimiter=sep, skipinitialspace=True, strict=True)
    while (used := reader.line_num) < enough:
        try:
            row = next(reader)
        except csv.Error as cause:
            if reader.line_num != used + 1 or "expected after" not in str(cause):
                raise Refusal(
                    f"{name}, line {first + used} cannot be read ({cause}). Look for a quote that is never "
                    'closed; a quote inside a quoted cell is written twice ("").'
                ) from cause
            # Text after a closing quote harms no other row, so take the line as a spreadsheet would.
            row = next(csv.reader([latest], delimiter=sep, skipinitialspace=True))
        yield first + used, row
    return used

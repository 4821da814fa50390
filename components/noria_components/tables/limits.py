"""How large a table may be. A table is read into memory whole, and these keep that to a few gigabytes."""

from noria_core.errors import TooLarge

MAX_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 60_000_000
STRETCH_ROWS = 20_000
_STRETCH_CELLS = 400_000


def stretch_rows(columns: int) -> int:
    """About how many rows are held at once of a table that is read in stretches."""
    return min(STRETCH_ROWS, _STRETCH_CELLS // max(columns, 1) + 1)


def require_size(name: str, size: int, most: int | None = None) -> None:
    """Refuse past `most`, or else MAX_BYTES. Compressed data counts at its unpacked size."""
    if size > (most := most or MAX_BYTES):
        raise TooLarge(
            f"{name} holds more than {most / 1e6:,g} MB of data, which is the limit. "
            "Use a sample of its rows."
        )


def require_shape(name: str, rows: int, columns: int) -> None:
    for count, limit, what, fix in (
        (columns, MAX_COLUMNS, "columns", "Remove the columns that a model will not need"),
        (rows, MAX_ROWS, "rows", "Use a sample of its rows"),
        (rows * columns, MAX_CELLS, "cells (rows times columns)", "Use fewer rows or columns"),
    ):
        if count > limit:
            raise TooLarge(f"{name} has more than {limit:,} {what}, which is the limit. {fix}.")

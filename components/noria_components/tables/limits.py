"""How large a table may be. A table is read into memory whole, and these keep that to a few gigabytes."""

from noria_core.errors import TooLarge

MAX_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000


def require_size(name: str, size: int) -> None:
    """Refuse past MAX_BYTES. Compressed data counts at its unpacked size."""
    if size > MAX_BYTES:
        raise TooLarge(
            f"{name} holds more than {MAX_BYTES / 1e6:,g} MB of data, which is the limit. "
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

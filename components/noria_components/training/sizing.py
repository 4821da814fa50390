"""How a search is cut to the size of its table."""

from noria_components.training.examples import FOLDS

RUNG_FACTOR = 4

# How many feature cells, summed over the folds, a second of budget pays for.
_CELLS_PER_S = 15_000
# Past this many cells, one trial at a time uses every thread well, and needs less memory than several.
LARGE_CELLS = 5_000_000
_MOST_WORKERS = 8
_SMALLEST_SAMPLE = 2000
_FINE_FROM_ROWS = 5000


def fold_count(budget_s: float, cells: int) -> int:
    return int(min(max(_CELLS_PER_S * budget_s / max(cells, 1), 1), FOLDS))


def sample_sizes(budget_s: float, rows: int, cells_per_row: int) -> tuple[int, ...]:
    """The rows that trials start on, the fewest first. None if the budget pays for a whole fold."""
    sizes: list[int] = []
    while rows * cells_per_row > 2 * _CELLS_PER_S * budget_s and rows // RUNG_FACTOR >= _SMALLEST_SAMPLE:
        rows //= RUNG_FACTOR
        sizes.insert(0, rows)
    return tuple(sizes)


def bin_count(rows: int, cells: int) -> int:
    """Finer bins let trees find exact values, such as a fee or a day. On a large table they take too long."""
    return 1023 if rows > _FINE_FROM_ROWS and cells <= LARGE_CELLS else 255


def worker_count(threads: int, cells: int) -> int:
    """How many trials run at once."""
    return 1 if cells > LARGE_CELLS else min(threads, _MOST_WORKERS)

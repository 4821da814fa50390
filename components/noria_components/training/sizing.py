"""How a search is cut to the size of its table."""

from noria_components.training.examples import FOLDS

# How many feature cells, summed over the folds, a second of budget pays for.
_CELLS_PER_S = 15_000
# Past this many cells, one trial at a time uses every thread well, and needs less memory than several.
_LARGE_CELLS = 5_000_000
_MOST_WORKERS = 8


def fold_count(budget_s: float, cells: int) -> int:
    return int(min(max(_CELLS_PER_S * budget_s / max(cells, 1), 1), FOLDS))


def worker_count(threads: int, cells: int) -> int:
    """How many trials run at once."""
    return 1 if cells > _LARGE_CELLS else min(threads, _MOST_WORKERS)

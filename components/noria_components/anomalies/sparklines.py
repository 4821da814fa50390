"""A row of a series among its neighbours, drawn in characters, since one value alone cannot be judged."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from noria_components.runtime.manifest import Matrix

_BEFORE, _AFTER = 32, 8
_BARS, _GAP = "▁▂▃▄▅▆▇█", "·"


def sparklines(
    frame: pd.DataFrame, time: str, series: str | None, rows: pd.Index
) -> Iterator[dict[str, str]]:
    """For each of these rows, by number column. A row without a time has none."""
    keys = pd.DataFrame({"series": frame[series].factorize()[0] if series else 0, "time": frame[time]})
    keys = keys.dropna().sort_values(["series", "time"], kind="stable")
    numbers = frame.loc[keys.index, [name for name in frame.select_dtypes("float") if name != series]]
    owners = keys["series"].to_numpy()
    for place in keys.index.get_indexer(rows).tolist():
        if place < 0:
            yield {}
            continue
        first, end = np.searchsorted(owners, [owners[place], owners[place] + 1]).tolist()
        start = max(first, place - _BEFORE)
        near = numbers.iloc[start : min(end, place + _AFTER + 1)]
        yield {
            name: _drawn(near[name].to_numpy(), place - start)
            for name in near.dropna(axis=1, how="all").columns
        }


def _drawn(values: Matrix, place: int) -> str:
    low, high = np.nanmin(values), np.nanmax(values)
    heights = (len(_BARS) - 1) * (values - low) / ((high - low) or 1)
    bars = [_BARS[round(height)] if np.isfinite(height) else _GAP for height in heights]
    bars[place] = f"[{bars[place]}]"
    return f"{''.join(bars)} {low:.6g} … {high:.6g}"

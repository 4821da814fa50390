"""What sets each cluster apart. Every figure stands for several rows, and none for a sensitive column."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.points.patches import LEAST_PATCH
from noria_components.runtime.points import HUGE
from noria_components.tables.schema import Column, ColumnType
from noria_components.training.unsupervised_records import ClusterProfile, Trait

_MOST_TRAITS = 5
# In standard deviations of the column, or of the share.
_NOTABLE = 0.3


def profiles(
    frame: pd.DataFrame, shown: Sequence[Column], labels: NDArray[np.str_], names: Sequence[str], rows: int
) -> tuple[ClusterProfile, ...]:
    """`frame` may be a sample of the `rows` training rows."""
    found: dict[str, list[tuple[float, Trait]]] = {name: [] for name in names}
    for column in shown:
        traits = _levels if column.type is ColumnType.CATEGORY else _means
        for name, strength, trait in traits(frame[column.name], labels):
            found[name] += [(strength, trait)] if strength >= _NOTABLE else []
    shares = {name: float((labels == name).mean()) for name in names}
    return tuple(
        ClusterProfile(
            label=name,
            rows=round(shares[name] * rows),
            share=shares[name],
            traits=tuple(trait for _, trait in sorted(found[name], key=lambda one: -one[0])[:_MOST_TRAITS]),
        )
        for name in names
    )


def importance(parts: Sequence[NDArray[np.float64]], labels: NDArray[np.str_]) -> list[float]:
    """Each input's share of the variance between the clusters, from its coordinates."""
    means = (pd.DataFrame(part).groupby(labels).transform("mean") for part in parts)
    between = np.array([one.var().sum() for one in means])
    return list((between / (between.sum() or 1)).tolist())


def _means(cells: pd.Series, labels: NDArray[np.str_]) -> Iterator[tuple[str, float, Trait]]:
    dated = cells.dtype.kind == "M"
    numbers = cells.astype("datetime64[s]").astype("int64").where(cells.notna()) if dated else cells
    numbers = numbers.where(numbers.abs() < HUGE)
    overall, spread = numbers.mean(), numbers.std()
    by_cluster = numbers.groupby(labels).agg(["mean", "count"])
    for name, mean, count in by_cluster.itertuples():
        if count >= LEAST_PATCH and spread > 0:
            inside, everywhere = (_date(one) if dated else _rounded(one, spread) for one in (mean, overall))
            trait = Trait(column=str(cells.name), inside=inside, overall=everywhere)
            yield name, abs(mean - overall) / spread, trait


def _levels(cells: pd.Series, labels: NDArray[np.str_]) -> Iterator[tuple[str, float, Trait]]:
    """For each cluster, the level that is most above its usual share."""
    overall = cells.value_counts() / len(cells)
    for name, members in cells.groupby(labels):
        counts = members.value_counts()
        inside = counts[counts >= 2 * LEAST_PATCH] / len(members)
        if len(inside):
            level = str((inside - overall[inside.index]).idxmax())
            here, usual = float(inside[level]), float(overall[level])
            trait = Trait(column=str(cells.name), level=level, inside=round(here, 2), overall=round(usual, 2))
            yield str(name), (here - usual) / max(np.sqrt(usual * (1 - usual)), 0.3), trait


def _rounded(number: float, spread: float) -> float:
    # Adding 0 turns -0 into 0.
    return round(float(number), 1 - int(np.floor(np.log10(spread)))) + 0.0


def _date(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s").astype("datetime64[D]"))

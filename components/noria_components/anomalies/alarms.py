"""A model's alarms on a table, in the order in which people should look at them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.anomalies.evaluation import scores_of, threshold_of
from noria_components.runtime import Model


def worst_first(model: Model, frame: pd.DataFrame) -> NDArray[np.intp]:
    """The places of the rows. In a series, every run of alarms has one turn before any has two."""
    threshold, head = threshold_of(model), model.manifest.head
    rows = pd.DataFrame({"score": scores_of(model, frame), "turn": 0})
    if head and head.time:
        series = frame[head.series].factorize()[0] if head.series else 0
        rows = rows.assign(series=series, time=frame[head.time].to_numpy())
        rows = rows.sort_values(["series", "time"], kind="stable")
        runs = (rows["score"] <= threshold).cumsum()
        rows["turn"] = rows.groupby(["series", runs])["score"].rank(method="first", ascending=False)
    alarms = rows[rows["score"] > threshold].sort_values(["turn", "score"], ascending=[True, False])
    return alarms.index.to_numpy(np.intp)

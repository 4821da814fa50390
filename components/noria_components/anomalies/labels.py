"""Which of a target's classes mean an anomaly."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.runtime.anomalies.predictor import ANOMALY, NORMAL
from noria_components.tables.wording import listed, quoted
from noria_core.errors import Refusal

_NORMAL_WORDS = {NORMAL, "0", "0.0", "false", "no", "ok", "正常", "否"}
_ANOMALY_WORDS = {ANOMALY, "1", "1.0", "true", "yes", "异常", "是"}


def anomaly_classes(target: pd.Series, positive: str | None) -> list[str]:
    classes = sorted(map(str, target.dropna().unique()))
    if positive is not None:
        if positive not in classes:
            there = f"It has {listed(classes)}" if classes else "It is empty"
            raise Refusal(
                f"{quoted(str(target.name))} has no class {quoted(positive)}. {there}. Correct --positive."
            )
        # The labelling of alarms may have added its own class beside the user's.
        return [name for name in classes if name in (positive, ANOMALY)]
    others = [name for name in classes if name.casefold() not in _NORMAL_WORDS]
    if len(others) < len(classes) or not classes:
        return others
    if named := [name for name in classes if name.casefold() in _ANOMALY_WORDS]:
        return named
    raise Refusal(
        f"It is not clear which class of {quoted(str(target.name))} means an anomaly: {listed(classes)}. "
        "Name it with --positive."
    )


def marks(
    frame: pd.DataFrame, target: str | None, positive: str | None
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The rows that are labelled as anomalies, and those that are labelled as normal."""
    if target is None:
        return np.zeros(len(frame), dtype=bool), np.zeros(len(frame), dtype=bool)
    known = frame[target].isin(anomaly_classes(frame[target], positive)).to_numpy()
    return known, frame[target].notna().to_numpy() & ~known


def classes_to_offer(frame: pd.DataFrame, target: str | None, positive: str | None) -> list[str]:
    """What people need beside the target's own classes to say either thing of an alarm."""
    known, cleared = marks(frame, target, positive)
    return [name for name, rows in ((ANOMALY, known), (NORMAL, cleared)) if not rows.any()]

"""How the time for one row is shared out, and whether the finished model keeps to the user's limit."""

import math
import time
from dataclasses import dataclass

import pandas as pd

from noria_components.algorithms.protocol import USUAL_MEMBER_US
from noria_components.runtime import Model
from noria_components.training.evaluation import rows_of
from noria_core.errors import Refusal

# Costs are estimates from a model's size, so some of a limit stays in reserve.
_USABLE = 0.85
_USUAL_ROW_US, _ANSWER_US = 250.0, 8.0
_LEAST_US = 16.0
# Boosting needs a tree for each class, so the usual time grows from this many classes on.
_USUAL_CLASSES = 8
_TIMED_ROWS, _TIMED_S = 200, 0.1


@dataclass(frozen=True)
class Allowance:
    members_us: float
    member_us: float  # For any one of them.


def allowance(latency_ms: float | None, features_us: float, classes: int) -> Allowance:
    """Without a limit, costly features do not squeeze the members out."""
    left_us = _USABLE * (1000 * latency_ms if latency_ms else _USUAL_ROW_US) - _ANSWER_US - features_us
    if latency_ms and left_us < _LEAST_US:
        least_ms = math.ceil((_ANSWER_US + features_us + _LEAST_US) / _USABLE / 10) / 100
        raise Refusal(
            f"No model can answer a row of these columns in {latency_ms:g} ms. Raise the latency to "
            f"{least_ms:g} ms or more, or drop some columns, long texts first."
        )
    if latency_ms:
        return Allowance(left_us, max(min(left_us, USUAL_MEMBER_US), left_us / 2))
    growth = max(1.0, classes / _USUAL_CLASSES)
    return Allowance(growth * max(left_us, 1.2 * USUAL_MEMBER_US), growth * USUAL_MEMBER_US)


def row_ms(model: Model, rows: list[dict[str, object]]) -> float:
    """The mean CPU time of a call with one row. Only this thread's: a trial may still be running."""
    # A guest and a provider other than the CPU's work elsewhere, so only the clock sees their time.
    elsewhere = model.manifest.environment or model.provider not in (None, "cpu")
    clock = time.perf_counter if elsewhere else time.thread_time
    started, done = clock(), 0
    for row in rows:
        model.predict([row])
        done += 1
        if clock() - started > _TIMED_S:
            break
    return 1000 * (clock() - started) / done


def latency_warnings(model: Model, test: pd.DataFrame, latency_ms: float | None) -> list[str]:
    if latency_ms is None or (taken := row_ms(model, rows_of(test.head(_TIMED_ROWS)))) <= latency_ms:
        return []
    return [
        f"One row took {taken:.2g} ms here, which is over the limit of {latency_ms:g} ms. "
        "A faster or less busy machine may still keep to it."
    ]

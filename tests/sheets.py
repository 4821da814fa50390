"""What the gate needs of every kind's sheet."""

import numpy as np
import pytest


def scores_on(sheet):
    """Its scores, once its results have been seen to give the same value, and a part of them another."""
    every = np.ones(len(sheet.rows), dtype=bool)
    assert sheet.value(every) == pytest.approx(sheet.scores.value)
    assert sheet.scores.value == 0 or sheet.value(sheet.rows > np.median(sheet.rows)) != sheet.value(every)
    return sheet.scores

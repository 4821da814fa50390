import numpy as np
import pandas as pd
import pytest

from noria_components.kinds.tables import REGRESSION
from noria_components.training.clock import Clock
from noria_components.training.examples import divide
from noria_components.training.footprint import footprint
from noria_components.training.table_plan import plan_table


@pytest.fixture
def numbers():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(300, 20))).add_prefix("x").assign(y=1.0)


def test_a_trial_needs_more_with_more_values_and_more_folds(task, numbers):
    def trial_mb(frame, budget_s):
        table, _, spec = task(frame, budget_s=budget_s)
        return footprint(table, spec).trial_mb

    assert trial_mb(numbers, 600) > trial_mb(numbers.round(), 600)
    assert trial_mb(numbers, 600) > trial_mb(numbers, 0.1)


def test_a_small_slot_runs_fewer_trials_at_once_on_more_threads(task, numbers, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    table, items, spec = task(numbers)
    examples, needs = divide(table.frame, items, spec, REGRESSION), footprint(table, spec)
    limits = (None, needs.memory_mb(4), needs.memory_mb(2), 1)
    plans = [plan_table(table, examples, spec, Clock(600, 0, tmp_path), limit) for limit in limits]
    assert [(plan.workers, plan.data.threads) for plan in plans] == [(4, 1), (4, 1), (2, 2), (1, 4)]

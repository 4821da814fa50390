import numpy as np
import pandas as pd
import pytest

from noria_components.forecasting import boosting, filters, lstm
from noria_components.kinds.forecasts import FORECASTING
from noria_components.tables.reading import read_table
from noria_components.tables.schema import Goal
from noria_components.training.options import Options
from tests.own_kinds import train_own

LEARNERS = (filters.Smoothing, filters.Theta, filters.Autoregression, boosting.Boosting, lstm.Lstm)


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """From a frame with the columns "time", "y" and perhaps "shop", by way of a CSV file."""

    def read(frame):
        file = tmp_path_factory.mktemp("series") / "series.csv"
        frame.to_csv(file, index=False)
        goal = Goal(kind="forecasting", target="y", time="time", series="shop" if "shop" in frame else None)
        table = read_table(file, goal=goal)
        split = np.where(FORECASTING.split(table, goal), "test", "train")
        return table, goal, pd.DataFrame({"item": frame.reset_index().index.astype(str), "split": split})

    return read


@pytest.fixture(scope="session")
def forecaster(read, tmp_path_factory):
    """Trains. A count of trials ends the search, so that the machine's load cannot matter."""

    def train(frame, algorithms=("exponential-smoothing",), trials=2, plots=False, around=None, **options):
        table, goal, items = read(frame)
        options, outputs = Options(algorithms=algorithms, **options), tmp_path_factory.mktemp("outputs")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("OMP_NUM_THREADS", "1")
            patch.setattr(lstm, "_MOST_EPOCHS", 30)
            for learner in LEARNERS:
                patch.setattr(learner, "most_trials", trials)
            return train_own(outputs, table, goal, items, options, plots=plots, around=around)

    return train


@pytest.fixture(scope="session")
def sales():
    """Makes daily sales with a weekly rhythm and 5% of noise, which an offer raises by half."""

    def make(shop, size, first="2023-01-02", last="2023-08-31"):
        days = pd.date_range(first, last)
        random = np.random.default_rng(size)
        offer = random.random(len(days)) < 0.15
        y = size * np.where(days.day_of_week > 4, 2, 1) * (1 + offer / 2) * random.normal(1, 0.05, len(days))
        offers = np.where(offer, "yes", "no")
        return pd.DataFrame({"time": days.strftime("%Y-%m-%d"), "shop": shop, "offer": offers, "y": y})

    return make


@pytest.fixture(scope="session")
def shops(sales):
    parts = [sales("007", 10), sales("big", 90_000), sales("late", 300, first="2023-05-01")]
    return pd.concat(parts).sample(frac=1, random_state=0)


@pytest.fixture(scope="session")
def trained(forecaster, shops):
    return forecaster(shops, algorithms=(), plots=True, horizon=7, known=("offer",))

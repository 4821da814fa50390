import pytest

from noria_components.tables.items import key_columns
from noria_components.tables.splits import split_table
from noria_components.training.options import Options
from tests.own_kinds import train_own
from tests.purchases import purchases
from tests.unsupervised import checked


def split(frame):
    table, goal, _ = checked(frame, "recommendation")
    return table, goal, split_table(table, goal, key_columns(table, goal))[1]


def train(folder, frame, algorithm="item-knn"):
    """So short a budget gives exactly one trial."""
    return train_own(folder, *split(frame), Options(algorithms=(algorithm,)), budget_s=0.01)


@pytest.fixture(scope="package")
def trained(tmp_path_factory):
    return train(tmp_path_factory.mktemp("shop"), purchases())

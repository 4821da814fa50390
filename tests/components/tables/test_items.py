import numpy as np
import pandas as pd
import pytest

from noria_components.tables.items import assign_items, key_columns
from noria_components.tables.schema import Goal

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "id": [f"c{number}" for number in range(2000)],
        "size": RANDOM.integers(0, 300, 2000) / 7,
        "plan": RANDOM.choice([1, 2, 3, 4], 2000),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(RANDOM.integers(0, 9, 2000), "D"),
        "y": RANDOM.choice(["yes", "no"], 2000),
    }
)
KEY = ("size", "plan", "day")


@pytest.fixture
def version(read):
    def version(frame, previous=None, **options):
        table = read(frame.to_csv(index=False), target="y", **options)
        return table, assign_items(table, "y", KEY, previous)

    return version


def test_the_key_leaves_out_the_target_ids_and_dropped_columns(version):
    assert key_columns(version(FRAME)[0], Goal(target="y", drop=("plan",))) == ("size", "day")


def test_about_fifteen_percent_are_test_rows(version):
    assert (version(FRAME)[1]["split"] == "test").mean() == pytest.approx(0.15, abs=0.025)


def test_the_hashes_never_change(read):
    table = read("n,c,d,e,y\n1.5,é,2024-01-31,,a\n", target="y")
    assert assign_items(table, "y", ["n", "c"]).iloc[0].tolist() == [
        "r78966d3cc2a49e9e",
        "g0b75a6a7d5ddf1d9",
        "train",
    ]


def test_items_ignore_order_labels_types_and_appended_rows(version):
    items = version(FRAME)[1]
    backwards = version(FRAME.iloc[::-1, ::-1].assign(y=None))[1]
    assert backwards.iloc[::-1].reset_index(drop=True).equals(items)
    assert version(FRAME.head(1500))[1].equals(items.head(1500))
    assert version(FRAME, types={"plan": "category"})[1].equals(items)


def test_items_ignore_the_file_format(version, read, tmp_path):
    frame = FRAME.head(200)
    frame.to_parquet(tmp_path / "data.parquet")
    frame.to_excel(tmp_path / "data.xlsx", index=False, float_format="%.15g")
    for name in ("data.parquet", "data.xlsx"):
        assert assign_items(read(None, name, target="y"), "y", KEY).equals(version(frame)[1])


def test_copies_get_their_own_ids_and_one_split(version):
    items = version(pd.concat([FRAME, FRAME, FRAME.assign(id=FRAME["id"] + "b", y="no")]))[1]
    assert items["item"].is_unique
    for column in ("group", "split"):
        assert items[column].tolist() == items[column].head(2000).tolist() * 3


def test_a_test_row_stays_one_when_a_key_column_goes_and_comes_back(version):
    first = version(FRAME)
    second = version(FRAME.drop(columns="day"), first)
    third = version(FRAME, second)
    was_test = first[1]["split"] == "test"
    expected = was_test.groupby([FRAME["size"], FRAME["plan"]]).transform("any")
    for _, items in (second, third):
        assert (items["split"] == "test").tolist() == expected.tolist()


def test_a_test_row_stays_one_when_na_is_added_later(version):
    frame = FRAME.assign(plan=FRAME["plan"].map({1: "basic", 2: "plus", 3: "pro", 4: "?"}))
    first = version(frame)
    second = version(frame, first, na=("?",))
    assert (second[1]["split"][first[1]["split"] == "test"] == "test").all()


def test_no_rows_give_no_items(version):
    assert version(FRAME.head(0))[1].to_dict("list") == {"item": [], "group": [], "split": []}

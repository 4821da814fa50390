import subprocess
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import pytest
from dvc.api import DVCFileSystem

from noria_components.tables.schema import Goal, ReadOptions
from noria_core.database.tables import Dataset
from noria_core.errors import Conflict, Refusal
from noria_pipelines.datasets.ingestion import ingest_table
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.runs.admission import admit_table
from tests.samples import PLAN, TARGET, customers, saved


def ingest(context, file, code="churn", target=TARGET, **options):
    admit = partial(admit_table, label=False)
    return ingest_table(
        context, Dataset(code=code, name=code), file, ReadOptions(**options), Goal(target=target), admit
    )


def number_of(context, file, code):
    return ingest(context, file, code).number


def test_the_same_bytes_make_no_second_version_and_dvc_keeps_each(context, tmp_path):
    small, large = saved(customers(100), tmp_path / "a.csv"), saved(customers(150), tmp_path / "b.csv")
    assert [ingest(context, file).number for file in (small, small, large, small)] == [1, 1, 2, 1]
    repository = context.folder / "datasets"
    tags = subprocess.check_output(["git", "tag"], cwd=repository, text=True)
    assert tags.split() == ["churn/v1", "churn/v2"]
    config = {"core": {"site_cache_dir": str(tmp_path / "site")}}
    stored = DVCFileSystem(str(repository), rev="churn/v1", config=config)
    assert stored.read_bytes("/churn/source/a.csv") == small.read_bytes()


def test_rows_keep_their_item_and_split_when_more_are_appended(context, tmp_path):
    first, second = (ingest(context, saved(customers(rows), tmp_path / "a.csv")) for rows in (200, 300))
    before, after = (load_content(context, version).items for version in (first, second))
    assert set(before["split"]) == {"train", "test"}
    assert after.head(200).equals(before)


def test_the_dataset_remembers_how_to_read_it_and_what_to_predict(context, tmp_path):
    frame = customers(120).assign(zip=[10115, 20095, 80331] * 40).replace({PLAN: {"basic": "none given"}})
    options = {"sep": ";", "encoding": "gb18030"}
    ingest(
        context,
        saved(frame[:100], tmp_path / "a.csv", **options),
        **options,
        na=["none given"],
        types={"zip": "category"},
    )
    table = load_content(
        context, ingest(context, saved(frame, tmp_path / "b.csv", **options), target=None)
    ).table
    assert set(table.frame["zip"]) == {"10115", "20095", "80331"}
    assert table.frame[PLAN].isna().sum() == (frame[PLAN] == "none given").sum()
    with pytest.raises(Conflict, match=f'has the target "{TARGET}"'):
        ingest(context, tmp_path / "b.csv", target="zip")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda frame: frame[:0], "no rows"),
        (lambda frame: frame.assign(**{TARGET: "same"}), "only one class"),
        (lambda frame: frame.assign(**{TARGET: ""}), "empty in every row"),
    ],
)
def test_a_refused_table_leaves_nothing_behind(context, tmp_path, spoil, cause):
    with pytest.raises(Refusal, match=cause):
        ingest(context, saved(spoil(customers()), tmp_path / "a.csv"))
    assert context.all(context.select(Dataset)) == []
    assert not (context.folder / "datasets").exists()


def test_ingests_at_once_all_land(context, tmp_path):
    files = [saved(customers(rows), tmp_path / f"{rows}.csv") for rows in (100, 110, 120)]
    with ProcessPoolExecutor(3, get_context("spawn")) as pool:
        numbers = list(pool.map(number_of, [context] * 3, files, ["churn", "churn", "other"]))
    assert (sorted(numbers[:2]), numbers[2]) == ([1, 2], 1)

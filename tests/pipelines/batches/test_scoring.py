"""A batch's steps and its job, without Airflow. Stretches are short, so that small files have several."""

import csv
import gzip
import io
import json
import os
import subprocess
import sys

import pandas as pd
import pytest

from noria_components.tables import limits
from noria_core.errors import NoriaError, Refusal
from noria_core.jobs.protocol import SHARD_VARIABLE
from noria_pipelines.batches import ledger, scoring, steps, watching
from noria_pipelines.batches.parts import Parts
from tests.furniture import add_dataset, add_version, zipped
from tests.pipelines.batches.conftest import HEADER, finished, prepared, printed, rows
from tests.serving.models import AGE, JOINED

pytestmark = pytest.mark.usefixtures("short_stretches")

ROWS = rows(220)
FRAME = pd.DataFrame(ROWS, columns=HEADER)


def as_csv(lines, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(lines)
    return text.getvalue()


def with_cells(column, text_at):
    return [[*row[:column], text_at(at), *row[column + 1 :]] for at, row in enumerate(ROWS)]


def as_parts(path):
    halves = {f"land=DE/part-{at}.csv.gz": [HEADER, *ROWS[at * 110 :][:110]] for at in (0, 1)}
    zipped(path, {name: gzip.compress(as_csv(lines).encode()) for name, lines in halves.items()})


def late_key(path):
    objects = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    path.write_text(
        "".join(json.dumps(one | ({"z": 1} if at > 200 else {})) + "\n" for at, one in enumerate(objects))
    )


SAVED = {
    "excel.csv": lambda path: path.write_text(
        "\ufeffCustomers\n\n"
        + as_csv([HEADER, *with_cells(1, lambda at: ROWS[at][1].replace(".", ","))], delimiter=";")
        + "Total;9;;\n\n"
    ),
    "a.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "a.parquet": lambda path: FRAME.astype({AGE: float, JOINED: "datetime64[us]"}).to_parquet(path),
    "a.jsonl": late_key,
    "parts.zip": as_parts,
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_what_predict_prints_for_the_clean_one(context, listing, inbox, name):
    (clean := inbox / "clean.csv").write_text(as_csv([HEADER, *ROWS]))
    SAVED[name](inbox / name)
    result = finished(context, prepared(context, file=name, keep=["id", JOINED]))
    assert result == printed(context, listing, clean, ["id", JOINED])
    assert [line.split(",")[0] for line in result.splitlines()[1:]] == [row[0] for row in ROWS]


@pytest.mark.parametrize(
    ("column", "usual", "telling", "meant"),
    [
        (3, "03/04/2024", "04/25/2024", "2024-03-04"),
        (1, "1.234", "2,5", "1234"),
        (1, "0,025", "2,5", "0.025"),
    ],
)
@pytest.mark.parametrize("where", [0, 219])
def test_one_far_cell_settles_a_notation_for_every_stretch(
    context, listing, inbox, column, usual, telling, meant, where
):
    (inbox / "a.csv").write_text(
        as_csv([HEADER, *with_cells(column, lambda at: telling if at == where else usual)])
    )
    (inbox / "b.csv").write_text(as_csv([HEADER, *with_cells(column, lambda at: meant)]))
    result = finished(context, prepared(context, file="a.csv"))
    assert result == printed(context, listing, inbox / "a.csv")
    assert result.splitlines()[2:-1] == printed(context, listing, inbox / "b.csv").splitlines()[2:-1]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (
            [HEADER, *with_cells(1, lambda at: "old" if at == 180 else "7")],
            'a.csv, line 182: "old" in column',
        ),
        ([HEADER, *with_cells(3, lambda at: f"2024-02-{31 if at == 180 else 21}")], 'line 182: "2024-02-31"'),
        ([HEADER, *with_cells(3, lambda at: "03/04/2024")], "line 2: .* --date-order"),
        ([HEADER, *ROWS, [*ROWS[0], "more"]], "line 222 has 5 cells"),
        ([row[:3] for row in (HEADER, *ROWS)], 'no column "joined"'),
    ],
)
def test_a_bad_row_refuses_the_batch_and_is_named(context, listing, inbox, lines, cause):
    (inbox / "a.csv").write_text(as_csv(lines))
    batch = prepared(context, file="a.csv")
    with pytest.raises(Refusal, match=cause):
        finished(context, batch)
    with pytest.raises(NoriaError, match="left only"):
        steps.collect(context, ledger.job_key(batch))


def test_a_file_past_the_limits_of_a_table_is_scored_and_one_without_rows_too(
    context, listing, inbox, monkeypatch
):
    monkeypatch.setattr(limits, "MAX_ROWS", 150)
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    for name, lines in (("long.csv", ROWS), ("none.csv", [])):
        (inbox / name).write_text(as_csv([HEADER, *lines]))
        assert len(finished(context, prepared(context, file=name)).splitlines()) == len(lines) + 1


@pytest.mark.parametrize("lost", [0, 2, -1])
def test_a_job_goes_on_after_its_last_unbroken_part(context, listing, inbox, lost):
    (inbox / "a.csv").write_text(as_csv([HEADER, *ROWS]))
    batch = prepared(context, file="a.csv", keep=["id"])
    scoring.score(shard := ledger.shard_of(context, batch))
    parts = Parts(shard.outputs).files
    parts[lost].unlink()
    untouched = [part.stat().st_ino for part in parts[:lost]]
    scoring.score(shard)
    assert [part.stat().st_ino for part in parts[:lost]] == untouched
    assert finished(context, batch) == printed(context, listing, inbox / "a.csv", ["id"])


def test_a_job_that_is_given_notice_ends_unfinished(context, listing, inbox):
    (inbox / "a.csv").write_text(as_csv([HEADER, *ROWS]))
    shard = ledger.shard_of(context, prepared(context, file="a.csv"))
    shard.files.notice.touch()
    variables = os.environ | {SHARD_VARIABLE: str(shard.files.root)}
    subprocess.run([sys.executable, "-m", "noria_pipelines.batches.job"], env=variables, check=True)
    assert shard.files.heard.exists()


def test_steps_run_twice_with_one_result_and_keep_the_version_that_they_began_with(
    context, listing, tmp_path
):
    (first := tmp_path / "a.csv").write_text(as_csv([HEADER, *ROWS[:120]]))
    (tmp_path / "b.csv").write_text(as_csv([HEADER, *ROWS[120:]]))
    add_dataset(context, first, "rows", target=None)
    params = {"model": "churn", "dataset": "rows", "keep": ["id", JOINED]}
    request = steps.prepare(context, "run", params)
    add_version(context, tmp_path / "b.csv", "rows")
    assert steps.prepare(context, "run", params) == request
    batch = ledger.batch_of(context, request.key)
    assert finished(context, batch) == printed(context, listing, first, ["id", JOINED])
    done = watching.describe_batch(context, batch.id)
    steps.prepare(context, "run", params)
    steps.collect(context, request.key)
    assert watching.describe_batch(context, batch.id) == done
    assert (done.state, done.dataset_version, done.scored) == ("succeeded", 1, 120)
    assert not ledger.shard_of(context, batch).inputs.exists()

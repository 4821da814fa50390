import socket

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from noria_components.preparation import steps
from noria_components.preparation.engine import locked_engine
from noria_components.preparation.expressions import Expressions
from noria_components.preparation.plan import Plan
from noria_components.preparation.running import Preparation
from noria_core.errors import Refusal

PEOPLE = {"id": ["007", "8", "007"], "plan": ["old", "b", "new"]}


@pytest.fixture
def prepare(tmp_path):
    """Each part is a dict of columns. The statistics carry over from one call to the next."""
    (folder := tmp_path / "it's [a] home=1").mkdir()
    frozen = {}

    def run(parts, *steps, discreet=False, **plan):
        files = {}
        for name, tables in {
            "rows": parts if isinstance(parts, list) else [parts],
            "people": [PEOPLE],
        }.items():
            files[name] = [folder / f"{name}-{at}.parquet" for at in range(len(tables))]
            for file, cells in zip(files[name], tables, strict=True):
                pq.write_table(
                    pa.table({key: pa.array(one, pa.string()) for key, one in cells.items()}), file
                )
        plan = Plan.checked({"source": "rows", "steps": list(steps)} | plan)
        frozen.update(Preparation(plan, files, frozen, discreet).run(folder / "out").statistics)
        return pq.ParquetFile(folder / "out").read().to_pydict()

    return run


def test_cells_stay_as_typed_in_their_order_and_parts_may_differ_in_columns(prepare):
    parts = [{'a "b"': ["007", " NA ", "?"]}, {"年龄": ["1.50"], 'a "b"': ["NULL"]}]
    assert prepare(parts, na=["?"]) == {
        'a "b"': ["007", "NA", None, None],
        "年龄": [None, None, None, "1.50"],
    }


def test_what_an_upload_takes_for_a_gap_among_numbers_and_dates_is_one(prepare):
    cells = ["n/a", "#DIV/0!", "NaN", "-"]
    rows = {"n": ["1", "inf", *cells], "at": ["2024-01-31", "0000-00-00", *cells], "land": ["NA"] * 6}
    made = prepare(rows, types={"n": "number", "at": "datetime"})
    assert (made["n"], made["at"][1:], made["land"]) == ([1, *[None] * 5], [None] * 5, rows["land"])


def test_a_type_must_name_a_column_of_a_source_or_of_a_step(prepare):
    steps = {"derive": {"x": "1"}}, {"join": {"source": "people", "by": ["id"], "prefix": "their "}}
    types = dict.fromkeys(("x", "plan", "their plan"), "category")
    assert prepare({"id": ["8"]}, *steps, types=types) == {"id": ["8"], "x": [1], "their plan": ["b"]}
    with pytest.raises(Refusal, match=r'no column "zip"\. Closest: "ZIP"'):
        prepare({"ZIP": ["8"]}, types={"zip": "category"})


def test_times_with_offsets_move_to_utc(prepare):
    rows = {"at": ["2024-01-31T01:30:00+02:00", "2024-01-31 01:30:00-05", "2024-01-31 09:00", "20240131"]}
    made = prepare(rows, {"derive": {"hour": 'hour("at")', "late": "hour > 12"}}, types={"at": "datetime"})
    assert (made["hour"], made["late"]) == ([23, 6, 9, 0], [True, False, False, False])


@pytest.mark.parametrize(
    ("how", "plans"),
    [
        ({}, ["b", "old", "new"]),
        ({"keep": "first"}, ["b", "old"]),
        ({"keep": "last", "unmatched": "keep"}, ["b", None, "new"]),
    ],
)
def test_a_join_matches_keys_as_they_were_typed(prepare, how, plans):
    join = {"source": "people", "by": ["who"], "to": ["id"], "prefix": "their "} | how
    assert prepare({"who": ["8", "7", "007"]}, {"join": join})["their plan"] == plans


def test_a_join_that_would_explode_is_refused_before_it_runs(prepare, monkeypatch):
    monkeypatch.setattr(steps, "MOST_JOINED_ROWS", 3)
    with pytest.raises(Refusal, match=r"Step 1 \(join\): This gives 4 rows"):
        prepare({"id": ["007", "007"]}, {"join": {"source": "people", "by": ["id"]}})


@pytest.mark.parametrize(
    ("how", "kept"),
    [
        ({}, [9, 10, 1, 2, 3]),
        ({"by": ["id"]}, [9, 2, 3, 3]),
        ({"by": ["id"], "keep": "last"}, [1, 2, 3, 3]),
        ({"by": ["id"], "keep": "last", "order": "n"}, [10, 2, 3, 3]),
    ],
)
def test_one_row_of_each_key_stays(prepare, how, kept):
    rows = {"id": ["a", "a", "a", "b", None, None], "n": ["9", "10", "1", "2", "3", "3"]}
    assert prepare(rows, {"deduplicate": how}, types={"n": "number"})["n"] == kept


@pytest.mark.parametrize(
    ("how", "filled"),
    [
        ({"using": "mean"}, 4),
        ({"using": "median"}, 2.5),
        ({"using": "mode"}, "1"),
        ({"value": "007"}, "007"),
        ({"using": "previous"}, "10"),
        ({"using": "previous", "by": ["of"]}, "4"),
    ],
)
def test_gaps_are_filled(prepare, how, filled):
    rows = {"n": ["1", "1", "4", "10", ""], "of": list("aaaba")}
    assert prepare(rows, {"fill": {"columns": ["n"]} | how})["n"][-1] == filled


def test_normalising(prepare):
    rows = {"a": ["-1", "3"], "b": ["-1", "3"], "same": ["5", "5"], "city": ["New  York", "ÅS"]}
    ways = {"z-score": ["a", "same"], "min-max": ["b"], "lower-case": ["city"]}
    made = prepare(rows, *({"normalise": {"columns": names, "using": way}} for way, names in ways.items()))
    assert made == {"a": [-1, 1], "b": [0, 1], "same": [0, 0], "city": ["new york", "ås"]}


def test_statistics_are_frozen_until_a_step_that_writes_their_column_changes(prepare):
    plan = (
        {"fill": {"columns": ["n"], "using": "mean"}},
        {"normalise": {"columns": ["n"], "using": "min-max"}},
    )
    first, more = {"n": ["0", None, "4"]}, {"n": ["40", None]}
    assert prepare(first, *plan)["n"] == [0, 0.5, 1]
    assert prepare([first, more], {"filter": "true"}, *plan)["n"] == [0, 0.5, 1, 10, 0.5]
    assert prepare([first, more], {"derive": {"n": "-n::INT"}}, *plan)["n"][::3] == [1, 0]


def test_steps_stop_when_no_row_is_left(prepare):
    assert prepare({"n": ["1"]}, {"filter": "n = '2'"}, {"fill": {"columns": ["n"], "using": "mean"}}) == {
        "n": []
    }


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"drop": ["prize"]}, r'Step 2 \(drop\): The table has no column "prize". Closest: "price"'),
        ({"derive": {"x": "prize"}}, r'Step 2 \(derive\), "x": .*"prize" not found'),
        ({"derive": {"x": "price * 2"}}, 'is text unless "types"'),
        ({"derive": {"Price": "1"}}, '"price", "Price" differ only in case'),
        ({"normalise": {"columns": ["price"]}}, r'\(normalise\): "free" in column "price" is not a number'),
        ({"fill": {"columns": ["plan"], "using": "mode"}}, '"plan" has no values yet'),
        ({"deduplicate": {"order": "price"}}, '"price" is text'),
        ({"join": {"source": "people", "by": ["id"]}}, 'Both sides have "plan"'),
        ({"fill": {"columns": ["price"]}}, 'step 2, fill: give either "using" or "value"'),
        ({"filter": "true", "drop": ["id"]}, "step 2: a step is exactly one of"),
    ],
)
def test_a_refusal_names_the_step_and_the_column(prepare, step, message):
    with pytest.raises(Refusal, match=message):
        prepare({"id": ["8"], "price": ["free"], "plan": [None]}, {"drop": []}, step)


@pytest.mark.parametrize("step", [{"derive": {"x": "card::INT"}}, {"normalise": {"columns": ["card"]}}])
def test_no_cell_is_quoted_where_some_are_sensitive(prepare, step):
    with pytest.raises(Refusal, match="Step 1") as refused:
        prepare({"card": ["secret-4111"]}, step, discreet=True)
    assert "4111" not in str(refused.value)


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with locked_engine(tmp_path_factory.mktemp("scratch"), (), 400, 1) as engine:
        yield engine


@pytest.mark.parametrize(
    "sql",
    [
        *("1; SELECT 2", "1, 2", "1) + (2", "1 FROM t", "1 UNION SELECT 2", "1 /*", "SELECT 1", "?", "*"),
        *("(SELECT content FROM read_text('a.txt'))", "a IN (FROM 'a.csv')", "COLUMNS('a')", "#1"),
        *("avg(a)", "geomean(a)", "lag(a) OVER ()", "random()", "now()", "current_date", "age(a)"),
        *("ago(INTERVAL 1 DAY)", "current_setting('temp_directory')", "json_serialize_plan('FROM a')"),
    ],
)
def test_sql_that_reaches_past_its_row_is_refused(engine, sql):
    with pytest.raises(Refusal):
        Expressions(engine).checked(sql)


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("CASE WHEN version LIKE ';%' THEN split_part(nullif(version, ''), ';', 2) END -- a note", "x"),
        ("dayname(day + INTERVAL 1 DAY) || (extract(year FROM day) - 1)", "Thursday2023"),
        ("year(age(day, TIMESTAMP '2000-01-01')) + date_diff('day', day, day)", 24),
        ("hour(day AT TIME ZONE 'UTC' AT TIME ZONE 'Asia/Shanghai')", 8),
        ("list_sum(list_transform([1, 2], lambda n: n * 2))", 6),
    ],
)
def test_everyday_sql_is_taken(engine, sql, value):
    row = "SELECT ';x' AS version, TIMESTAMP '2024-01-31' AS day"
    assert engine.execute(f"SELECT {Expressions(engine).checked(sql)} FROM ({row})").fetchall() == [(value,)]


def test_the_engine_reaches_no_server(engine):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        with pytest.raises(duckdb.PermissionException):
            engine.execute(f"FROM read_text('http://127.0.0.1:{server.getsockname()[1]}/a')").fetchall()
        with pytest.raises(BlockingIOError):
            server.accept()


def test_the_engine_reads_no_other_file_and_stays_locked(engine, tmp_path):
    (file := tmp_path / "other.txt").write_text("text")
    with pytest.raises(duckdb.PermissionException):
        engine.execute(f"FROM read_text('{file}')").fetchall()
    with pytest.raises(duckdb.InvalidInputException, match="locked"):
        engine.execute("SET autoload_known_extensions = true")

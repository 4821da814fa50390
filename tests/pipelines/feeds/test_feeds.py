import json
import secrets
from datetime import timedelta

import pytest
from typer.testing import CliRunner

from noria.cli.main import build
from noria_components.labels.answers import Mark, Shape
from noria_components.tables import limits
from noria_components.tables.schema import ReadOptions
from noria_core.errors import Conflict, Refusal
from noria_core.nodes.head import enrol_head
from noria_pipelines.batches.roster import read_roster
from noria_pipelines.datasets.ingestion import append_table
from noria_pipelines.datasets.labels import Label, add_labelled_version
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.removal import delete_dataset
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.feeds import control, job, ledger, steps, watching
from noria_pipelines.feeds.records import FeedDefinition, fields_in, text_of
from noria_pipelines.sources.catalogue import add_source, delete_source
from noria_pipelines.sources.pulling import push_records
from noria_pipelines.sources.records import NewSource, Push
from tests.people import person

STEPS = """
steps:
  - deduplicate: {by: [id], keep: last}
  - fill: {columns: [amount], using: mean}
  - normalise: {columns: [amount]}
"""


@pytest.fixture(autouse=True)
def _source(context):
    enrol_head(context.settings)
    add_source(context, NewSource(name="orders"))


def declare(context, **more):
    return control.set_feed(
        context, "orders", FeedDefinition.parse(fields_in(STEPS) | {"source": "orders"} | more)
    )


def push(context, *rows):
    rows = [dict(zip(("id", "amount", "late"), row, strict=True)) for row in rows]
    push_records(context, "orders", Push(key=secrets.token_hex(), rows=rows))


def run(context):
    """What the DAG does. Airflow may repeat a step."""
    place = context, ledger.get_feed(context, "orders").id, secrets.token_hex()
    if steps.pull(*place):
        if job.run(shard := ledger.shard_of(context, ledger.find_run(*place))):
            raise Refusal(shard.files.refusal.read_text())
        steps.store(*place)
        steps.store(*place)
    return watching.describe_feed(context, "orders").runs[0]


def latest(context):
    content = load_content(context, get_version(context, "orders"))
    return content.table.frame.join(content.items).set_index("id")


def test_versions_keep_the_ids_splits_and_labels_of_old_rows(context, tmp_path):
    declare(context, target="late")
    assert run(context).notes == ('The source "orders" has no records yet.',)
    push(context, *((f"{at:03}", at if at % 5 else None, ["yes", "no", None][at % 3]) for at in range(40)))
    assert run(context).version == 1
    assert (run(context).state, run(context).counts) == ("unchanged", ())
    push(context, ("039", 39, "yes"))
    assert (ran := run(context)).state == "unchanged"
    assert [count.rows for count in ran.counts] == [41, 40, 40, 40]

    first, base = latest(context), get_version(context, "orders")
    voted = {first["item"]["002"]: Label((Mark(shape=Shape.CLASS, label="no"),), "votes", 0.9)}
    add_labelled_version(context, base, load_content(context, base), voted, [Shape.CLASS], "round 1")
    (file := tmp_path / "more.csv").write_text("id,amount,late\n099,0.5,no\n")
    append_table(context, "orders", file, ReadOptions())
    push(
        context,
        ("040", 9000, "no"),
        ("001", 77, "no"),
        ("002", 2, "yes"),
        ("005", None, "yes"),
        ("003", 3, "no"),
    )
    assert run(context).version == 4
    now, same = latest(context), first.index.drop("001")
    assert now.loc[same, ["item", "split"]].equals(first.loc[same, ["item", "split"]])
    assert set(first["split"]) == {"train", "test"}
    assert sorted(now.index) == [*first.index, "040", "099"]
    assert now["amount"]["001"] > first["amount"].max()
    assert now.loc[["002", "003", "005", "099"], ["late", "origin"]].to_numpy().tolist() == [
        ["no", "votes"],
        ["no", "file"],
        ["yes", "file"],
        ["no", "file"],
    ]
    declare(context, steps=[{"derive": {"more": "1"}}])
    with pytest.raises(Refusal, match='1 row from elsewhere, in which "more"'):
        run(context)
    with pytest.raises(Conflict, match='has the target "late"'):
        declare(context, target="amount")


def test_rows_past_the_limit_of_a_table_are_refused_and_can_be_stored_as_a_file(context, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    for at in range(3):
        push(context, (at, at, "no"))
    declare(context)
    with pytest.raises(Refusal, match=r"more than 2 rows.*holds: files"):
        run(context)
    declare(context, holds="files")
    assert run(context).version == 1
    delete_dataset(context, "orders")
    assert run(context).version == 1
    with pytest.raises(Conflict, match="A feed reads"):
        delete_source(context, "orders")
    control.delete_feed(context, "orders")
    delete_source(context, "orders")
    assert not read_roster(context.folder, "feeds")
    assert watching.run_behind(context, get_version(context, "orders")).sources[0].parts == 3


def test_airflow_is_told_the_timetable_and_old_runs_go(context, monkeypatch):
    monkeypatch.setattr(watching, "SHOWN_RUNS", 1)
    declare(context, cron="0 6 * * *", timezone="Asia/Shanghai")
    (times,) = read_roster(context.folder, "feeds")
    assert (times.cron, times.timezone, times.since.utcoffset()) == (
        "0 6 * * *",
        "Asia/Shanghai",
        timedelta(),
    )
    declare(context)
    assert read_roster(context.folder, "feeds")[0].since is None
    numbers = [run(context).id for _ in range(3)]
    assert [one.id for one in context.all(ledger.runs_of(context, times.number))] == numbers[:0:-1]


def test_yaml_keeps_what_was_typed_and_comes_back_the_same():
    fields = fields_in("source: no\nsteps:\n- fill: {columns: [on], value: 007}\n- deduplicate: {}\ncpus: 2")
    definition = FeedDefinition.parse(fields)
    assert (definition.source, definition.steps[0].fill.value) == ("no", "007")
    assert text_of({"steps": [{"filter": "a"}, {"drop": ["b"]}]}) == "steps:\n- filter: a\n- drop: [b]\n"
    for text in (text_of(definition.given()), json.dumps(definition.model_dump(), indent="\t")):
        assert FeedDefinition.parse(fields_in(text)) == definition


@pytest.mark.parametrize(
    ("text", "message"),
    [("a: [", "in line 1"), ("a: &x 1\nb: *x", "alias"), ("- a", "has fields"), ("? [a]\n: b", "line")],
)
def test_a_definition_that_cannot_be_read_is_refused(text, message):
    with pytest.raises(Refusal, match=message):
        fields_in(text)


def test_the_form_makes_a_feed_and_its_page_masks_sensitive_statistics(portal, context):
    browser = portal.signed_in(person(context, "developer"))
    form = {"name": "orders", "source": "orders", "steps": f"sensitive: [amount]{STEPS}"}
    refused = browser.submit("/w/default/new-feed", **form | {"steps": "steps: [{filter: random() < 0.5}]"})
    assert (refused.status_code, "Step 1 (filter)" in refused.text) == (422, True)
    assert browser.submit("/w/default/new-feed", **form).headers["hx-redirect"] == "/w/default/feeds/orders"
    assert browser.submit("/w/default/new-feed", **form).status_code == 409
    push(context, ("a", 98765, "no"), ("b", None, "<b>"))
    run(context)
    for page in ("new-feed", "feeds", "feeds/orders"):
        assert "orders" in (text := browser.get(f"/w/default/{page}").text)
    assert ("z-score" in text, "98765" in text) == (True, False)
    assert "98765" not in portal.owner.get("/api/v1/workspaces/default/feeds/orders").text


def test_the_preview_needs_no_server(tmp_path):
    (file := tmp_path / "feed.yaml").write_text(f"source: orders{STEPS}")
    (data := tmp_path / "orders.csv").write_text("id;amount\n北;1,5\n008;\n009;4,5\n009;3,5\n", "gb18030")
    words = ["feeds", "preview", str(file), f"orders={data}", "--encoding", "gb18030"]
    shown = CliRunner().invoke(build(["feeds"]), words, catch_exceptions=False).stdout
    assert shown.splitlines()[2].split() == ["008", "0.0"]
    assert shown.endswith("Rows: read 4, deduplicate 3, fill 3, normalise 3\n")

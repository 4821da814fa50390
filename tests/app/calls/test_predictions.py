"""The prediction log, from a real gateway to the REST API, the client, the commands and the page."""

import html
import json

import pandas as pd
import pytest

import noria
from noria.cli import predictions as commands
from noria.cli.main import build
from noria.client.http import Api
from noria.client.log import Predictions
from noria_components.tables.masking import MASK
from noria_core.database.tables import Dataset, DatasetVersion, Training
from noria_core.gateway.log.records import Logging
from noria_pipelines.market import calling
from noria_pipelines.predictions.reading import flush_log, logged
from noria_pipelines.predictions.switch import set_logging
from tests.app.calls.offered import keyed
from tests.app.calls.test_trying import Consumer
from tests.file_models import KINDS, RED, add_file_model, rows_for
from tests.kinds import NAMES, add_kind, new_rows
from tests.listings import add_listing
from tests.logged import log_calls
from tests.people import new_workspace, person
from tests.serving.models import AGE, PLAN, ROW


@pytest.fixture
def log(portal, context):
    """The client's part, on the portal in this process."""
    http = portal.calling(person(context, "workspace-admin").token)
    http.base_url = "http://testserver/api/v1"
    return Predictions(Api(http, "workspaces", context.workspace), False)


@pytest.fixture
def cli(log, monkeypatch, capsys):
    monkeypatch.setattr(commands, "connect", lambda: type("Client", (), {"predictions": log}))
    command = build(["predictions"])

    def run(*words):
        command(["predictions", *map(str, words)], standalone_mode=False)
        return capsys.readouterr().out

    return run


def model_for(portal, context, code="churn"):
    listing = f"/api/v1/workspaces/{context.workspace}/listings/{code}"
    api = portal.calling(person(context, "consumer").token)
    return noria.Model(
        api.get(listing).json()["endpoint"], api.post(f"{listing}/keys", json={}).json()["api_key"]
    )


def test_a_key_gives_truth_only_for_its_own_calls_and_only_if_the_owner_takes_it(portal, context, log):
    add_listing(context, visibility="public")
    log.set("churn", sample=1)
    mine, colleague = model_for(portal, context), model_for(portal, context)
    outsider = model_for(portal, new_workspace(context.settings), f"{context.workspace}.churn")
    assert outsider.describe()["logged"] == {"sample": 1, "days": 30}
    truths = mine.predict(pd.DataFrame([ROW] * 3), ids=True).assign(truth=["007", None, "NA"])
    assert colleague.send_truth(truths) == {
        "stored": 0,
        "unknown": [truths["request_id"][0]],
        "overruled": [],
    }
    assert mine.send_truth(truths)["stored"] == 2
    theirs = [answer | {"truth": "1.0"} for answer in outsider.predict(ROW, ids=True)]
    with pytest.raises(noria.Refusal, match="takes no truth from this key"):
        outsider.send_truth(theirs)
    log.set("churn", truth_from="everyone")
    assert outsider.send_truth(theirs)["stored"] == 1
    rows = log.list("churn")
    assert [row["truth"] for row in rows] == ["1.0", "NA", None, "007"]
    assert log.withdraw_truth("churn", rows[0]["truth_by"]) == {"withdrawn": 1}
    assert [row["truth"] for row in log.list("churn", with_truth=True)] == ["NA", "007"]
    log.set("churn", truth_from="nobody")
    with pytest.raises(noria.Refusal, match="takes no truth from this key"):
        mine.send_truth(truths)


def test_a_call_through_the_portal_is_logged_and_a_try_or_a_verification_is_not(portal, context):
    listing = add_listing(context)
    set_logging(context, "churn", Logging())
    consumer = Consumer(portal, context)
    assert (calling.verify(context, "churn").passed, consumer.tries().status_code) == (True, 200)
    asked = consumer.predict().json()["request_id"]
    flush_log(context.settings)
    assert [row.request_id for row in logged(context, listing.scene_id)] == [asked]


def test_the_commands_switch_the_log_and_send_a_table_of_truths(context, cli, tmp_path):
    add_listing(context)
    settings = json.loads(cli("on", "churn", "--days", 7, "--json"))["logging"]
    assert settings == {"sample": 1, "days": 7, "megabytes": 1024, "truth_from": "workspace"}
    asked = noria.Model(*keyed(context)).predict([ROW] * 3, ids=True)[0]["request_id"]
    file = tmp_path / "truths.csv"
    file.write_text(
        f"note;request_id;row;truth\na;{asked};0;007\nb;{asked};1;\nc;{asked};2;lost\nd;gone;0;NA\n"
    )
    with pytest.raises(noria.Refusal, match="'lost' of call"):
        cli("truth", "churn", file)
    assert cli("truth", "churn", file, "--new-classes") == "Truths stored: 2. Calls not in the log: 1.\n"
    assert [row["truth"] for row in json.loads(cli("list", "churn", asked, "--json"))] == [
        "007",
        None,
        "lost",
    ]
    assert "lost" in cli("list", "churn", "--with-truth")
    file.write_text(f"request,truth\n{asked},NA\n")
    with pytest.raises(noria.Refusal, match=r'no column "request_id"\. Closest: "request"'):
        cli("truth", "churn", file)
    assert json.loads(cli("off", "churn", "--json"))["logging"] == settings | {"sample": 0}
    cli("clear", "churn", "--yes")
    assert json.loads(cli("status", "churn", "--json"))["rows"] == 0


def test_the_page_switches_the_log_and_shows_text_as_text_and_no_sensitive_cell(portal, context, log):
    scene_id = add_listing(context).scene_id
    browser, url = (
        portal.signed_in(person(context, "developer")),
        f"/w/{context.workspace}/scenes/churn/predictions",
    )
    assert "No calls are logged" in browser.get(url).text
    assert browser.submit(url, sample=2).status_code == 422
    browser.submit(url, sample=0.5, days=3)
    assert log.status("churn")["logging"] == Logging(sample=0.5, days=3).model_dump()
    log_calls(context, scene_id, [{AGE: 31337, PLAN: "<script>x</script>"}], ["said-so"], ["was-so"])
    page = browser.get(url).text
    assert [text in page for text in ("31337", "&lt;script&gt;x", "<script>x", "was-so")] == [
        True,
        True,
        False,
        True,
    ]
    made = {"created_by": context.actor}
    empty = {"read_options": {}, "goal": {}, "columns": [], "key_columns": []}
    dataset = context.add(Dataset(code="d", name="d", sensitive=[AGE, "y"], **empty, **made))
    stored = {"digest": "", "revision": "", "source": "", "rows": 1, "labelled": 1}
    version = context.add(DatasetVersion(dataset_id=dataset.id, number=1, **stored, **made))
    trained = {"dag_run_id": "r", "request": {}, "goal": {"target": "y"}}
    context.add(Training(scene_id=scene_id, ingested_id=version.id, **trained, **made))
    page = html.unescape(browser.get(url).text)
    assert [text in page for text in ("31337", "said-so", "was-so", MASK)] == [False, False, False, True]
    assert log.list("churn")[0]["inputs"][AGE] == MASK


_TRUTHS = {
    "regression": 2.5,
    "forecasts": 2.5,
    "alarms": "anomaly",
    "outliers": "normal",
    "objects": [{"label": RED, "xyxy": [0, 0, 5, 5]}],
    "lines": "=红",
    "pages": "=红\n=蓝",
    "pitches": "low",
}


@pytest.mark.parametrize("name", [*NAMES, *KINDS])
def test_every_kind_is_logged_and_takes_its_own_sort_of_truth(portal, context, log, name):
    (add_kind if name in NAMES else add_file_model)(context, name)
    log.set(name, sample=1)
    rows = json.loads(new_rows(name).to_json(orient="records")) if name in NAMES else rows_for(name)
    model = noria.Model(*keyed(context, name))
    last = model.predict(rows, ids=True)[-1]
    if name in ("clusters", "lists"):
        with pytest.raises(noria.Refusal, match="no true answer"):
            model.send_truth([last | {"truth": "1"}])
    else:
        model.send_truth([last | {"truth": _TRUTHS[name]}])
    (row,) = log.list(name, limit=1)
    assert (row["answer"] | {"request_id": row["request_id"], "row": row["row"]}) == last
    assert row["truth"] == _TRUTHS.get(name)
    browser = portal.signed_in(person(context, "developer"))
    assert row["request_id"] in browser.get(f"/w/{context.workspace}/scenes/{name}/predictions").text
    file = browser.get(
        f"/api/v1/workspaces/{context.workspace}/scenes/{name}/predictions/{row['cursor']}/file"
    )
    sort = "application/problem+json" if name in NAMES else "audio/wav" if name == "pitches" else "image/png"
    assert file.headers["content-type"] == sort

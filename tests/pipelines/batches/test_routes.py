"""Batches through the API and the pages, while Airflow does not run."""

import pandas as pd
import pytest

from noria_core.database.tables import Batch
from noria_core.errors import Refusal
from noria_pipelines.batches import control, ledger, steps
from noria_pipelines.batches.records import BatchRequest
from noria_pipelines.batches.roster import read_roster
from tests.furniture import add_dataset
from tests.listings import add_listing
from tests.people import new_workspace, person
from tests.pipelines.batches.conftest import HEADER, finished, prepared, rows
from tests.samples import saved
from tests.serving.models import AGE

API = "/api/v1/workspaces/default"


@pytest.fixture
def file(listing, inbox):
    frame = pd.DataFrame(rows(30), columns=HEADER).assign(remark="=1+1 <b>")
    return saved(frame, inbox / "a.csv")


def test_what_cannot_work_is_refused_before_a_batch_is_made(portal, context, file):
    add_dataset(context, file, "rows", target=None, sensitive=[AGE])
    add_listing(other := new_workspace(context.settings), "theirs", visibility="public")
    for body, status, cause in (
        ({}, 422, "exactly one"),
        ({"file": "../secrets.json"}, 404, "in the inbox"),
        ({"file": "a.csv", "version": 9}, 404, '"live", "latest", "1"'),
        ({"file": "a.csv", "model": f"{other.workspace}.theirs"}, 403, "another workspace"),
        ({"file": "a.csv", "cpus": 999}, 422, "can never start"),
        ({"dataset": "rows", "keep": [AGE]}, 403, "is sensitive"),
        ({"dataset": "rows", "keep": ["ID"]}, 422, 'Closest: "id"'),
        ({"dataset": "rows", "sep": ";"}, 422, "read already"),
    ):
        answer = portal.owner.post(f"{API}/batches", json={"model": "churn"} | body)
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text
    assert portal.owner.get(f"{API}/batches").json()["total"] == 0


def test_an_alias_is_looked_up_when_the_batch_is_made(context, file):
    add_listing(
        context, "spend", versions=(1, 2, 3), kind="table-regression", traffic={"aliases": {"old": 1}}
    )
    for version, number in (("old", 1), ("2", 2), ("live", 3)):
        answers = finished(context, prepared(context, model="spend", version=version, file="a.csv"))
        assert round(float(answers.splitlines()[1]), -2) == 100 * number


def test_a_result_is_shown_and_saved_as_text(portal, context, file):
    result = finished(context, batch := prepared(context, file="a.csv", keep=["remark"]))
    url = f"{API}/batches/{batch.id}/result"
    assert portal.owner.get(url).text == result
    assert portal.owner.get(url, params={"spreadsheet": True}).text.splitlines()[1].startswith("'=1+1 <b>,")
    browser = portal.signed_in(person(context, "developer"))
    assert "=1+1 &lt;b&gt;" in browser.get(f"/w/default/batches/{batch.id}").text
    assert browser.submit("/w/default/new-timetable", model="churn", file="a.csv", cron="@daily").is_success
    for page in ("batches", "services/churn/batches"):
        assert "@daily" in browser.get(f"/w/default/{page}").text
    assert "a.csv" in browser.get("/w/default/new-batch?source=file&timetable=true").text
    assert browser.submit(f"/w/default/batches/{batch.id}/delete").status_code == 403
    assert portal.owner.delete(f"{API}/batches/{batch.id}").is_success
    assert not ledger.results_folder(context, batch).exists()


def test_a_cancelled_batch_has_no_result_and_its_run_goes_no_further(portal, context, file):
    batch = control.add(context, "run", BatchRequest(model="churn", file="a.csv"))
    url = f"{API}/batches/{batch.id}"
    assert portal.owner.post(f"{url}/cancel").json()["state"] == "cancelled"
    assert (
        portal.owner.post(f"{url}/cancel").status_code == portal.owner.get(f"{url}/result").status_code == 409
    )
    with pytest.raises(Refusal, match="was cancelled"):
        steps.prepare(context, "run", {})


def test_results_outlive_their_dataset_and_go_with_their_scene(portal, context, file):
    add_dataset(context, file, "rows", target=None)
    finished(context, batch := prepared(context, dataset="rows", keep=["remark"]))
    portal.owner.post(f"{API}/timetables", json={"model": "churn", "dataset": "rows", "cron": "@daily"})
    result = f"{API}/batches/{batch.id}/result"
    portal.owner.patch(f"{API}/datasets/rows", json={"sensitive": ["remark"]})
    assert portal.calling(person(context, "developer").token).get(result).status_code == 403
    assert portal.owner.delete(f"{API}/datasets/rows").is_success
    assert portal.owner.get(result).is_success
    assert len(read_roster(context.folder)) == 1
    assert portal.owner.delete(f"{API}/scenes/churn").is_success
    assert (context.all(context.select(Batch)), list(read_roster(context.folder))) == ([], [])
    assert not ledger.results_folder(context, batch).exists()

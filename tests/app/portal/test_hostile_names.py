"""Users' text stays text in pages, queries, paths and spreadsheets."""

import csv
import io
from urllib.parse import quote

import pytest

from noria_core.database.base import now
from noria_core.states import HandoutState
from noria_pipelines.labelling.lookup import RULE, Work
from noria_pipelines.runs.control import create_training
from noria_pipelines.runs.records import RunRequest
from tests.furniture import add_assignment, add_dataset, add_version, labelling_pages_of, pages_of
from tests.people import new_workspace, person
from tests.samples import PLAN, TARGET, customers, saved

NAMES = [
    "../../../<script>alert(1)</script>",
    "%_' OR 1=1 -- \" onload='x' {{ 7*7 }} %(a)s",
    "=cmd|'/c calc'!A1",
]


def answered(context, assignment, people, **more):
    work = Work.of(context, assignment.id)
    given = {"item_id": work.items()[0].id, "answered_at": now(), "seconds": 1800} | more
    with context.writing() as session:
        work.hand_out(session, work.new_round(session, None), [given | {"person": one} for one in people])


@pytest.mark.parametrize("name", NAMES)
def test_a_name_stays_text(portal, tmp_path, name):
    context = new_workspace(portal.settings, name)
    api, admin = f"/api/v1/workspaces/{context.workspace}", person(context, "workspace-admin", name=name)
    for scene in ({"name": name, "description": name, "code": "churn"}, {"name": "plain"}):
        portal.owner.post(f"{api}/scenes", json=scene | {"kind": "table-classification"}).raise_for_status()
    frame = customers(60).replace({PLAN: {"basic": name}, TARGET: {"007": name}}).rename(columns={PLAN: name})
    code = add_dataset(context, saved(frame[:40], tmp_path / "a.csv"), name, description=name).code
    add_version(context, saved(frame[40:].replace({name: {name: f"{name}!"}}), tmp_path / "b.csv"), code)
    training = create_training(context, RunRequest(dataset=code, name="churn"), start=False)
    assignment = add_assignment(context, code, name, name=name, instructions=name, labels=[f"{name}?"])
    answered(context, assignment, [admin.username], state=HandoutState.FLAGGED, comment=name)
    assert name in assignment.labels.values()

    browser = portal.signed_in(admin)
    for url in (*pages_of(context.workspace, training.id), *labelling_pages_of(context, assignment)):
        url = url.replace("datasets/churn", f"datasets/{code}")
        page = browser.get(f"{url}{'&' if '?' in url else '?'}q={quote(name)}").raise_for_status().text
        page += browser.get(url).text if "project" in url else ""
        assert [
            sign for sign in ("<script>alert", " onload='", " 49 %", "'/c calc'", "' OR 1") if sign in page
        ] == []
    assert [
        one["name"] for one in portal.owner.get(f"{api}/scenes", params={"q": name[:2]}).json()["items"]
    ] == [name]
    assert code.replace("-", "").replace("_", "").isalnum()
    written = portal.settings.paths.root.parent.rglob(code)
    assert {path.parent.name for path in written} == {"dataset-notes", "tags"}

    header, *rows = csv.reader(
        io.StringIO(portal.owner.get(f"{api}/datasets/{code}/download").content.decode("utf-8-sig"))
    )
    inert = f"'{name}" if name.startswith("=") else name
    assert header[2] == inert
    assert inert in {row[2] for row in rows} & {row[3] for row in rows}


def test_the_timesheet_holds_no_formula_and_no_rule(portal, context, tmp_path):
    add_dataset(context, saved(customers(20), tmp_path / "a.csv"))
    answered(context, add_assignment(context), [NAMES[2], f"{RULE}a"], state=HandoutState.ANSWERED)
    sheet = portal.owner.get("/api/v1/workspaces/default/timesheet").content.decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(sheet))) == [
        ["person", "day", "done", "sampled", "accepted", "reworked", "reviewed", "hours"],
        [f"'{NAMES[2]}", str(now().date()), "1", "0", "0", "0", "0", "0.5"],
    ]


@pytest.mark.parametrize("code", ["../up", "a.b", "UPPER", "a--b", "-a", "a b", "场景"])
def test_a_code_that_would_not_be_safe_in_an_address_is_refused(portal, code):
    body = {"name": "a", "kind": "table-regression", "code": code}
    assert (
        "lower-case letters"
        in portal.owner.post("/api/v1/workspaces/default/scenes", json=body).json()["detail"]
    )


@pytest.mark.parametrize("text", ["a\\u0000b", "a\\ud800"])
def test_what_no_database_can_store_is_refused(portal, text):
    body, headers = f'{{"kind": "table-regression", "name": "{text}"}}', {"Content-Type": "application/json"}
    assert (
        portal.owner.post("/api/v1/workspaces/default/scenes", content=body, headers=headers).status_code
        == 422
    )


def test_pages_load_nothing_from_other_hosts_and_run_no_inline_script(portal):
    assert (
        portal.browser().get("/sign-in").headers["content-security-policy"].startswith("default-src 'self';")
    )


def test_a_huge_body_is_refused_before_anyone_has_signed_in(portal):
    assert portal.browser().post("/api/v1/workspaces", content=b" " * (17 << 20)).status_code == 413

"""Making assignments. Their rounds need Label Studio, and are tested in tests/flow."""

import pytest

from noria_core.errors import Refusal
from tests.components.labels.formats.samples import WAV
from tests.furniture import add_assignment, add_dataset, picture, zipped
from tests.people import new_workspace, person
from tests.samples import AGE, PLAN, TARGET, customers, saved

BASE = "/api/v1/workspaces/default"
RULE = {"column": AGE, "test": "above", "value": "60", "label": "na"}
OWN = """<View><Header value="$customer_id"/><Table name="row" value="$row"/>
<Choices name="mood" toName="row"><Choice value="Glad"/><Choice value="Cross"/></Choices></View>"""


@pytest.fixture
def churn(context, tmp_path):
    """Twenty of its thirty rows have a label."""
    frame = customers(30)
    frame.loc[20:, TARGET] = ""
    return add_dataset(context, saved(frame, tmp_path / "a.csv"), sensitive=[PLAN])


def refusal_of(context, dataset="churn", **plan):
    with pytest.raises(Refusal) as refusal:
        add_assignment(context, dataset, **plan)
    return str(refusal.value)


def test_a_table_gets_its_unlabelled_rows_and_its_classes_once_each(portal, churn):
    portal.owner.post(f"{BASE}/projects", json={"name": "Care"}).raise_for_status()
    body = {"name": "First", "project": "care", "dataset": "churn", "start": False}
    first, second = (
        portal.owner.post(f"{BASE}/assignments", json=body | more).json()
        for more in ({}, {"labels": ["na", "Left"], "known_share": 0.1, "rules": [RULE]})
    )
    assert (first["plan"]["tool"], first["state"], first["copies"]) == ("row-classes", "pending", 1)
    assert (first["items"], second["items"]) == (10, 10)
    assert list(second["labels"].items())[:3] == list(first["labels"].items())
    assert list(second["labels"].values()) == ["$5", "007", "NA", "Left"]
    assert second["labels"][second["plan"]["rules"][0]["label"]] == "NA"
    assert "Delete them first" in portal.owner.delete(f"{BASE}/projects/care").json()["detail"]
    for gone in ("datasets/churn", "projects/care"):
        assert portal.owner.delete(f"{BASE}/{gone}").status_code == 204


def test_the_tool_follows_from_what_the_dataset_holds(portal, context, tmp_path):
    add_dataset(context, saved(customers(20), tmp_path / "a.csv"), "ages", target=AGE)
    (texts := tmp_path / "b.csv").write_text(
        "said\n" + "".join(f"I rang {count} times about my bill and nobody answered\n" for count in range(20))
    )
    add_dataset(context, texts, "texts", target=None)
    media = {"a.wav": WAV, "b.wav": WAV + b"1", "c.png": picture("red")}
    add_dataset(context, zipped(tmp_path / "c.zip", media), "media", target=None)
    for dataset, plan, expected in (
        ("ages", {}, ("row-number", None, 20, 0)),
        ("texts", {"category": "sentiment"}, ("text-classes", "said", 20, 3)),
        ("texts", {"tool": "text-spans", "labels": ["Count"]}, ("text-spans", "said", 20, 1)),
        ("media", {"category": "Sounds"}, ("audio-classes", None, 2, 4)),
        ("media", {"tool": "image-transcription"}, ("image-transcription", None, 1, 0)),
    ):
        made = add_assignment(context, dataset, **plan)
        assert (made.plan.tool, made.plan.column, made.items, len(made.labels)) == expected
    unlabelled = {"scope": "unlabelled", "reviews": [{"reviewers": [context.actor]}]}
    for dataset, plan, cause in (
        ("ages", {"tool": "row-classes", "category": "Sentiment"}, "does not give what the target"),
        ("ages", {"scope": "unlabelled"}, "no items of that sort"),
        ("texts", {"labels": ["Yes", "yes"]}, "two or more classes"),
        ("media", {"tool": "row-classes", "category": "Sounds"}, "cannot show"),
        ("media", {"tool": "video-classes", "category": "Sounds"}, "no items of that sort"),
        (
            "media",
            {"tool": "video-classes", "category": "Sentiment", "scope": "suspect"},
            "A model picks for",
        ),
        ("media", {"tool": "image-transcription", "scope": "suspect"}, "exactly one class"),
        ("media", unlabelled | {"tool": "image-masks", "labels": ["a"], "picking": {}}, "A model picks for"),
        (
            "media",
            unlabelled | {"tool": "image-text-boxes", "picking": {"accept_above": 0.9}},
            "Only classes",
        ),
    ):
        assert cause in refusal_of(context, dataset, **plan)


def test_a_plan_that_cannot_work_is_refused_with_its_cause(portal, context, churn):
    ann, rex = (person(context, role).username for role in ("annotator", "reviewer"))
    (industry,) = portal.owner.post(f"{BASE}/catalogue", json={"names": ["Ours"]}).json()
    categories = {"names": ["Empty", "Sounds", "Old"], "parent": industry["code"]}
    *_, old = portal.owner.post(f"{BASE}/catalogue", json=categories).json()
    portal.owner.patch(f"{BASE}/catalogue/{old['code']}", json={"retired": True})
    for plan, cause in (
        ({"tool": "row-classes", "config": OWN}, "tool or a configuration"),
        ({"annotators": [ann, ann], "copies": 2}, "as many annotators"),
        ({"copies": 3, "max_copies": 2}, "limit on copies"),
        ({"copies": 0}, "must be rules"),
        ({"starts_at": "2999-01-01T09:00+08:00", "ends_at": "2999-01-01T01:00"}, "after the start"),
        ({"ends_at": "2001-01-01T00:00"}, "has passed"),
        ({"picking": {"accept_above": 0.9}}, "name reviewers"),
        ({"picking": {}}, "have no label"),
        ({"annotators": [rex], "reviews": [{"reviewers": [rex]}]}, "own work"),
        ({"annotators": ["nobody"]}, 'permission "label"'),
        ({"reviews": [{"reviewers": [ann]}]}, 'permission "review"'),
        ({"category": "Sentiment", "labels": ["a"]}, "category or labels"),
        ({"category": "Nothing"}, "no category"),
        ({"category": "Old"}, "no category"),
        ({"category": "Sounds"}, "Several categories"),
        ({"category": "Empty"}, "has no labels"),
        ({"tool": "text-classes"}, "Name the column"),
        ({"column": "customer"}, 'Closest: "customer_id"'),
        ({"column": TARGET}, "no column"),
        ({"column": PLAN}, "is sensitive"),
        ({"tool": "image-classes"}, "cannot show"),
        ({"tool": "row-number"}, "does not give what the target"),
        ({"known_share": 0.1}, "none to spare"),
        ({"rules": [RULE | {"column": PLAN}]}, "is sensitive"),
        ({"rules": [RULE | {"label": "Gone"}]}, "no label"),
        ({"rules": [RULE | {"test": "matches", "value": "("}]}, "cannot run"),
        ({"rules": [RULE | {"label": "Dent"}], "category": "Surface defects"}, "exactly one class"),
        ({"config": OWN.replace("Table", "HyperText")}, "not allowed"),
        ({"config": OWN.replace("customer_id", TARGET)}, "no column"),
        ({"config": OWN, "category": "Sentiment"}, 'no label "Glad"'),
    ):
        assert cause in refusal_of(context, **plan), plan
    assert portal.owner.get(f"{BASE}/assignments").json()["total"] == 0


def test_an_own_configuration_has_its_labels_entered_in_the_catalogue(context, churn):
    made = add_assignment(context, config=OWN, column="unused")
    assert (made.plan.tool, made.items, list(made.labels.values())) == (None, 30, ["Glad", "Cross"])
    assert [f'alias="{code}"' in made.plan.config for code in made.labels] == [True, True]


def test_a_shared_table_is_labelled_as_a_copy_that_lacks_its_sensitive_columns(portal, churn):
    other = new_workspace(portal.settings)
    assert "no dataset" in refusal_of(other, "default.churn")
    portal.owner.put(f"{BASE}/datasets/churn/sharing", json={"all": True}).raise_for_status()
    made = add_assignment(other, "default.churn", scope="unlabelled")
    urls = (f"{BASE}/datasets/churn", f"/api/v1/workspaces/{other.workspace}/datasets/{made.dataset}")
    theirs, ours = (portal.owner.get(f"{url}/items?page_size=30").json()["items"] for url in urls)
    assert (made.items, list(ours[0]["cells"])) == (10, ["customer_id", AGE])
    assert [(one["split"], one["answer"]) for one in ours] == [
        (one["split"], one["answer"]) for one in theirs
    ]
    assert [
        file for file in other.folder.rglob("*") if file.is_file() and b"<b>plus" in file.read_bytes()
    ] == []
    assert portal.owner.get(f"{BASE}/assignments/{made.id}").status_code == 404


def test_with_airflow_down_the_form_makes_an_assignment_that_waits_and_says_why(portal, context, churn):
    browser = portal.signed_in(person(context, "developer"))
    made = browser.submit("/w/default/new-assignment", name="First", project="客服", dataset="churn")
    assert "Airflow does not answer" in browser.get(made.headers["hx-redirect"]).text
    (listed,) = portal.owner.get(f"{BASE}/assignments").json()["items"]
    assert (listed["project_name"], listed["state"], listed["items"]) == ("客服", "pending", 10)

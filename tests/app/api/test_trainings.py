import pytest

from noria_core.database.tables import Training
from tests.furniture import add_dataset, furnish
from tests.people import new_workspace, person
from tests.samples import PLAN, customers, saved

BASE = "/api/v1/workspaces/default"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({}, 422, "exactly one"),
        ({"file": "../secrets.json"}, 404, "inbox"),
        ({"upload": "../../.."}, 404, "no upload"),
        ({"dataset": "churn"}, 404, "no dataset"),
        ({"upload": "a", "budget": 0}, 422, "budget"),
        ({"upload": "a", "kind": "magic"}, 422, "table-regression"),
        ({"upload": "a", "gpus": 9}, 422, "GPUs: 9 asked"),
        ({"upload": "a", "path": "/data"}, 422, "path"),
    ],
)
def test_a_training_that_cannot_start_is_refused_as_a_problem(portal, body, status, cause):
    answer = portal.owner.post(f"{BASE}/trainings", json=body)
    assert (answer.status_code, answer.headers["content-type"]) == (status, "application/problem+json")
    assert cause in answer.json()["detail"]


def test_a_pending_training_offers_and_takes_only_its_legal_moves(portal, context, tmp_path):
    url = f"{BASE}/trainings/{furnish(context, tmp_path).id}"
    assert portal.owner.get(url).json()["moves"] == ["start", "delete"]
    assert portal.calling(person(context, "developer").token).get(url).json()["moves"] == ["start"]
    assert [portal.owner.post(f"{url}/{move}", json={}).status_code for move in ("stop", "train-again")] == [
        409,
        409,
    ]
    assert portal.owner.delete(url).status_code == 204
    assert portal.owner.get(url).status_code == 404


def test_with_airflow_down_a_training_stays_pending_and_says_why(portal, context, tmp_path):
    url = f"{BASE}/trainings/{furnish(context, tmp_path).id}"
    assert portal.owner.post(f"{url}/start").status_code == 503
    training = portal.owner.get(url).json()
    assert training["state"] == "pending"
    assert "Airflow does not answer" in training["failure"]["message"]


def test_a_dataset_must_fit_the_scene(portal, context, tmp_path):
    file = saved(customers(50), tmp_path / "a.csv")
    add_dataset(context, file, "classes")
    add_dataset(context, file, "aimless", target=None)
    portal.owner.post(f"{BASE}/scenes", json={"name": "Spend", "kind": "table-regression"})
    for body, cause in (
        ({"dataset": "classes", "name": "spend"}, "is of the kind table-regression"),
        ({"dataset": "aimless"}, "has no target"),
        ({"dataset": "classes", "drop": ["customer"]}, 'Closest: "customer_id"'),
    ):
        assert cause in portal.owner.post(f"{BASE}/trainings?start=false", json=body).json()["detail"]
    assert portal.owner.get(f"{BASE}/trainings").json()["total"] == 0


def test_a_shared_dataset_trains_without_its_sensitive_columns_and_not_once_it_is_gone(
    portal, context, tmp_path
):
    add_dataset(context, saved(customers(50), tmp_path / "a.csv"), sensitive=[PLAN])
    portal.owner.put(f"{BASE}/datasets/churn/sharing", json={"all": True}).raise_for_status()
    made = {}
    for one in (context, new_workspace(portal.settings)):
        url = f"/api/v1/workspaces/{one.workspace}/trainings"
        number = portal.owner.post(f"{url}?start=false", json={"dataset": "default.churn"}).json()["id"]
        made[f"{url}/{number}"] = one.get(Training, number).goal["drop"]
    assert list(made.values()) == [[], [PLAN]]
    portal.owner.delete(f"{BASE}/datasets/churn").raise_for_status()
    assert [portal.owner.get(url).json()["moves"] for url in made] == [["delete"]] * 2

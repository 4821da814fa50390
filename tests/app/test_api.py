import pytest
from fastapi.testclient import TestClient

from noria.portal.application import create_app
from noria_components.tables.limits import MAX_BYTES
from noria_core.secrets import load_secrets

BASE = "/api/v1/workspaces/default"


@pytest.fixture
def client(context):
    headers = {"Authorization": f"Bearer {load_secrets(context.settings.paths).api_token}"}
    return TestClient(create_app(context.settings), headers=headers)


def test_no_route_answers_without_the_token(client):
    routes = [
        (
            method,
            path.format_map(
                dict.fromkeys(("name", "dag_run_id", "upload", "key_id"), 1) | {"workspace": "default"}
            ),
        )
        for path, methods in client.get("/api/v1/openapi.json").json()["paths"].items()
        for method in methods
    ]
    assert len(routes) > 10
    wrong = {"Authorization": "Bearer wrong"}
    assert {client.request(*route, headers=wrong).status_code for route in routes} == {401}


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({}, 422, "exactly one"),
        ({"file": "../secrets.json"}, 404, "inbox"),
        ({"dataset": "churn"}, 404, "no dataset"),
        ({"upload": "a", "budget": 0}, 422, "budget"),
        ({"upload": "a", "kind": "magic"}, 422, "table-regression"),
        ({"upload": "a", "gpus": 99}, 422, "GPUs: 99 asked"),
        ({"upload": "a", "path": "/data"}, 422, "path"),
    ],
)
def test_a_run_that_cannot_start_is_refused_as_a_problem(client, body, status, cause):
    answer = client.post(f"{BASE}/runs", json=body)
    assert (answer.status_code, answer.headers["content-type"]) == (status, "application/problem+json")
    assert cause in answer.json()["detail"]


def test_a_file_past_the_limit_is_refused_before_it_is_sent(client):
    upload = client.post(f"{BASE}/uploads").json()["id"]
    answer = client.put(f"{BASE}/uploads/{upload}/a.csv", headers={"Content-Length": str(MAX_BYTES + 1)})
    assert answer.status_code == 413

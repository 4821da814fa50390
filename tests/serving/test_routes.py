import json
import os
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from noria_components.runtime import load_model
from noria_core.gateway.snapshot import KeyGrant, Route, Snapshot, key_digest, write_snapshot
from noria_core.gateway.tallies import Tallies, usage_folder
from tests.serving.models import AGE, CLASSES, JOINED, PLAN, ROW

MAX_BODY_BYTES, MAX_ROWS = 16 << 20, 10_000
KEY = {"Authorization": "Bearer key-churn"}


@pytest.fixture(autouse=True)
def churn(gateway):
    gateway.publish(
        ["churn", "acme.churn", "gone"], **dict.fromkeys(["churn", "acme.churn"], (1, {1: "classifier"}))
    )


def problem(response, status):
    assert response.status_code == response.json()["status"] == status
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()["detail"]


@pytest.mark.parametrize("count", [0, 1, 50, 3000])
def test_answers_equal_the_runtimes_at_any_size(gateway, count):
    rows = [ROW | {AGE: number % 90, "extra": "x"} for number in range(count)]
    answer = gateway.predict("churn", rows).json()
    assert answer["predictions"] == load_model(gateway.home.root / "classifier").predict(rows)
    assert (answer["model"], answer["version"], len(answer["request_id"])) == ("churn", 1, 32)


def test_a_workspaces_model_has_its_own_key(gateway):
    assert gateway.predict("acme.churn").json()["model"] == "acme.churn"
    assert gateway.predict("acme.churn", key="key-churn").status_code == 403


def test_the_description_holds_an_example_that_is_answered(gateway):
    described = gateway.client.get("/v1/models/churn", headers=KEY).json()
    assert described["inputs"][0] == {"name": AGE, "type": "number"}
    (answer,) = gateway.predict("churn", json=described["example"]).json()["predictions"]
    assert tuple(answer["probabilities"]) == tuple(described["classes"]) == CLASSES


def test_without_its_key_nothing_shows_whether_a_model_exists(gateway):
    for key, status in (("wrong", 401), ("key-gone", 403)):
        there, absent = (problem(gateway.predict(name, key=key), status) for name in ("churn", "other"))
        assert there.replace("churn", "other") == absent
    response = gateway.client.get("/v1/models/churn")
    assert "Bearer KEY" in problem(response, 401)
    assert response.headers["www-authenticate"] == "Bearer"


def test_with_its_key_a_missing_model_or_version_is_not_found(gateway):
    assert "gone" in problem(gateway.predict("gone"), 404)
    assert "Published: 1" in problem(gateway.predict("churn", version=7), 404)


def test_status_and_reload_take_the_operators_token_alone(gateway):
    problem(gateway.client.get("/status", headers=KEY), 401)
    problem(gateway.client.post("/reload", headers={"Authorization": "Bearer 密钥".encode()}), 401)


def test_a_wrong_method_names_the_right_one(gateway):
    response = gateway.client.get("/v1/models/churn/predict")
    problem(response, 405)
    assert response.headers["allow"] == "POST"


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        ("", 400, "not JSON"),
        ('{"rows": [{"a": NaN}]}', 400, "null for a missing value"),
        ('{"rows": [{"名": 1}]}'.encode("gb18030"), 400, "UTF-8"),
        (json.dumps(ROW), 422, '"rows"'),
        ('{"rows": [[1, 2]]}', 422, "Row 1"),
        (json.dumps({"rows": [ROW, {AGE: 1, PLAN: "1"}]}), 422, f'Row 2 has no column "{JOINED}"'),
        (
            json.dumps({"rows": [ROW] * 2000 + [ROW | {AGE: "old"}]}),
            422,
            f"Row 2001, column \"{AGE}\": 'old'",
        ),
        (json.dumps({"rows": [{}] * (MAX_ROWS + 1)}), 413, "10,000"),
    ],
    ids=["empty", "nan", "gb18030", "bare row", "list", "column", "value", "rows"],
)
def test_a_bad_body_is_refused_with_its_cause(gateway, body, status, named):
    assert named in problem(gateway.predict("churn", content=body), status)


def test_too_many_bytes_are_refused_whether_declared_or_chunked(gateway):
    half = b" " * (MAX_BODY_BYTES // 2 + 1)
    for content in (half * 2, iter([half, half])):
        assert "16 MiB" in problem(gateway.predict("churn", content=content), 413)


def test_a_body_saved_with_a_byte_order_mark_is_answered(gateway):
    body = json.dumps({"rows": [ROW]}, ensure_ascii=False).encode("utf-8-sig")
    assert gateway.predict("churn", content=body).status_code == 200


def test_requests_and_unseen_categories_are_counted(gateway):
    gateway.publish(counted=(1, {1: "classifier"}))
    for count in (1, 100):
        assert gateway.predict("counted", [ROW | {PLAN: "new"}] * count + [ROW]).is_success
    status = gateway.status()
    assert (status.models["counted"].versions[1].calls, status.unseen["counted"]) == (2, {PLAN: 101})
    gateway.predict("counted", json={"rows": [ROW | {PLAN: "new"}], "explain": True}).raise_for_status()
    assert gateway.status().unseen["counted"] == {PLAN: 102}


def test_calls_under_an_earlier_name_are_answered_and_metered(gateway):
    route = Route(
        name="renamed", earlier_names=["old"], scene_id=7, live_version=1, versions={1: "classifier"}
    )
    grant = KeyGrant(digest=key_digest("key-old"), model="renamed")
    write_snapshot(gateway.home, Snapshot(routes=[route], keys=[grant]))
    gateway.reload()
    assert [gateway.predict("old").json()["model"] for _ in range(3)] == ["renamed"] * 3

    def metered():
        files = usage_folder(gateway.home).glob("[0-9]*.json")
        tallies = (each for file in files for each in Tallies.model_validate_json(file.read_bytes()).tallies)
        return sum(tally.calls for tally in tallies if tally.scene_id == 7)

    gateway.wait_until(lambda: metered() == 3)


def test_a_version_that_is_slow_to_load_stalls_no_other_request(gateway):
    slow = gateway.home.root / "slow"
    slow.mkdir()
    (slow / "manifest.json").write_bytes((gateway.home.root / "classifier/manifest.json").read_bytes())
    os.mkfifo(slow / "trees.txt")
    gateway.publish()
    gateway.publish(churn=(2, {1: "slow", 2: "classifier"}))
    with ThreadPoolExecutor(1) as threads:
        waiting = threads.submit(gateway.predict, "churn", version=1)
        with (slow / "trees.txt").open("wb") as pipe:
            assert gateway.predict("churn").is_success
            pipe.write((gateway.home.root / "classifier/trees.txt").read_bytes())
        assert waiting.result().json()["version"] == 1


def test_only_bentomls_health_routes_are_exposed(gateway):
    for path in ("/livez", "/readyz", "/healthz"):
        assert gateway.client.get(path).text == "\n"
    for path in ("/docs.json", "/schema.json", "/static_content/index.css", "/assets/x.js"):
        problem(gateway.client.get(path), 404)
    problem(gateway.client.get("/"), 401)
    assert "POST /v1/models/{name}/predict" in gateway.client.get("/", headers=KEY).json()["routes"]


def test_it_listens_on_loopback_alone(gateway):
    process = psutil.Process(gateway.process.pid)
    sockets = [each for member in (process, *process.children()) for each in member.net_connections()]
    assert [each.laddr for each in sockets if each.status == psutil.CONN_LISTEN] == [
        ("127.0.0.1", gateway.port)
    ]

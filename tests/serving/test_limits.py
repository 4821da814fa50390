import asyncio
import os
import signal
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from noria_core.gateway.plans import Limits
from noria_core.gateway.snapshot import KeyGrant, Route, Snapshot, key_digest, write_snapshot
from noria_core.gateway.tallies import Tallies, usage_folder
from noria_core.home import Home
from noria_serving.allowances import Allowances
from noria_serving.problems import HttpError
from tests.serving.models import ROW
from tests.serving.test_swapping import VERSIONS, answering


def subscribe(gateway, subscription, version=None, **limits):
    """With the keys `a` and `b`."""
    keys = [
        KeyGrant(digest=key_digest(key), model="price", subscription=subscription, version=version)
        for key in "ab"
    ]
    route = Route(name="price", scene_id=subscription, live_version=1, versions=VERSIONS)
    write_snapshot(gateway.home, Snapshot(routes=[route], keys=keys, limits={subscription: limits}))
    gateway.reload()


def statuses(gateway, count):
    with ThreadPoolExecutor(8) as threads:
        return Counter(
            threads.map(lambda key: gateway.predict("price", key=key).status_code, "ab" * (count // 2))
        )


def test_a_rate_limit_is_exact_over_keys_and_connections(gateway):
    subscribe(gateway, 11, per_minute=25)
    assert statuses(gateway, 60) == {200: 25, 429: 35}
    refused = gateway.predict("price", key="a")
    assert "25 calls a minute" in refused.json()["detail"]
    assert 0 < int(refused.headers["retry-after"]) <= 61


def test_a_quota_counts_answers_alone_and_with_the_tallies_survives_a_restart(gateway):
    subscribe(gateway, 12, quota=30, period="ever")
    assert gateway.predict("price", [{}], key="a").status_code == 422
    assert statuses(gateway, 20) == {200: 20}
    assert gateway.stop() == 0
    files = usage_folder(gateway.home).glob("[0-9]*.json")
    tallies = [each for file in files for each in Tallies.model_validate_json(file.read_bytes()).tallies]
    ours = [each for each in tallies if each.subscription == 12]
    assert (sum(each.calls for each in ours), sum(each.refused for each in ours)) == (20, 1)
    gateway.start()
    assert statuses(gateway, 20) == {200: 10, 429: 10}
    on_behalf = gateway.operator | {"Noria-Subscription": "12"}
    refused = gateway.client.post("/v1/models/price/predict", json={"rows": [ROW]}, headers=on_behalf)
    assert "quota of 30 calls" in refused.json()["detail"]


def test_a_caller_cannot_charge_another_subscription(gateway):
    subscribe(gateway, 13, quota=0)
    headers = {"Authorization": "Bearer a", "Noria-Subscription": "1"}
    assert (
        gateway.client.post("/v1/models/price/predict", json={"rows": []}, headers=headers).status_code == 429
    )


@pytest.mark.parametrize(("period", "renewed"), [("day", [1, 1]), ("month", [0, 1]), ("ever", [0, 0])])
def test_a_quota_starts_again_with_its_period(tmp_path, period, renewed):
    first = (datetime.now(UTC).date() + timedelta(days=40)).replace(day=1)
    allowances = Allowances(Home(tmp_path))
    allowances.turn_to(first)
    allowances.of(1).take()
    asyncio.run(allowances.write())
    for days, expected in zip((1, 31), renewed, strict=True):
        again = Allowances(Home(tmp_path))
        again.limit({1: Limits(quota=1, period=period)})
        again.turn_to(first + timedelta(days=days))
        if expected:
            again.of(1).take()
        with pytest.raises(HttpError, match="quota"):
            again.of(1).take()


def test_a_key_for_one_version_opens_no_other(gateway):
    subscribe(gateway, 14, version=2)
    assert answering(gateway.predict("price", key="a")) == 2
    assert [gateway.predict("price", key="a", version=it).status_code for it in (1, "live", 2)] == [
        403,
        403,
        200,
    ]
    assert (
        gateway.client.get("/v1/models/price", headers={"Authorization": "Bearer a"}).json()["version"] == 2
    )


def test_a_full_queue_sheds_load_for_that_model_alone(small_gateway):
    gateway, model = small_gateway, (1, {1: "classifier"})
    (lane,) = gateway.publish(busy=model, other=model).lanes
    with ThreadPoolExecutor(5) as threads:
        os.kill(lane.pid, signal.SIGSTOP)
        try:
            calls = [threads.submit(gateway.predict, name) for name in ["busy"] * 4]
            gateway.wait_until(lambda: gateway.status().models["busy"].waiting == 4)
            shed = gateway.predict("busy")
            calls.append(threads.submit(gateway.predict, "other"))
            gateway.wait_until(lambda: gateway.status().models["other"].waiting)
        finally:
            os.kill(lane.pid, signal.SIGCONT)
    assert (shed.status_code, shed.headers["retry-after"]) == (503, "1")
    assert '4 calls are waiting for "busy"' in shed.json()["detail"]
    assert all(call.result().is_success for call in calls)


def test_metrics_count_calls_by_outcome_and_ignore_unknown_names(gateway):
    subscribe(gateway, 15)
    for name, rows in (("price", [ROW]), ("price", [ROW]), ("price", [{}]), ("made-up", [ROW])):
        gateway.predict(name, rows, key="a")
    assert gateway.client.get("/metrics").status_code == 401
    text = gateway.client.get("/metrics", headers=gateway.operator).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    calls = {each.labels["outcome"]: each.value for each in samples if each.name == "noria_calls_total"}
    assert calls == {"answered": 2, "refused": 1, "failed": 0}
    assert [each.value for each in samples if each.name == "noria_call_seconds_count"] == [2]
    assert "made-up" not in text


def test_calls_that_a_stop_cuts_short_are_refused_and_take_no_quota(gateway):
    subscribe(gateway, 16, quota=4, period="ever")
    (lane,) = [lane for lane in gateway.status().lanes if lane.models]
    os.kill(lane.pid, signal.SIGSTOP)
    stopped = threading.Event()

    def unfinished():
        yield b"{"
        stopped.wait(30)

    with ThreadPoolExecutor(4) as threads:
        threads.submit(gateway.predict, "price", key="a", content=unfinished())
        calls = [
            threads.submit(gateway.predict, "price", [ROW] * rows, key="a", version=version)
            for rows, version in ((1, 1), (2000, 1), (1, 2))
        ]
        gateway.wait_until(lambda: gateway.status().models["price"].waiting == 4)
        code = gateway.stop()
        stopped.set()
    gateway.start()
    assert (code, [call.result().status_code for call in calls]) == (0, [503] * 3)
    assert statuses(gateway, 6) == {200: 4, 429: 2}

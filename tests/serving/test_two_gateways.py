"""Two real gateways in one home."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from noria.portal.proxy import Proxy
from noria.services import ports
from noria_core.gateway.log.reading import Reader, Wanted
from noria_core.gateway.log.records import Form, Logging
from noria_core.gateway.log.store import opened
from noria_core.gateway.plans import Limits
from noria_core.gateway.snapshot import KeyGrant, Route, Snapshot, key_digest, write_snapshot
from noria_core.home import Home
from noria_core.settings import load_settings
from noria_pipelines.market.gateway import call_every_gateway, call_gateway, gateway_status
from noria_serving import allowances
from noria_serving.allowances import Allowances
from noria_serving.problems import HttpError
from tests.serving.conftest import Gateway
from tests.serving.models import ROW, write_model


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    root, port = tmp_path_factory.mktemp("home"), ports.find_free(6)
    settings = load_settings().model_copy(update={"home": root, "port": port, "gateways": 2})
    write_model(root / "model")
    with ExitStack() as started:
        both = [Gateway(root, gateways=2, gateway_number=number) for number in (1, 2)]
        for gateway, port, url in zip(both, settings.gateway_ports, settings.gateway_urls, strict=True):
            gateway.port, gateway.client.base_url = port, url
            started.enter_context(gateway.client)
            started.callback(gateway.stop)
            gateway.start()
        yield settings, both


def subscribe(settings, number, **limits):
    route = Route(name="m", scene_id=number, live_version=1, versions={1: "model"}, logging=Logging())
    key = KeyGrant(digest=key_digest("key-m"), model="m", subscription=number)
    write_snapshot(settings.paths, Snapshot(routes=[route], keys=[key], limits={number: limits}))
    return list(call_every_gateway(settings, "POST", "/reload", 120))


def statuses(gateways):
    with ThreadPoolExecutor(8) as threads:
        return Counter(threads.map(lambda one: one.predict("m").status_code, gateways))


@pytest.mark.parametrize(("number", "limits"), [(1, {"per_minute": 25}), (2, {"quota": 25})])
def test_a_limit_is_exact_over_both_and_their_counts_add_up(pair, number, limits):
    settings, both = pair
    assert subscribe(settings, number, **limits) == [1, 2]
    assert statuses(both * 30) == {200: 25, 429: 35}
    status = gateway_status(settings)
    assert (status.serving, status.models["m"].versions[1].calls) == ({"m": 1}, 25)


def test_one_takes_the_truth_of_a_call_that_the_other_has_just_answered(pair):
    settings, both = pair
    subscribe(settings, 3)
    for asked, told in (both, both[::-1]) * 2:
        truths = {"truths": [{"request_id": asked.predict("m").json()["request_id"], "truth": "NA"}]}
        sent = told.client.post("/v1/models/m/truth", json=truths, headers={"Authorization": "Bearer key-m"})
        assert (sent.json()["stored"], sent.json()["unknown"]) == (1, [])


def test_the_one_that_is_left_knows_what_a_killed_one_had_admitted(pair):
    settings, (first, _) = pair
    subscribe(settings, 4, quota=10, period="ever")
    assert first.predict("m", [{}]).status_code == 422
    assert statuses([first] * 6) == {200: 6}
    first.process.kill()
    first.process.wait()
    assert subscribe(settings, 4, quota=10, period="ever") == [2]
    assert call_gateway(settings, "GET", "/v1/models/m").json()["version"] == 1
    assert asyncio.run(through_the_portal(settings, 12)) == {200: 4, 429: 8}


async def through_the_portal(settings, calls):
    async with httpx.AsyncClient(transport=httpx.ASGITransport(Proxy(None, settings))) as portal:
        request = {"json": {"rows": [ROW]}, "headers": {"Authorization": "Bearer key-m"}}
        answers = [await portal.post("http://portal/v1/models/m/predict", **request) for _ in range(calls)]
    return Counter(answer.status_code for answer in answers)


def admitted(gateway, calls):
    for done in range(calls):
        try:
            gateway.of(1).take()
        except HttpError:
            return done
    return calls


def sharing(home, **limits):
    gateway = Allowances(home, shared=True)
    gateway.limit({1: Limits(**limits)})
    return gateway


def test_a_day_turns_once_for_both_and_the_count_outlasts_them(tmp_path):
    home, tomorrow = Home(tmp_path), datetime.now(UTC).date() + timedelta(days=1)
    one, other = (sharing(home, quota=5, period="day") for _ in range(2))
    with closing(one.board), closing(other.board):
        assert (admitted(one, 3), admitted(other, 9)) == (3, 2)
        one.turn_to(tomorrow)
        assert admitted(one, 4) == 4
        other.turn_to(tomorrow)
        asyncio.run(other.write())
    alone = Allowances(home)
    alone.limit({1: Limits(quota=5, period="day")})
    assert admitted(alone, 9) == 1
    asyncio.run(alone.write())
    again = sharing(home, quota=5, period="day")
    with closing(again.board):
        assert admitted(again, 9) == 0, "the board of the earlier start is not believed"


def test_calls_leave_the_rate_limit_as_their_second_does(tmp_path, monkeypatch):
    gateway = Allowances(Home(tmp_path))
    gateway.limit({1: Limits(per_minute=5)})

    def at(second, calls):
        with monkeypatch.context() as patch:
            patch.setattr(allowances.time, "monotonic", lambda: second)
            return admitted(gateway, calls)

    assert [at(1000, 2), at(1030, 9), at(1060, 9), at(1061, 9), at(1091, 9), at(9000, 9)] == [
        2,
        3,
        0,
        2,
        3,
        5,
    ]


def test_a_block_that_is_written_late_hides_no_newer_one(tmp_path):
    form = Form(version=1, columns=("x",), field=None).model_dump_json()
    with opened(Home(tmp_path), 1) as log:
        for second in (10, 12, 11):
            log.append([(b"%032d" % second, second, 1, 1, form, b"[[[1]], [{}]]", b"")])
        assert [row.at.second for row in Reader(log).rows(Wanted(since=11))] == [12, 11]

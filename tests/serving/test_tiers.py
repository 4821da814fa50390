from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from tests.serving.models import write_model

MODEL = (1, {1: "classifier"})
NAMES = [f"m{number}" for number in range(8)]


def warm(gateway):
    return {name for name, model in gateway.status().models.items() if model.versions[1].tier == "warm"}


def placed(**placement):
    return (*MODEL, {"placement": placement})


def test_the_busiest_and_the_pinned_stay_within_the_budget_and_all_are_answered(small_gateway):
    gateway = small_gateway
    status = gateway.publish(pinned=placed(loading="loaded"), **dict.fromkeys(NAMES, MODEL))
    assert len(status.serving) == 9
    for _ in range(30):
        gateway.predict("m3").raise_for_status()
    for name in NAMES:
        assert gateway.predict(name).json()["model"] == name
    assert warm(gateway) == {"pinned", "m3", "m6", "m7"}
    assert sum(lane.memory_mb for lane in gateway.status().lanes) <= 3
    with ThreadPoolExecutor(4) as threads:
        assert all(answer.is_success for answer in threads.map(gateway.predict, NAMES * 4))


def test_a_model_that_finds_no_room_is_refused_with_the_setting_to_raise(small_gateway):
    status = small_gateway.publish(**dict.fromkeys(NAMES[:4], placed(loading="loaded")))
    assert not status.failed
    status = small_gateway.publish(**dict.fromkeys(NAMES[:5], placed(loading="loaded")))
    assert "gateway_memory_mb (3)" in status.failed["m4"][1]
    assert [small_gateway.predict(name).status_code for name in NAMES[:5]] == [200] * 4 + [503]


def test_a_model_is_unloaded_and_loaded_by_hand(gateway):
    gateway.publish(m0=MODEL)
    gateway.publish(m0=placed(loading="unloaded"))
    assert (warm(gateway), "by its owner" in gateway.predict("m0").json()["detail"]) == (set(), True)
    gateway.publish(m0=MODEL)
    assert warm(gateway) == set()
    gateway.publish(m0=placed(loading="loaded"))
    assert warm(gateway) == {"m0"}


def test_a_timetable_loads_and_unloads_as_the_clock_runs(gateway):
    now = datetime.now(UTC)
    before, soon, later = ((now + timedelta(seconds=ahead)).time() for ahead in (-600, 1.5, 600))
    gateway.publish(
        ending=placed(loading="timetable", timetable=[{"start": before, "end": soon}]),
        starting=placed(loading="timetable", timetable=[{"start": soon, "end": later}]),
    )
    gateway.wait_until(lambda: warm(gateway) == {"starting"})
    assert "outside its timetable" in gateway.predict("ending").json()["detail"]


def test_a_larger_model_gets_another_lane_which_ends_when_it_is_empty(gateway):
    with (write_model(gateway.home.root / "larger") / "padding").open("wb") as file:
        file.truncate(40 << 20)
    status = gateway.publish(m0=MODEL, larger=(1, {1: "larger"}))
    assert [status.models[name].versions[1].lanes for name in ("m0", "larger")] == [("small",), ("medium",)]
    gateway.publish(m0=MODEL)
    gateway.wait_until(lambda: [lane.name for lane in gateway.status().lanes] == ["small"])

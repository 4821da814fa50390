import contextlib
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.serving.faulty import POISON, write_crashing, write_hanging

SOUND = (1, {1: "classifier"})


def lane_of(gateway, name):
    status = gateway.status()
    (held,) = status.models[name].versions[1].lanes
    return next(lane for lane in status.lanes if lane.name == held)


def test_a_model_that_hangs_is_left_its_lane_and_the_others_move_on(gateway):
    write_hanging(gateway.home.root / "hanging")
    gateway.publish(sound=SOUND, hanging=(1, {1: "hanging"}))
    shared = lane_of(gateway, "hanging")
    assert lane_of(gateway, "sound").pid == shared.pid
    with ThreadPoolExecutor(1) as threads:
        hung = threads.submit(gateway.predict, "hanging", [POISON])
        try:
            gateway.wait_until(lambda: gateway.status().models["hanging"].waiting)
            assert gateway.predict("sound").is_success
            assert not hung.done()
            assert lane_of(gateway, "hanging").pid == shared.pid != lane_of(gateway, "sound").pid
        finally:
            os.kill(shared.pid, signal.SIGKILL)
        assert hung.result().status_code == 503
    assert gateway.predict("hanging").is_success


def test_a_model_that_crashes_fails_only_its_own_call_and_is_then_kept_apart(gateway):
    write_crashing(gateway.home.root / "crashing")
    gateway.publish(sound=SOUND, crashing=(1, {1: "crashing"}))
    with ThreadPoolExecutor(3) as threads:
        crash = threads.submit(gateway.predict, "crashing", [POISON])
        while not crash.done():
            assert all(each.is_success for each in threads.map(gateway.predict, ["sound"] * 4))
    assert (crash.result().status_code, crash.result().headers["retry-after"]) == (503, "1")
    assert gateway.predict("sound").is_success
    untouched = lane_of(gateway, "sound").pid
    assert [gateway.predict("crashing", rows).status_code for rows in ([POISON], [])] == [503, 200]
    assert lane_of(gateway, "sound").pid == untouched != lane_of(gateway, "crashing").pid
    assert gateway.status().models["crashing"].versions[1].errors == 2


def test_calls_in_a_lane_that_is_killed_are_answered_by_the_next(gateway):
    gateway.publish(sound=SOUND)
    pid = lane_of(gateway, "sound").pid
    os.kill(pid, signal.SIGSTOP)
    with ThreadPoolExecutor(3) as threads:
        calls = [threads.submit(gateway.predict, "sound") for _ in range(3)]
        gateway.wait_until(lambda: gateway.status().models["sound"].waiting == 3)
        os.kill(pid, signal.SIGKILL)
    assert [call.result().status_code for call in calls] == [200] * 3


def test_a_model_that_hangs_holds_up_no_load(gateway):
    write_hanging(gateway.home.root / "hanging")
    hanging = (1, {1: "hanging"})
    gateway.publish(hanging=hanging)
    held = lane_of(gateway, "hanging").pid
    with ThreadPoolExecutor(1) as threads:
        threads.submit(gateway.predict, "hanging", [POISON])
        try:
            gateway.wait_until(lambda: gateway.status().models["hanging"].waiting)
            assert "sound" in gateway.publish(hanging=hanging, sound=SOUND).serving
        finally:
            os.kill(held, signal.SIGKILL)


def test_a_lane_that_hangs_ends_with_a_gateway_that_is_killed(gateway):
    write_hanging(gateway.home.root / "hanging")
    gateway.publish(hanging=(1, {1: "hanging"}))
    lane = psutil.Process(lane_of(gateway, "hanging").pid)
    with ThreadPoolExecutor(1) as threads:
        threads.submit(gateway.predict, "hanging", [POISON])
        gateway.wait_until(lambda: gateway.status().models["hanging"].waiting)
        gateway.process.kill()
        gateway.process.wait()

    def has_ended():
        with contextlib.suppress(psutil.NoSuchProcess):
            return lane.status() == psutil.STATUS_ZOMBIE
        return True

    gateway.start()
    try:
        gateway.wait_until(has_ended)
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            lane.kill()

import pytest

from noria_serving.pool import budget
from noria_serving.versions import Version
from tests.guests import acting_model


@pytest.fixture(scope="module")
def folder(running_gateway):
    return acting_model(running_gateway.home.root / "program")


def test_a_guest_has_a_lane_to_itself_and_counts_its_processes(folder):
    version = Version("program", 1, 1, folder)
    assert budget.group_of(version).startswith(budget.ALONE)
    assert 5 < version.memory_mb < 200


def test_a_guest_that_crashes_fails_one_call(gateway, folder):
    gateway.publish(program=(1, {1: folder.name}))
    calls = [{"x": 9, "act": act} for act in (None, "os.abort()", "1 / 0", None)]
    answers = [gateway.predict("program", [row]) for row in calls]
    assert [answer.status_code for answer in answers] == [200, 500, 422, 200]
    assert "ZeroDivisionError" in answers[2].text
    assert answers[3].json()["predictions"][0]["label"] == "high"

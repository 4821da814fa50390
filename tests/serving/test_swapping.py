import threading
from concurrent.futures import ThreadPoolExecutor

from noria_core.gateway.snapshot import snapshot_file
from tests.serving.models import write_model

VERSIONS = {1: "plus-100", 2: "plus-200", 3: "plus-300"}


def answering(response):
    """The version that an answer names, once its value has shown that this version gave it."""
    answer = response.raise_for_status().json()
    assert round(answer["predictions"][0]["value"] / 100) == answer["version"]
    return answer["version"]


def test_versions_swap_under_load_without_a_failed_request(gateway):
    gateway.publish(price=(1, VERSIONS))
    done = threading.Event()

    def call():
        seen = set()
        while not done.is_set():
            seen.add(answering(gateway.predict("price")))
        return seen

    with ThreadPoolExecutor(3) as threads:
        callers = [threads.submit(call) for _ in range(3)]
        try:
            for live in [2, 3, 1] * 10:
                assert gateway.publish(price=(live, VERSIONS)).serving == {"price": live}
                assert answering(gateway.predict("price")) == live
        finally:
            done.set()
    assert len(set.union(*(caller.result() for caller in callers))) > 1


def test_a_new_version_and_a_revoked_key_are_noticed_without_a_reload(gateway):
    gateway.publish(price=(1, VERSIONS))
    gateway.write(price=(2, VERSIONS))
    gateway.wait_until(lambda: answering(gateway.predict("price")) == 2)
    gateway.write(keys=[], price=(2, VERSIONS))
    gateway.wait_until(lambda: gateway.predict("price").status_code == 401)


def test_an_older_version_answers_by_number(gateway):
    gateway.publish(price=(3, VERSIONS))
    assert [answering(gateway.predict("price", version=number)) for number in (1, 3, None)] == [1, 3, 3]


def test_the_old_version_keeps_serving_when_the_new_cannot_load_even_after_a_restart(gateway):
    gateway.publish(price=(2, VERSIONS))
    status = gateway.publish(price=(4, VERSIONS | {3: "absent", 4: "damaged"}))
    assert status.serving == {"price": 2}
    assert "checksum" in status.failed["price"][4]
    assert status.problems[0].endswith("Version 2 is serving.")
    assert answering(gateway.predict("price")) == 2

    assert gateway.stop() == 0
    gateway.start()
    assert answering(gateway.predict("price")) == 2
    assert set(gateway.reload().failed["price"]) == {4}


def test_a_model_with_no_version_that_loads_is_unavailable_until_repaired(gateway):
    assert "No version is serving" in gateway.publish(price=(1, {1: "late"})).problems[0]
    response = gateway.predict("price")
    assert response.status_code == 503
    assert str(gateway.home.root) not in response.text

    write_model(gateway.home.root / "late", classes=(), offset=100)
    assert gateway.reload().failed == {}
    assert answering(gateway.predict("price")) == 1


def test_a_model_whose_answers_are_not_numbers_is_not_served(gateway):
    manifest = write_model(gateway.home.root / "infinite", classes=(), offset=1e308) / "manifest.json"
    manifest.write_text(manifest.read_text("utf-8").replace('"weight":1.0', '"weight":10.0'), "utf-8")
    assert "finite" in gateway.publish(price=(1, {1: "infinite"})).failed["price"][1]


def test_a_damaged_snapshot_changes_nothing_and_is_reported(gateway):
    gateway.publish(price=(1, VERSIONS))
    snapshot_file(gateway.home).write_text('{"routes": [')
    assert "cannot be read" in gateway.reload().problems[0]
    assert answering(gateway.predict("price")) == 1


def test_a_withdrawn_model_stops_answering(gateway):
    gateway.publish(price=(1, VERSIONS))
    assert gateway.publish(keys=["price"]).serving == {}
    assert gateway.predict("price").status_code == 404

from collections import Counter

from tests.serving.models import ROW
from tests.serving.test_swapping import VERSIONS, answering


def publish(gateway, versions=VERSIONS, **traffic):
    return gateway.publish(price=(1, versions, {"traffic": traffic}))


def test_aliases_name_versions(gateway):
    publish(gateway, aliases={"stable": 2})
    assert [answering(gateway.predict("price", version=it)) for it in ("live", "stable", "latest")] == [
        1,
        2,
        3,
    ]
    assert "1, 2, 3, live, latest, stable" in gateway.predict("price", version="other").json()["detail"]


def test_canaries_get_their_share_of_the_calls_that_name_no_version(gateway):
    publish(gateway, canary={2: 30, 3: 10})
    seen = Counter(answering(gateway.predict("price")) for _ in range(500))
    # Five standard deviations each way.
    assert (245 < seen[1] < 355, 98 < seen[2] < 202, 16 < seen[3] < 84) == (True, True, True)
    assert {answering(gateway.predict("price", version="live")) for _ in range(20)} == {1}


def test_a_canary_that_cannot_load_gets_no_calls(gateway):
    assert list(publish(gateway, VERSIONS | {2: "damaged"}, canary={2: 100}).failed["price"]) == [2]
    assert answering(gateway.predict("price")) == 1


def test_a_shadow_is_compared_and_is_neither_seen_nor_counted(gateway):
    for shadow, agreed in ((2, 0), (4, 6)):
        publish(gateway, VERSIONS | {4: "plus-100"}, shadow=shadow)
        assert {answering(gateway.predict("price", [ROW, ROW])) for _ in range(3)} == {1}
        gateway.wait_until(lambda: gateway.status().models["price"].shadow.rows == 6)
        price = gateway.status().models["price"]
        assert (price.shadow.version, price.shadow.agreed, price.shadow.errors) == (shadow, agreed, 0)
    assert price.versions[4].calls == 0


def test_the_version_that_was_replaced_leaves_memory(gateway):
    publish(gateway)
    versions = gateway.publish(price=(2, VERSIONS)).models["price"].versions
    assert (versions[1].tier, versions[2].tier) == ("cold", "warm")

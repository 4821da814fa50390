"""A feed through the real Airflow and the scheduler."""


def test_a_feed_stores_a_version_only_when_something_is_new(team):
    client = team.client
    client.sources.add("orders")
    client.feeds.set("orders", source="orders", steps=[{"deduplicate": {"by": ["id"]}}])
    client.sources.push("orders", [{"id": "007", "n": 1}, {"id": "007", "n": 2}, {"id": "008", "n": 3}], "1")
    assert [client.feeds.run("orders")["state"] for _ in range(2)] == ["stored", "unchanged"]
    assert client.datasets.get("orders")["latest"]["items"] == 2
    client.feeds.delete("orders")

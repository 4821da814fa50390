"""A capability through the real Airflow, scheduler, MLflow and gateway."""

from tests.teams import ask
from tests.waiting import eventually


def test_a_capability_is_installed_called_with_a_key_metered_and_removed(team):
    client = team.client
    first = team.json("capabilities", "install", "segmentation")
    assert (first["state"], first["version"]) == ("installed", 1)
    answer = ask(first["endpoint"], first["api_key"], {"text": "今天天气很好"})
    assert "".join(answer.json()["predictions"][0]["words"]) == "今天天气很好"
    assert ask(first["endpoint"], first["api_key"], {"text": ""}).status_code == 422
    eventually(lambda: client.statistics.model("segmentation")["total"]["calls"] >= 1)

    assert client.capabilities.install("segmentation")["training"] == first["training"]
    assert client.market.get("segmentation")["category"] == "language"
    assert client.market.card("segmentation")["interface"]["capability"]["licence"] == first["licence"]
    client.capabilities.remove("segmentation")
    assert client.capabilities.get("segmentation")["state"] == "available"
    assert ask(first["endpoint"], first["api_key"], {"text": "好"}).status_code == 401

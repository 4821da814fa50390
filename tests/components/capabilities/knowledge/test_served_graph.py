import pytest

from noria import Client
from noria_components.capabilities.folder import write_folder
from noria_components.capabilities.knowledge import cards
from noria_core.secrets import load_secrets
from noria_pipelines.market.gateway import rebuild_snapshot
from noria_pipelines.market.keys import issue_key
from noria_pipelines.market.listings import live_folder
from noria_pipelines.market.records import NewKey
from tests.gateways import gateway_of
from tests.listings import add_listing
from tests.people import new_workspace, person

pytestmark = pytest.mark.frameworks


def add(context, card):
    write_folder(card, live_folder(context, add_listing(context, card.name, kind="custom")))
    rebuild_snapshot(context.settings)
    return issue_key(context, card.name, NewKey()).api_key


def test_a_workspaces_capabilities_share_its_graph_and_keys_only_read(
    context, portal, portal_url, tmp_path, monkeypatch
):
    monkeypatch.setenv("NORIA_URL", portal_url)
    monkeypatch.setenv("NORIA_TOKEN", load_secrets(context.settings.paths).api_token)
    other, shelves = new_workspace(context.settings), Client(workspace="default", progress=False).shelves
    key, facts_key, theirs = add(context, cards.SPARQL), add(context, cards.FACTS), add(other, cards.SPARQL)
    (file := tmp_path / "plant.ttl").write_text("<P1> a <Pump> ; <maker> '<b>凯特拉</b>' .", encoding="utf-8")
    with gateway_of(context) as gateway:

        def post(path, key, **body):
            return gateway.client.post(
                f"/v1/models/{path}", json=body, headers={"Authorization": f"Bearer {key}"}
            )

        def ask(name, key, text):
            return post(f"{name}/predict", key, rows=[{"text": text}]).json()["predictions"][0]

        shelves.add("knowledge-graph", "triples", file)
        shelves.add("graph-inference", "classes", [{"name": "Pump", "parent": "Machine"}])
        query = "SELECT ?maker { ?one a :Machine ; :maker ?maker }"
        assert ask("knowledge-graph", key, query)["rows"] == [{"maker": "<b>凯特拉</b>"}]
        assert ask("graph-inference", facts_key, "P1")["classes"] == ["Pump", "Machine"]
        assert ask(f"{other.workspace}.knowledge-graph", theirs, query)["rows"] == []

        entry = {"subject": "a", "relation": "b", "object": "c"}
        assert post("knowledge-graph/shelf/triples", key, entries=[entry]).status_code == 403
        assert post("knowledge-graph/predict", key, rows=[{"text": "CLEAR ALL"}]).status_code == 422

        browser = portal.signed_in(person(context, "developer"))
        page = browser.submit("/w/default/services/knowledge-graph/try", **{"field:text": query}).text
        assert ("&lt;b&gt;凯特拉" in page, "<b>凯特拉" in page) == (True, False)

        shelves.delete("knowledge-graph", "triples", where={"source": "plant.ttl"})
        assert ask("graph-inference", facts_key, "P1")["entity"] == ""

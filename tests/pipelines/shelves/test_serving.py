"""A shelf through the real gateway: by the client, the command, the pages and a key."""

import pytest
from typer.testing import CliRunner

from noria import Client
from noria.cli.main import build
from noria_core.errors import NoriaError, Refusal
from noria_core.secrets import load_secrets
from noria_pipelines.market.keys import issue_key
from noria_pipelines.market.records import NewKey
from noria_pipelines.shelves import importing
from tests.albums import add_album, grey
from tests.furniture import uploaded, zipped
from tests.gateways import gateway_of
from tests.people import new_workspace, person
from tests.portals import ORIGIN

PAGE = "/w/default/services/album"


def cli(*words):
    return CliRunner().invoke(build(["shelves"]), ["shelves", *map(str, words)], catch_exceptions=False)


def test_a_shelf_from_its_first_entry_to_its_last(context, portal, portal_url, tmp_path, monkeypatch):
    monkeypatch.setenv("NORIA_URL", portal_url)
    monkeypatch.setenv("NORIA_TOKEN", load_secrets(context.settings.paths).api_token)
    monkeypatch.setattr(importing, "STEP_S", 0)
    other = new_workspace(context.settings)
    add_album(context), add_album(other)
    key, theirs = (issue_key(one, "album", NewKey()).api_key for one in (context, other))
    shelves, browser = (
        Client(workspace="default", progress=False).shelves,
        portal.signed_in(person(context, "developer")),
    )
    with gateway_of(context) as gateway:

        def answer(name="album", key=key):
            return gateway.predict(name, key=key, files={"file": grey(10)}).json()["predictions"][0]

        def names():
            return [item["text"] for item in answer()["items"]]

        def post(section, **body):
            headers = {"Authorization": f"Bearer {key}"}
            return gateway.client.post(f"/v1/models/album/shelf/{section}", json=body, headers=headers)

        assert names() == []
        (first,) = shelves.add("album", "portraits", [{"name": "<b>near</b>", "file": grey(11)}])["ids"]
        with pytest.raises(Refusal, match='Entry 1: The file in "file" is not'):
            shelves.add("album", "portraits", [{"name": "a", "file": b"no picture"}])
        files = {"far/1.png": grey(200), "far/2.png": grey(0), "far/3.png": b"", "middle/1.png": grey(90)}
        done = cli("add", "album", "portraits", zipped(tmp_path / "a.zip", files))
        assert (done.stdout, "far/2.png: It is too dark." in done.stderr) == ("Added 2 of 4.\n", True)
        assert list((context.folder / "uploads").iterdir()) == []
        assert names() == ["<b>near</b>", "middle", "far"]
        assert answer(f"{other.workspace}.album", theirs)["items"] == []

        assert post("likes", entries=[{"name": "a"}] * 2).status_code == 200
        refused = [
            post("portraits", entries=[]),
            post("absent", entries=[]),
            post("likes"),
            post("likes", entries=[1]),
        ]
        assert [one.status_code for one in refused] == [403, 404, 422, 422]
        assert answer()["likes"] == 2

        form = {"data": {"csrf": browser._csrf(), "field:name": "by hand"}, "headers": {"Origin": ORIGIN}}
        assert (
            browser.post(f"{PAGE}/shelf/portraits", files={"field:file": grey(50)}, **form).status_code == 303
        )
        upload = uploaded(context, zipped(tmp_path / "b.zip", {"x.png": grey(60), "y.png": grey(70)}))
        steps = [browser.submit(f"{PAGE}/shelf/portraits/import", upload=upload).text for _ in range(2)]
        assert ("hx-trigger" in steps[0], "2 of 2 are added" in steps[1]) == (True, True)
        page = browser.get(f"{PAGE}/shelf?q=NEAR").text
        assert ("&lt;b&gt;near" in page, "middle" in page) == (True, False)
        picture = browser.get(f"/api/v1/workspaces/default/listings/album/shelf/portraits/{first}/file")
        assert (picture.content, picture.headers["content-type"]) == (grey(11), "image/png")
        form["data"] = {"csrf": browser._csrf(), "field:most": "1"}
        tried = browser.post(f"{PAGE}/try", files={"field:file": grey(51)}, **form).text
        assert ('class="ranked"' in tried, "by hand" in tried, "middle" in tried) == (True, True, False)

        assert cli("delete", "album", "portraits", "--where", "name=far", "--yes").stdout == "Deleted 1.\n"
        assert "far" not in names()
    with pytest.raises(NoriaError, match="The gateway does not answer"):
        shelves.add("album", "likes", [{"name": "a"}])
    assert shelves.delete("album", "portraits", [first]) == 1
    assert [one["entries"] for one in shelves.get("album")["sections"]] == [4, 2]
    log = [one for one in Client(workspace="default").audit() if one["action"].startswith("shelf.")]
    assert {one["action"] for one in log} == {"shelf.added", "shelf.deleted"}
    assert "far" not in str([one["details"] for one in log])

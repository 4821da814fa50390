"""What a site does with a centre, or a proxy before it, that sends the wrong thing."""

import hashlib
import json
from functools import partial

import pytest
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response

from noria.api.problems import problem
from noria.services.site.centre import Centre, Withdrawn
from noria.services.site.store import Store
from noria_core.errors import NoriaError
from noria_core.gateway.releases import ReleasedFile
from noria_core.home import Home
from tests.portals import serving
from tests.serving.models import free_port

WEIGHTS = bytes(range(256)) * 40
FILE = {"sha256": hashlib.sha256(WEIGHTS).hexdigest(), "size": len(WEIGHTS)}
FILES = {"trees.txt": ReleasedFile(**FILE)}


class Scripted:
    """Gives `answer` to every request."""

    async def __call__(self, scope, receive, send):
        self.asked.append(Request(scope).headers.get("range"))
        await self.answer(scope, receive, send)


@pytest.fixture(scope="module")
def _server():
    with serving(server := Scripted(), free_port()) as url:
        server.centre = Centre(url, "token")
        yield server


@pytest.fixture
def server(_server):
    _server.asked = []
    return _server


def fill(store, server, number=1):
    folder = store.folder_of(number, FILES)
    store.fill(folder, FILES, partial(server.centre.download, "default", "churn"))
    return folder / "trees.txt"


def release(**files):
    return Response(json.dumps({"live_version": 1, "versions": {1: {"manifest.json": FILE} | files}}))


@pytest.mark.parametrize(
    "name", ["../../secrets.json", "/etc/x", "a/b", "..", ".hidden", "a\n", "a?b", "", "x" * 300]
)
def test_a_file_name_that_is_not_plain_is_refused(server, name):
    server.answer = release(**{name: FILE})
    with pytest.raises(NoriaError, match="no release"):
        server.centre.release("default", "churn")


def test_fields_of_a_later_release_are_passed_over(server):
    server.answer = release(**{"trees.txt": FILE | {"signature": "x"}})
    assert server.centre.release("default", "churn").versions[1]["trees.txt"] == FILES["trees.txt"]


@pytest.mark.parametrize(
    ("answer", "withdrawn"),
    [
        (problem(404, "No model called \x1b[2J"), True),
        (problem(403, "No"), True),
        (problem(409, "Closed"), True),
        (problem(401, "Expired"), False),
        (problem(503, "Later"), False),
        (Response("Not Found", 404), False),
        (Response("[]", 403, media_type="application/problem+json"), False),
        (Response("<html>Sign in to the Wi-Fi</html>"), False),
        (Response('{"live_version": 2, "versions": {}}'), False),
        (Response(b" " * (5 << 20)), False),
        (RedirectResponse("/elsewhere"), False),
    ],
)
def test_only_the_portals_own_word_withdraws_a_listing(server, answer, withdrawn):
    server.answer = answer
    with pytest.raises(NoriaError) as raised:
        server.centre.release("default", "churn")
    assert isinstance(raised.value, Withdrawn) == withdrawn
    assert str(raised.value).isprintable()
    assert len(server.asked) == 1


@pytest.mark.parametrize("sent", [WEIGHTS[:-1], WEIGHTS[::-1], b"", b"x" * 10**6], ids=len)
def test_a_file_that_fails_its_checksum_is_not_kept(server, tmp_path, sent):
    server.answer = Response(sent)
    with pytest.raises(NoriaError, match="checksum"):
        fill(Store(Home(tmp_path), "churn"), server)
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_a_broken_download_goes_on_from_where_it_stopped(server, tmp_path, knows_ranges):
    store = Store(Home(tmp_path), "churn")
    server.answer = Response(WEIGHTS[:1000], headers={"Content-Length": str(len(WEIGHTS))})
    with pytest.raises(NoriaError, match="does not answer"):
        fill(store, server)
    (tmp_path / "whole").write_bytes(WEIGHTS)
    server.answer = FileResponse(tmp_path / "whole") if knows_ranges else Response(WEIGHTS)
    assert fill(store, server).read_bytes() == WEIGHTS
    assert server.asked == [None, "bytes=1000-"]


def test_a_file_is_fetched_once_for_all_versions_and_again_when_it_rots(server, tmp_path):
    store, server.answer = Store(Home(tmp_path), "churn"), Response(WEIGHTS)
    files = [fill(store, server, number) for number in (1, 1, 2)]
    assert (files[2].read_bytes(), len(server.asked)) == (WEIGHTS, 1)
    files[2].write_bytes(b"rotten")
    assert [fill(store, server, number).read_bytes() for number in (2, 1)] == [WEIGHTS, WEIGHTS]
    assert len(server.asked) == 2

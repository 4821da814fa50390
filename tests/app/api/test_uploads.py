import gzip
import io
import tarfile

import pytest

from noria_core.errors import Refusal
from noria_pipelines.datasets import upload_room, uploads

UPLOADS = "/api/v1/workspaces/default/uploads"


@pytest.fixture
def url(portal):
    return f"{UPLOADS}/{portal.owner.post(UPLOADS).json()['id']}"


def test_pieces_join_up_even_when_one_is_sent_twice(portal, context, url):
    def put(offset, piece):
        return portal.owner.put(f"{url}/files/a.csv?offset={offset}&size=9", content=piece).status_code

    assert [put(0, b"abc"), put(3, b"def"), put(3, b"de"), put(7, b"hi")] == [204, 204, 204, 409]
    assert portal.owner.get(url).json()["files"] == [{"name": "a.csv", "received": 6, "complete": False}]
    assert "has not arrived whole" in portal.owner.post(f"{url}/check", json={}).json()["detail"]
    assert [put(6, b"ghij"), put(6, b"ghi"), put(6, b"ghi")] == [422, 204, 204]
    assert uploads.entry_of(context, url.rpartition("/")[2]).read_bytes() == b"abcdefghi"


def test_a_file_past_the_limit_is_refused_before_it_is_sent(portal, url):
    assert (
        portal.owner.put(f"{url}/files/a.csv", headers={"Content-Length": str(21 * 10**9)}).status_code == 413
    )


@pytest.mark.parametrize("name", ["../x.csv", "/x.csv", "a//b.csv", "a\0.csv", "x" * 300])
def test_an_upload_takes_only_names_below_its_folder(context, name):
    with (
        pytest.raises(Refusal),
        uploads.receiving(context, uploads.begin(context).id, name, 0, None) as write,
    ):
        write(b"a,b")
    assert [file for file in context.folder.rglob("*") if file.is_file()] == []


def packed(files, **fields):
    with tarfile.open(fileobj=(body := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            for field, value in ({"size": len(content)} | fields).items():
                setattr(entry, field, value)
            archive.addfile(entry, io.BytesIO(content))
    return body.getvalue()


def received(portal, url):
    return {file["name"]: file["received"] for file in portal.owner.get(url).json()["files"]}


def test_small_files_come_together_in_a_tar_file(portal, context, url):
    files = {"set/猫/1.txt": b"one", "set/2.txt": b""}
    assert portal.owner.put(f"{url}/files", content=packed(files)).status_code == 204
    folder = uploads.entry_of(context, url.rpartition("/")[2])
    assert {
        str(file.relative_to(folder.parent)): file.read_bytes() for file in folder.rglob("*.txt")
    } == files


def test_a_tar_file_gives_nothing_but_whole_files_below_the_upload(portal, url):
    bodies = {
        "not a file name": packed({"../x": b"1"}),
        "not a regular file": packed({"x": b""}, type=tarfile.SYMTYPE, linkname="y"),
        "not UTF-8": packed({"caf\udce9": b"1"}),
        "not a whole": packed({"x": b"1" * 2000})[:1000],
        "uncompressed": gzip.compress(packed({"x": b"1"})),
    }
    for words, body in bodies.items():
        answer = portal.owner.put(f"{url}/files", content=body)
        assert (answer.status_code, words in answer.json()["detail"]) == (422, True), words
    assert received(portal, url) == {}


@pytest.mark.parametrize("query", ["size=20000000001", "files=200001"])
def test_an_upload_that_announces_too_much_does_not_begin(portal, context, query):
    assert portal.owner.post(f"{UPLOADS}?{query}").status_code == 413
    assert list(context.folder.glob("uploads/*")) == []
    assert portal.owner.post(f"{UPLOADS}?size=20000000000&files=200000").status_code == 201


def test_the_limits_count_all_files_and_one_that_is_sent_again_once(portal, url, monkeypatch):
    def put(name, size):
        return portal.owner.put(f"{url}/files/{name}", content=iter([b"x" * size])).status_code

    monkeypatch.setattr(uploads, "most_bytes", lambda context: 100)
    monkeypatch.setattr(upload_room, "MAX_ENTRIES", 3)
    assert [put("a", 60), put("a", 60), put("b", 41), put("b", 40)] == [204, 204, 413, 204]
    assert [put("c", 0), put("d", 0), put("a", 50), put("c", 10)] == [204, 413, 204, 204]
    assert received(portal, url) == {"a": 50, "b": 40, "c": 10}


def test_a_file_that_arrives_does_not_make_the_portal_look_at_all_the_others(portal, url, monkeypatch):
    assert portal.owner.put(f"{url}/files/set/0", content=b"x").status_code == 204
    monkeypatch.delattr(uploads, "describe")
    assert portal.owner.put(f"{url}/files/set/1", content=b"x").status_code == 204

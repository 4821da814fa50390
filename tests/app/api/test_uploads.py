import pytest

from noria_core.errors import Refusal
from noria_pipelines.datasets import uploads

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

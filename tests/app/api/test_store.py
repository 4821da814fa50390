import pytest
from fastapi.testclient import TestClient

from noria_core.jobs import transfer
from noria_core.jobs.access import Access
from noria_core.jobs.folders import JobFolder
from noria_core.settings import load_settings
from tests.stores import store_app


@pytest.fixture
def job(tmp_path):
    job = JobFolder(tmp_path / "job")
    job.checkpoint(0).mkdir(parents=True)
    (job.checkpoint(0) / "old").write_text("old")
    return job


def client(job, number=0, opens=100):
    """Its token holds for so many checks."""
    answers = iter([Access(job, number, 0, {"lost": job.root / "absent"})] * opens)
    settings = load_settings().model_copy(update={"max_upload_gb": 2**-17})
    return TestClient(store_app(settings, lambda _: next(answers, None)), "http://testserver/internal/store")


@pytest.mark.parametrize(
    ("caller", "size", "length", "status"),
    [
        ({}, 10, None, 204),
        ({"opens": 0}, 10, None, 401),
        ({"opens": 1}, 10, None, 401),
        ({"number": 1}, 10, None, 403),
        ({}, 10_000, None, 413),
        ({}, 10, 1024, 422),
    ],
)
def test_a_checkpoint_is_replaced_whole_or_not_at_all(job, tmp_path, caller, size, length, status):
    (tmp_path / "sent").mkdir()
    (tmp_path / "sent" / "new").write_bytes(bytes(size))
    body = iter([b"".join(transfer.pack(tmp_path / "sent"))[:length]])
    assert client(job, **caller).put("/checkpoint", content=body).status_code == status
    left = {path.name for path in job.root.rglob("*")}
    assert left == {"checkpoints", "0", "new" if status == 204 else "old"}


def test_a_piece_of_the_log_may_come_twice_or_too_early(job):
    pieces = [(0, "abc"), (0, "abcde"), (9, "z"), (5, "f")]
    sizes = [client(job).put(f"/log?offset={offset}", content=text).json() for offset, text in pieces]
    assert (sizes, job.log(0).read_text()) == ([3, 5, 5, 6], "abcdef")


def test_nothing_beyond_the_job_is_served(job, tmp_path):
    (tmp_path / "secret").write_text("hush")
    job.shared.mkdir()
    (job.shared / "link").symlink_to(tmp_path / "secret")
    store = client(job)
    assert store.get("/shared").json() == {}
    assert store.get("/shared/file?name=link").status_code == 204
    for method in ("GET", "PUT"):
        assert store.request(method, "/shared/file?name=../../secret").status_code == 422
    assert [store.get(f"/datasets/{copy}").status_code for copy in ("other", "lost")] == [404, 404]


def test_the_portal_asks_for_a_grants_token(portal):
    for caller in (portal.owner, portal.browser()):
        assert caller.get("/internal/store/spec").status_code == 401

"""The client against the real portal, over a line that breaks."""

import json
import random

import httpx
import pandas as pd
import pytest

from noria import Client, NoriaError, Refusal
from noria.client import transfers
from noria_pipelines.datasets import uploads
from tests.people import person
from tests.samples import AGE, TARGET, customers, saved

CONTENT = random.Random(0).randbytes(300_000)


class BreakingLine(httpx.HTTPTransport):
    """Counts the bytes of files, and breaks whenever `allowance` of them have passed."""

    allowance, mends, passed = 10**9, True, 0

    def spend(self, size):
        if self.passed + size > self.allowance:
            self.allowance += 120_000 if self.mends else 0
            raise httpx.ReadError("cut")
        self.passed += size

    def handle_request(self, request):
        if request.method == "PUT":
            self.spend(len(request.read()))
        answer = super().handle_request(request)
        if request.url.path.endswith("download"):
            return httpx.Response(answer.status_code, headers=answer.headers, content=self._blocks(answer))
        return answer

    def _blocks(self, answer):
        try:
            for block in answer.iter_raw(10_000):
                self.spend(len(block))
                yield block
        finally:
            answer.close()


@pytest.fixture
def client(portal_url, context, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setattr(transfers, "PIECE_BYTES", 50_000)
    monkeypatch.setattr(transfers, "_FIRST_PAUSE_S", 0)
    return Client(portal_url, person(context, "developer").token)


@pytest.fixture
def line(client):
    client._root.http._transport = line = BreakingLine()
    return line


def test_a_transfer_goes_on_after_each_break_and_repeats_next_to_nothing(client, line, tmp_path):
    (tmp_path / "录音.bin").write_bytes(CONTENT)
    (tmp_path / "out").mkdir()
    line.allowance = 70_000
    client.datasets.create("sounds", tmp_path / "录音.bin", holds="files")
    assert line.passed == len(CONTENT)
    file = client.datasets.download("sounds", tmp_path / "out")
    assert (file.name, file.read_bytes()) == ("录音.bin", CONTENT)
    assert line.passed < 2 * len(CONTENT) + 10
    assert list(file.parent.iterdir()) == [file]


def test_a_folder_of_small_files_takes_few_requests_and_goes_on_after_a_break(
    client, line, context, tmp_path
):
    files = {f"part-{number % 3}/{number}.bin": CONTENT[number : number + 1000] for number in range(120)}
    files["large.bin"] = CONTENT[:60_000]
    for name, content in files.items():
        (file := tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    methods = []
    client._root.http.event_hooks["request"].append(lambda request: methods.append(request.method))
    line.allowance = 100_000
    folder = uploads.entry_of(context, client.datasets._upload(tmp_path / "set"))
    assert {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*.bin")} == files
    assert methods.count("PUT") < 10


def test_data_past_the_limit_is_refused_before_any_of_it_is_sent(client, line, tmp_path):
    (tmp_path / "set").mkdir()
    for name in "ab":
        with (tmp_path / "set" / name).open("wb") as file:
            file.truncate(11 * 10**9)
    line.allowance, line.mends = 0, False
    with pytest.raises(Refusal, match="20 GB at most"):
        client.datasets.create("sounds", tmp_path / "set", holds="files")


def test_a_later_call_resumes_what_an_earlier_one_gave_up(client, line, tmp_path):
    (tmp_path / "a.bin").write_bytes(CONTENT)
    for call in (
        lambda: client.datasets.create("sounds", tmp_path / "a.bin", holds="files"),
        lambda: client.datasets.download("sounds", tmp_path / "b.bin"),
    ):
        line.passed, line.allowance, line.mends = 0, 200_000, False
        with pytest.raises(NoriaError, match="does not answer"):
            call()
        line.allowance = len(CONTENT) + 10
        call()
    assert (tmp_path / "b.bin").read_bytes() == CONTENT


def test_a_dataframe_goes_in_and_comes_out(client):
    frame = customers(80).assign(
        joined=pd.Timestamp("2024-01-31"), mixed=pd.Series([1, "a", None, "b"] * 20, dtype=object)
    )
    client.datasets.create("Churn", frame.set_index("customer_id"), target=TARGET)
    back = client.datasets.read("churn")
    pd.testing.assert_frame_equal(back.drop(columns="mixed"), frame.drop(columns="mixed"), check_dtype=False)
    assert list(back["mixed"][:4].fillna("")) == ["1", "a", "", "b"]
    with pytest.raises(Refusal, match="no dataset"):
        client.datasets.read("..")


def test_a_list_has_the_items_of_all_pages(client, monkeypatch):
    monkeypatch.setattr("noria.client.http._PAGE_SIZE", 2)
    for number in range(5):
        client.scenes.create(f"s{number}", "table-regression")
    assert [scene["code"] for scene in client.scenes.list()] == ["s4", "s3", "s2", "s1", "s0"]


def test_the_cli_drives_a_remote_installation_and_leaves_no_home(portal_url, context, noria, tmp_path):
    remote = {
        "NORIA_URL": portal_url,
        "NORIA_HOME": tmp_path / "none",
        "NO_PROXY": "*",
        "XDG_CACHE_HOME": tmp_path,
    }
    assert "needs a token" in noria("scenes", "list", env=remote).stderr
    remote["NORIA_TOKEN"] = person(context, "developer").token

    def run(*args):
        result = noria(*args, env=remote)
        assert result.returncode == 0, result.stderr
        return result.stdout

    run(
        "datasets",
        "push",
        "churn",
        saved(customers(50), tmp_path / "a.csv"),
        "--target",
        TARGET,
        "--sensitive",
        AGE,
    )
    assert (
        json.loads(run("datasets", "push", "churn", saved(customers(60)[50:], tmp_path / "b.csv"), "--json"))[
            "items"
        ]
        == 60
    )
    assert run("datasets", "diff", "churn", 1, 2).split()[:2] == ["added", "10"]
    assert len(pd.read_csv(run("datasets", "pull", "churn", "--labelled", "--out", tmp_path).strip())) == 60
    again = noria("datasets", "push", "churn", saved(customers(70)[57:], tmp_path / "c.csv"), env=remote)
    assert "already: 3." in again.stderr
    assert "--replace" in again.stderr
    assert "pending" in run("trainings", "new", "churn", "--later")
    assert "table-classification" in run("scenes", "list")
    refused = noria("datasets", "delete", "churn", "--yes", env=remote)
    assert (refused.returncode, "permission" in refused.stderr) == (2, True)
    assert not (tmp_path / "none").exists()

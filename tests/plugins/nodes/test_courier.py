"""What a remote shard sends, and when. The store is real, behind a door that can answer in its place."""

import json
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from fastapi import Response

from noria_core.home import Home
from noria_core.jobs import checkpoints
from noria_core.jobs.access import Access
from noria_core.jobs.folders import JobFolder
from noria_core.jobs.protocol import Shard
from noria_core.nodes.records import Outcome, ShardReport
from noria_core.nodes.vendors import Exposure
from noria_core.settings import load_settings
from noria_plugins.engines import Run
from noria_plugins.nodes import courier, unsent
from noria_plugins.nodes.leftovers import clear_leftovers
from noria_plugins.nodes.state import GrantFolder
from tests.portals import serving
from tests.servers import free_port
from tests.shards import launch
from tests.stores import store_app
from tests.waiting import eventually


@pytest.fixture
def trip(tmp_path, monkeypatch):
    monkeypatch.setattr(courier, "_EVERY_S", 0.02)
    head, own, folder = JobFolder(tmp_path / "head"), JobFolder(tmp_path / "own"), GrantFolder(tmp_path / "g")
    app, port, puts, answers = (
        store_app(load_settings(), lambda _: Access(head, 0, 0, {})),
        free_port(),
        [],
        {},
    )

    async def door(scope, receive, send):
        name = scope.get("path", "").rpartition("/")[2]
        is_upload = scope.get("method") == "PUT" and name in ("checkpoint", "outputs")
        puts.extend([name] * is_upload)
        await (Response(status_code=answers[name]) if is_upload and name in answers else app)(
            scope, receive, send
        )

    with serving(door, port), ExitStack() as held:
        run = Run(launch(), Home(tmp_path / "node"), tmp_path, own, {}, tmp_path, {}, Exposure(), held, None)
        sender = courier.Courier(folder, run, f"http://127.0.0.1:{port}")
        for made in (folder.root, own.log(0).parent):
            made.mkdir(parents=True)
        sender.fetch()
        (own.shard(0).outputs / "result").write_text("42")
        yield SimpleNamespace(
            head=head,
            shard=Shard(own),
            home=run.home,
            folder=folder,
            puts=puts,
            answers=answers,
            start=sender.start,
            end=lambda outcome: sender.deliver(ShardReport(outcome=outcome)),
        )


def save(shard, step):
    with checkpoints.writing(shard.checkpoint, step) as folder:
        (folder / "state").write_text("weights")
    shard.mark_saved()


def test_outputs_go_before_the_newest_checkpoint_which_travels_alone_and_once(trip):
    save(trip.shard, 1)
    save(trip.shard, 2)
    (draft := trip.shard.checkpoint / ".draft-000000003-0123abcd").mkdir()
    (draft / "half").touch()
    trip.start()
    eventually(lambda: checkpoints.latest(trip.head.checkpoint(0)), 0.02)
    assert (trip.head.shard(0).outputs / "result").read_text() == "42"
    assert [
        json.loads((one / "manifest.json").read_text())["notes"] for one in trip.head.checkpoint(0).iterdir()
    ] == [2]
    save(trip.shard, 3)
    eventually(lambda: checkpoints.names(trip.head.checkpoint(0))[-1].startswith("000000003"), 0.02)
    assert trip.end(Outcome.YIELDED).outcome is Outcome.YIELDED
    assert trip.puts == ["outputs", "checkpoint", "checkpoint", "outputs"]


@pytest.mark.parametrize(
    ("status", "ended", "outcome"),
    [(413, "succeeded", "succeeded"), (500, "succeeded", "succeeded"), (413, "yielded", "failed")],
)
def test_only_an_unfinished_shard_needs_its_checkpoint(trip, monkeypatch, status, ended, outcome):
    monkeypatch.setattr(courier, "_OVERTIME_S", 0.1)
    trip.answers["checkpoint"] = status
    save(trip.shard, 1)
    assert trip.end(Outcome(ended)).outcome is Outcome(outcome)


def test_outputs_that_a_proxy_refuses_stay_on_the_node_for_a_week(trip, monkeypatch):
    trip.answers["outputs"] = 413
    ending = trip.end(Outcome.SUCCEEDED)
    clear_leftovers(trip.home, ExitStack())
    (kept,) = trip.home.root.rglob("result")
    assert (ending.outcome, kept.read_text()) == (Outcome.FAILED, "42")
    assert all(text in ending.reason for text in ("A proxy", "client_max_body_size", str(kept.parent)))
    monkeypatch.setattr(unsent, "KEPT_S", -1)
    clear_leftovers(trip.home, ExitStack())
    assert not kept.exists()


def test_a_stopped_shard_tries_ever_less_often_and_then_gives_up_its_slot(trip, monkeypatch):
    clock = [time.monotonic()]
    fake = SimpleNamespace(monotonic=lambda: clock[0], sleep=lambda s: clock.append(clock.pop() + s))
    monkeypatch.setattr(courier, "time", fake)
    monkeypatch.setattr(courier, "_EVERY_S", 1)
    trip.answers["outputs"] = 500
    save(trip.shard, 1)
    trip.folder.set_stop("it was cancelled", 5)
    ending = trip.end(Outcome.SUCCEEDED)
    assert (ending.outcome, "did not get its outputs" in ending.reason) == (Outcome.YIELDED, True)
    assert 5 < trip.puts.count("outputs") < 15
    assert "checkpoint" not in trip.puts

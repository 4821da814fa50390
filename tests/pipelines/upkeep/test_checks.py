"""The checks that need no service."""

import os
import signal
import subprocess
from functools import partial

import psutil
import pytest
from sqlalchemy import update

from noria.services import upkeep
from noria_core.database.tables import Grant, Job, Listing, Training
from noria_core.errors import NoriaError, Refusal
from noria_core.gateway.snapshot import snapshot_file
from noria_core.jobs import queue
from noria_core.jobs.protocol import SHARD_VARIABLE
from noria_pipelines.market.gateway import update_gateway
from noria_pipelines.market.offers import folder_of
from noria_pipelines.upkeep.checks import gateway
from noria_pipelines.upkeep.checks.databases import check_files
from noria_pipelines.upkeep.checks.faults import Fault, examine, lasting
from noria_pipelines.upkeep.checks.registry import due_champion
from noria_pipelines.upkeep.records import Store
from noria_plugins.scheduler import slot_check
from tests.gateways import gateway_of
from tests.listings import add_listing
from tests.waiting import eventually


def test_only_what_a_second_look_no_longer_finds_is_mended():
    broken = {"mendable", "stubborn", "failing", "hopeless"}

    def fail():
        raise NoriaError("No room.")

    def check():
        mends = {"mendable": partial(broken.remove, "mendable"), "stubborn": lambda: None, "failing": fail}
        yield from (Fault(name, "It is broken.", "Mend it.", mends.get(name)) for name in sorted(broken))

    found = {one.subject: one for one in examine(Store.DVC, None, check, mend=True)}
    assert {name: one.mended for name, one in found.items()} == dict.fromkeys(broken, False) | {
        "mendable": True
    }
    assert found["failing"].remedy == "Mending it failed: No room."


def test_a_difference_that_passes_is_no_fault():
    looks = iter([{"passing", "other"}, {"other", "new"}, {"new"}])
    assert lasting(partial(next, looks), 600) == set()
    assert lasting(lambda: {"lasting"}, 0) == {"lasting"}


def passed(rival=None, **more):
    return {"promoted": True, "rival": rival} | more


@pytest.mark.parametrize(
    ("verdicts", "champion", "due"),
    [
        ([passed(), {"promoted": False, "rival": 1}], 1, 1),
        ([passed(), {"promoted": False, "rival": 1}], 2, 1),
        ([passed(), passed(1, held=True), None], 1, 1),
        ([passed(), passed(1), passed(2)], 1, 3),
        ([passed(), passed(1)], None, 2),
        # Version 3 reached the gate before version 2.
        ([passed(), passed(3), passed(1)], 2, 2),
        ([None], 1, None),
    ],
)
def test_the_champion_follows_from_the_verdicts(verdicts, champion, due):
    trainings = [Training(model_version=number, verdict=one) for number, one in enumerate(verdicts, 1)]
    assert due_champion(trainings, champion) == due


def test_a_damaged_database_file_is_found(context):
    file = context.settings.paths.root / "mlflow/mlflow.db"
    file.parent.mkdir()
    file.write_bytes(context.settings.paths.database_file.read_bytes()[:4096] + b"\xff" * 4096)
    found = {one.subject: one.problem for one in check_files(context.settings)}
    assert "noria.db" not in found
    assert "malformed" in found["mlflow.db"]


def test_nothing_is_compared_with_a_damaged_database(context, monkeypatch):
    monkeypatch.setattr(upkeep.processes, "running_port", lambda home: context.settings.port)
    monkeypatch.setattr(upkeep.stack, "as_running", lambda settings: settings)
    context.settings.paths.database_file.write_text("no database" * 100)
    found = upkeep.verify(context.settings, mend=True)
    assert (found.sound, found.findings[0].subject, found.checked) == (False, "noria.db", {})


def test_services_that_are_down_are_not_compared(context):
    with pytest.raises(Refusal, match="noria up"):
        upkeep.verify(context.settings)


@pytest.mark.parametrize("fault", ["closed", "garbled"])
def test_a_snapshot_that_is_out_of_date_is_written_again(context, monkeypatch, fault):
    def look(mend=False):
        found = examine(Store.GATEWAY, None, partial(gateway.check_snapshot, context.settings), mend=mend)
        return [one.subject for one in found]

    monkeypatch.setattr(gateway, "WRITING_S", 0)
    add_listing(context)
    # The gateway itself does not run, which is a finding too.
    assert look() == ["gateway"]
    if fault == "garbled":
        snapshot_file(context.settings.paths).write_text("{")
    else:
        with context.writing() as session:
            session.execute(update(Listing).values(state="unpublished"))
    assert look() == look() == ["snapshot", "gateway"]
    look(mend=True)
    assert look() == ["gateway"]


def test_a_live_version_that_the_gateway_cannot_load_is_found(context, monkeypatch):
    def look():
        return [one.problem for one in gateway.check_listings(context)]

    monkeypatch.setattr(gateway, "LOADING_S", 0)
    manifest = folder_of(context, add_listing(context).versions[0]) / "manifest.json"
    manifest.rename(aside := manifest.with_name("aside"))
    with gateway_of(context):
        update_gateway(context.settings)
        damaged, unserved = look()
        assert damaged == "Its Bento is missing or damaged."
        assert unserved.startswith("The gateway does not serve version 1")
        assert "manifest.json" in unserved
        aside.rename(manifest)
        examine(Store.GATEWAY, None, partial(gateway.check_listings, context), mend=True)
        assert look() == []


def test_slots_are_compared_with_jobs_and_processes(farm, monkeypatch):
    def look(mend=False):
        found = examine(Store.SLOTS, None, partial(slot_check.check_slots, context), mend=mend)
        return [(one.problem, one.mended) for one in found]

    def change(table, **values):
        with context.writing() as session:
            session.execute(update(table).values(**values))

    monkeypatch.setattr(slot_check, "PATIENCE_S", 0)
    context, _ = farm.context, farm.add("a")
    farm.submit(key="work")
    assert look() == []
    change(Grant, node="head")
    assert look() == [("It holds a slot, and has no process.", False)]

    shard = str(queue.lead_shard(context, "work").files.root)
    process = subprocess.Popen(["sleep", "600"], env=os.environ | {SHARD_VARIABLE: shard})
    # The check has no patience here, and a process takes a moment to show its variables, and to die.
    send = slot_check.family.send
    monkeypatch.setattr(slot_check.family, "send", lambda *which: (send(*which), process.wait(60)))
    try:
        eventually(lambda: SHARD_VARIABLE in psutil.Process(process.pid).environ(), every=0.01)
        assert (look(mend=True), process.poll()) == ([], None)
        change(Job, state="failed")
        assert look(mend=True) == [
            ("It holds a slot on head for a run that is over.", True),
            ("It has processes, and no slot.", True),
        ]
        assert (process.wait(), look()) == (-signal.SIGKILL, [])
    finally:
        process.kill()

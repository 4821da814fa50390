"""A shard's life on this machine, with real processes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from noria.services import processes
from noria_core.jobs.folders import ShardFolder
from noria_core.nodes.records import Outcome
from noria_plugins.nodes import log, node
from noria_plugins.nodes.local import LocalLink
from noria_plugins.nodes.outcomes import Exit, judge
from tests.rigs import FAMILY, NODE
from tests.waiting import eventually

LISTEN = "touch listening; echo ready; until test -e notice; do sleep 0.05; done; touch heard"


def test_a_shard_sees_its_slot_and_its_brief_and_no_credentials(make_rig, monkeypatch):
    for name in ("AIRFLOW__CORE__FERNET_KEY", "NORIA_DATABASE_URL", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "postgresql://noria:hush@127.0.0.1/noria")
    monkeypatch.setenv("HF_ENDPOINT", "theirs")
    rig = make_rig()
    own = {"COLOUR": "blue", "CUDA_VISIBLE_DEVICES": "0"}
    shard = rig.run(["env"], {"cpus": 1.5}, number=1, count=3, variables=own, datasets={"iris": "c1"})
    seen = dict(line.split("=", 1) for line in rig.log().splitlines())
    assert shard.outcome is Outcome.SUCCEEDED
    wanted = {"OMP_NUM_THREADS": "2", "CUDA_VISIBLE_DEVICES": "", "COLOUR": "blue", "HF_ENDPOINT": "theirs"}
    assert seen.items() >= (wanted | {"PET_NPROC_PER_NODE": "1"}).items()
    assert "TF_FORCE_GPU_ALLOW_GROWTH" not in seen
    assert seen["PATH"].startswith(f"{Path(sys.executable).parent}:")
    assert "hush" not in rig.log()
    assert "token-" not in rig.log()
    brief = json.loads(rig.job().shard(1).brief.read_text())
    assert (brief["count"], brief["together"], brief["slot"]["cpus"]) == (3, False, 1.5)
    assert brief["datasets"] == {"iris": str(rig.workspace / "job-datasets" / "c1")}


@pytest.mark.parametrize(
    ("ended", "left", "outcome", "reason"),
    [
        (Exit(0), None, Outcome.SUCCEEDED, ""),
        (Exit(3), None, Outcome.FAILED, "it exited with status 3"),
        (Exit(-9), None, Outcome.FAILED, "it was killed by SIGKILL"),
        (Exit(0, "room"), None, Outcome.SUCCEEDED, ""),
        (Exit(0, "room"), "heard", Outcome.YIELDED, "room"),
        (Exit(0), "heard", Outcome.YIELDED, "another shard of its job was told to stop"),
        (Exit(1, "room"), None, Outcome.YIELDED, "room"),
        (Exit(0, "room", signalled=True), None, Outcome.YIELDED, "room"),
        (Exit(2), "refusal.txt", Outcome.REFUSED, "no rows"),
        (Exit(-9, "room", excess="too much"), "heard", Outcome.FAILED, "too much"),
    ],
)
def test_the_outcome_follows_from_the_exit_and_what_was_left(tmp_path, ended, left, outcome, reason):
    if left:
        (tmp_path / left).write_text("no\0 rows\n")
    assert judge(ended, ShardFolder(tmp_path)) == (outcome, reason)


def test_a_listener_gets_its_notice_and_the_next_run_starts_clean(rig):
    grant = rig.start(f"{LISTEN}; cat notice")
    rig.until(grant, lambda shard: shard.listens)
    rig.stop(grant)
    assert rig.ended(grant).outcome is Outcome.YIELDED
    assert "ready\nit must make room" in rig.log()
    again = rig.run("! test -e notice")
    assert (again.outcome, again.listens) == (Outcome.SUCCEEDED, False)


def test_a_shard_that_ignores_its_notice_is_killed_at_the_earliest_deadline(rig):
    grant = rig.ready(rig.start(f"touch listening; {FAMILY}"))
    family = rig.sleepers(3)
    for grace_s in (600, 0.2, 600):
        rig.stop(grant, grace_s)
    assert rig.ended(grant).outcome is Outcome.YIELDED
    assert processes.wait_for(family, 0) == []


def test_progress_is_reported_unless_it_is_nonsense(rig):
    grant = rig.ready(rig.start("echo ready; sleep 600"))
    files = rig.job().shard(0)
    files.progress.write_text('{"step": 3, "total": 9, "metrics": {"loss": 0.5}}')
    assert rig.until(grant, lambda shard: shard.progress).progress.metrics == {"loss": 0.5}
    files.progress.write_text('{"step": NaN}')
    rig.stop(grant, 0)
    assert rig.ended(grant).progress.step == 3


@pytest.mark.parametrize("victim", ["command", "keeper"])
def test_a_kill_from_outside_fails_the_shard_and_ends_every_child(make_rig, victim):
    rig = make_rig(cgroups=False)
    grant = rig.ready(rig.start(FAMILY))
    family, keeper = rig.sleepers(3), rig.keeper()
    (keeper if victim == "keeper" else next(c for c in keeper.children() if c.name() == "sh")).kill()
    shard = rig.ended(grant)
    assert (shard.outcome, "SIGKILL" in shard.reason) == (Outcome.FAILED, True)
    assert processes.wait_for(family, 0) == []


def test_a_shard_that_ends_on_a_full_disk_keeps_its_own_outcome(rig):
    grant = rig.ready(rig.start("sleep 600 & echo ready; wait; exit 3"))
    (sleeper,) = rig.sleepers(1)
    keeper, folder = rig.keeper(), rig.node_home.run / "grants" / str(grant)
    eventually(lambda: not subprocess.call(["ln", "-s", "/dev/full", folder / ".report"]))
    sleeper.kill()
    eventually((folder / "ending").exists)
    assert processes.wait_for([keeper], 0.5) == [keeper]
    (folder / ".report").unlink()
    assert rig.ended(grant).reason == "it exited with status 3"


def test_a_restarted_scheduler_adopts_a_shard_and_does_not_start_it_again(rig):
    grant = rig.ready(rig.start("echo ready; until test -e go; do sleep 0.05; done; exit 3"))
    assert processes.of_services(rig.node_home) == []
    rig.link = LocalLink(rig.settings, NODE)
    rig.link.start(NODE, rig.launches[grant])
    (rig.job().shard(0).root / "go").touch()
    assert rig.ended(grant).reason == "it exited with status 3"
    assert rig.log().count("ready") == 1


def test_stopping_noria_lets_a_listener_save_its_work(rig):
    grant = rig.ready(rig.start(f"{LISTEN}; echo saved"))
    rig.close()
    assert (rig.ended(grant).outcome, "saved" in rig.log()) == (Outcome.YIELDED, True)


def test_stopping_noria_finds_the_children_of_a_keeper_that_died(rig):
    grant = rig.ready(rig.start(FAMILY))
    family = rig.sleepers(3)
    rig.keeper().kill()
    rig.close()
    assert processes.wait_for(family, 0) == []
    assert rig.ended(grant).outcome is Outcome.FAILED


def test_a_shard_from_before_the_machine_restarted_is_lost(rig, monkeypatch):
    monkeypatch.setattr(node, "boot_id", lambda: "an earlier boot")
    assert rig.run("echo again").outcome is Outcome.LOST
    assert "again" not in rig.log()


def test_a_stop_that_comes_before_its_start_wins(rig):
    launch = rig.plan("echo started")
    rig.stop(launch.grant)
    rig.link.start(NODE, launch)
    assert (rig.shard(launch.grant).outcome, rig.processes()) == (Outcome.YIELDED, [])


def test_a_probe_kills_and_forgets_unwanted_grants_but_not_newer_ones(rig):
    old, new = rig.ready(rig.start(FAMILY)), rig.start(["true"], engine="none")
    family = rig.sleepers(3)
    rig.link.probe(NODE, [], old)
    eventually(lambda: set(rig.link.reports()[NODE].shards) == {new}, 0.1, 120)
    assert processes.wait_for(family, 0) == []
    assert 'the engine "none" does not work on this node' in rig.shard(new).reason


def test_a_missing_program_is_named(rig):
    assert rig.run(["no-such-program"]).reason == 'there is no program "no-such-program" on this node'


def test_keepers_that_keep_dying_fail_the_shard(rig, monkeypatch, tmp_path):
    (tmp_path / "pkgutil.py").write_text("raise SystemExit('a broken installation')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert rig.run(["true"]).reason == "its node could not run it: a broken installation"


def test_a_full_log_keeps_its_beginning_and_its_end(rig):
    rig.run(f"echo first; head -c {log.MOST_BYTES + (1 << 20)} /dev/zero; echo last")
    text = rig.log()
    assert (text[:5], text[-5:]) == ("first", "last\n")
    assert len(text) < log.MOST_BYTES + 2 * log.TAIL_BYTES
    assert "bytes are left out here" in text

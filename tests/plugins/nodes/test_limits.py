"""A shard is held to its slot, by cgroups and by watching."""

import json
import os
import re
import sys
from pathlib import Path

import psutil
import pytest

from noria_core import extensions
from noria_core.errors import Refusal
from noria_core.jobs.records import GpuShare, Slot
from noria_core.nodes.discovery import discover
from noria_core.nodes.records import Outcome
from noria_core.settings import DeclaredGpu, load_settings
from noria_plugins.nodes import cgroups
from tests.waiting import eventually

HOARD = "import time; held = b'x' * (60 << 20); time.sleep(600)"
FORKS = "import os, time; held = b'x' * (60 << 20); os.fork(); os.fork(); time.sleep(600)"
VENDOR = """
import json, pathlib
from noria_core.nodes.records import Gpu
from noria_core.nodes.vendors import Exposure

class Acme:
    def devices(self):
        return [Gpu(number=number, model="Anvil", memory_mb=8000) for number in (0, 1)]

    def memory_by_process(self):
        rows = json.loads(pathlib.Path(__file__).with_name("held.json").read_text())
        return {card: {pid: mb for number, pid, mb in rows if number == card} for card in (0, 1)}

    def expose(self, numbers):
        files = [str(pathlib.Path(__file__).with_name(f"card{number}")) for number in numbers]
        return Exposure(variables={"ACME_CARDS": ",".join(map(str, numbers))}, files=files)
"""
HALF = {"gpus": [GpuShare(number=1, vendor="acme", model="Anvil", fraction=0.5, memory_mb=4000)]}


@pytest.fixture(params=["cgroups", "watching"])
def limited(request, make_rig):
    rig = make_rig(cgroups=request.param == "cgroups")
    if request.param == "cgroups" and not cgroups.allowed():
        pytest.skip("This process may not make cgroups.")
    assert rig.report().offer.limits == request.param
    return rig


@pytest.fixture
def hold(tmp_path, monkeypatch):
    """Installs a vendor's plugin, and sets what its driver says: rows of card, process and MB."""
    (tmp_path / "anvils.py").write_text(VENDOR)
    (tmp_path / "anvils-1.dist-info").mkdir()
    (tmp_path / "anvils-1.dist-info" / "entry_points.txt").write_text("[noria.vendors]\nacme = anvils:Acme\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "anvils", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def hold(*rows):
        (tmp_path / "draft").write_text(json.dumps(rows))
        (tmp_path / "draft").replace(tmp_path / "held.json")

    hold()
    extensions._registered.cache_clear()
    yield hold
    extensions._registered.cache_clear()


def test_memory_is_counted_over_the_whole_tree(limited):
    shard = limited.run(f'python -c "{HOARD}" & setsid python -c "{HOARD}" & wait', {"memory_mb": 100})
    assert shard.outcome is Outcome.FAILED
    assert re.search(r"memory.* share (of|is) 100 MB", shard.reason)
    assert shard.reason in limited.log()
    assert shard.usage.peak_memory_mb >= 100


def test_memory_that_forks_share_counts_once(limited):
    grant = limited.start(["python", "-c", FORKS], {"memory_mb": 100})
    eventually(lambda: len(limited.processes()) == 5, 0.1, 120)
    assert limited.until(grant, lambda shard: shard.usage.memory_mb >= 60).usage.memory_mb < 100
    limited.stop(grant, 0)
    assert limited.ended(grant).outcome is Outcome.YIELDED


def test_a_busy_shard_is_slowed_and_leaves_no_group_behind(limited):
    grant = limited.ready(limited.start("echo ready; while :; do :; done", {"cpus": 0.1}))
    (busy,), groups = limited.keeper().children(), []
    if limited.report().offer.limits == "cgroups":
        groups = [Path(line) for line in next(limited.node_home.run.glob("*/*/cgroups")).read_text().split()]
        stats = [file for group in groups for file in group.glob("cpu.stat")]
        limited.until(grant, lambda _: any(re.search("nr_throttled [1-9]", f.read_text()) for f in stats))
    else:
        for status in (psutil.STATUS_STOPPED, psutil.STATUS_RUNNING):
            limited.until(grant, lambda _, status=status: busy.status() == status)
        assert limited.log().count("--cpus") == 1
    limited.stop(grant)
    assert limited.ended(grant).outcome is Outcome.YIELDED
    assert not any(group.exists() for group in groups)


def test_version_2_is_used_only_where_the_own_group_hands_its_controllers_down(tmp_path):
    """Plain folders stand for the kernel's, which few machines let a test have."""
    own = tmp_path / "groups" / "service"
    own.mkdir(parents=True)
    (tmp_path / "cgroup").write_text("0::/outer/service\n")
    (tmp_path / "mountinfo").write_text(f"1 0 0:1 /outer {own.parent} rw shared:9 - cgroup2 cgroup2 rw\n")
    (own / "cgroup.subtree_control").write_text("pids")
    assert cgroups.Groups.plan("shard", tmp_path) is None
    (own / "cgroup.subtree_control").write_text("cpu memory")
    assert cgroups.Groups.plan("shard", tmp_path).make(Slot(node="n", cpus=1.5, memory_mb=2))
    written = {file.name: file.read_text() for file in (own / "shard").iterdir()}
    assert written == {"memory.max": "2097152", "cpu.max": "150000 100000"}


def test_version_2_is_used_in_a_service_that_systemd_delegates(tmp_path):
    (service := tmp_path / "noria.service").mkdir()
    (tmp_path / "cgroup").write_text("0::/noria.service/noria\n")
    (tmp_path / "mountinfo").write_text(f"1 0 0:1 / {tmp_path} rw shared:9 - cgroup2 cgroup2 rw\n")
    assert cgroups.Groups.plan("shard", tmp_path).folders == [service / "shard"]
    assert (service / "cgroup.subtree_control").read_text() == "+cpu"


def test_a_shard_past_its_disk_is_stopped(rig):
    shard = rig.run("head -c 3145728 /dev/zero > ../checkpoints/0/big; sleep 600", {"disk_mb": 2})
    assert (shard.outcome, shard.reason) == (Outcome.FAILED, "it used 3 MB of disk, and its share is 2 MB")


def test_a_vendors_cards_are_found_unless_others_are_declared(hold):
    settings = load_settings()
    assert {("acme", "Anvil", 1)} <= {(gpu.vendor, gpu.model, gpu.number) for gpu in discover(settings).gpus}
    declared = settings.model_copy(update={"gpus": [DeclaredGpu(memory_mb=100)], "cpus": 7})
    assert ([gpu.memory_mb for gpu in discover(declared).gpus], discover(declared).cpus) == ([100], 7)
    with pytest.raises(Refusal, match='"other", which no plugin provides'):
        discover(settings.model_copy(update={"gpus": [DeclaredGpu(vendor="other", memory_mb=1)]}))


def test_gpu_memory_is_told_apart_by_owner_and_a_shard_past_its_share_is_stopped(hold, make_rig):
    rig = make_rig()
    grant = rig.ready(rig.start("sleep 600 & sleep 600 & echo ready $ACME_CARDS; wait", HALF))
    first, second = (process.pid for process in rig.sleepers(2))
    assert rig.log() == "ready 1\n"

    def foreign():
        return [gpu.foreign_mb for gpu in rig.report().offer.gpus]

    # No process has this id: the driver counts in another namespace.
    hold((0, 2**22 + 1, 300), (1, 2**22 + 2, 4500))
    eventually(lambda: foreign() == [300, 500], 0.1, 120)
    hold((1, os.getpid(), 700), (1, first, 3000))
    eventually(lambda: foreign() == [0, 700], 0.1, 120)
    rig.until(grant, lambda shard: shard.usage.gpu_memory_mb == 3000)
    hold((1, first, 3000), (1, second, 1001))
    assert rig.ended(grant).reason == "it used 4001 MB of the memory of GPU 1, and its share is 4000 MB"


def test_a_sandbox_has_only_the_device_files_of_its_own_cards(hold, make_rig, tmp_path):
    rig = make_rig()
    for number in (0, 1):
        (tmp_path / f"card{number}").touch()
    rig.run(f"cd {tmp_path}; echo card*", HALF, engine="sandbox")
    assert rig.log() == "card1\n"


def test_on_a_share_of_a_card_frameworks_take_memory_as_they_need_it(rig):
    script = "echo $TF_FORCE_GPU_ALLOW_GROWTH $XLA_PYTHON_CLIENT_PREALLOCATE"
    rig.run(script, HALF, variables={"XLA_PYTHON_CLIENT_PREALLOCATE": "own"})
    assert rig.log() == "true own\n"

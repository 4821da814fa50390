import json
from types import SimpleNamespace

import pytest

from noria_core.errors import Refusal
from noria_core.jobs.gathering import variables
from noria_core.nodes.records import Gathering
from tests.shards import launch, prepare, running
from tests.waiting import eventually

SCRIPT = """
import json, os, time
from noria import job

seen = {"leads": job.leads(), "part": job.part([*range(5)]), "port": int(os.environ["MASTER_PORT"])}
with job.checkpoint() as folder:
    (folder / "rank").write_text(os.environ["RANK"])
(job.outputs() / f"{os.environ['RANK']}.json").write_text(json.dumps(seen))
while not job.should_suspend():
    time.sleep(0.05)
"""


def test_two_torchrun_jobs_share_a_node_and_start_a_process_for_each_gpu(tmp_path):
    (script := tmp_path / "train.py").write_text(SCRIPT)
    (one, first), (two, second) = (prepare(tmp_path / str(gpus), launch(gpus=gpus)) for gpus in (0, 2))
    files = [one.outputs / "0.json", two.outputs / "0.json", two.outputs / "1.json"]
    with running(first, "torchrun", script) as a, running(second, "torchrun", script) as b:
        eventually(lambda: a.poll() or b.poll() or all(f.exists() and f.stat().st_size for f in files))
        listening = [{c.laddr for c in run.net_connections() if c.status == "LISTEN"} for run in (a, b)]
        one.files.notice.touch()
        two.files.notice.touch()
    seen = [json.loads(file.read_text()) for file in files]
    assert [(each["leads"], each["part"]) for each in seen] == [
        (True, [0, 1, 2, 3, 4]),
        (True, [0, 2, 4]),
        (False, [1, 3]),
    ]
    assert [file.read_text() for file in two.checkpoint.rglob("rank")] == ["0"]
    for addresses, each in zip(listening, seen, strict=False):
        assert {address.ip for address in addresses} == {"127.0.0.1"}
        assert each["port"] in {address.port for address in addresses}


@pytest.mark.parametrize("own", ["127.0.0.1", "127.0.0.7", "localhost"])
def test_the_interface_is_the_one_with_the_nodes_address(own):
    found = variables(launch(1, 2, gathering=Gathering(address="127.0.0.1", port=1, own_address=own)))
    assert (found["GLOO_SOCKET_IFNAME"], found["NCCL_SOCKET_IFNAME"]) == ("lo", "=lo")


def test_an_address_that_is_not_the_nodes_is_refused():
    place = Gathering(address="203.0.113.1", port=1, own_address="203.0.113.9")
    with pytest.raises(Refusal, match=r"has its address, 203\.0\.113\.9"):
        variables(launch(1, 2, gathering=place))


@pytest.mark.parametrize(("lead", "own"), [("127.0.1.1", "203.0.113.9"), ("203.0.113.9", "127.0.1.1")])
def test_a_gang_with_loopback_on_one_side_only_is_refused(lead, own):
    with pytest.raises(Refusal, match=r"127\.0\.1\.1 is loopback.*setting `address`"):
        variables(launch(1, 2, gathering=Gathering(address=lead, port=1, own_address=own)))


def test_between_nodes_nccl_uses_the_interface_that_the_operator_names(monkeypatch):
    monkeypatch.setenv("NCCL_SOCKET_IFNAME", "ib0")
    monkeypatch.setattr("psutil.net_if_addrs", lambda: {"eth7": [SimpleNamespace(address="203.0.113.9")]})
    found = variables(
        launch(1, 2, gathering=Gathering(address="203.0.113.1", port=1, own_address="203.0.113.9"))
    )
    assert (found["GLOO_SOCKET_IFNAME"], found["NCCL_SOCKET_IFNAME"], found["RANK"]) == ("eth7", "ib0", "1")


def test_shards_that_start_apart_are_not_told_that_they_are_distributed():
    assert not {"RANK", "LOCAL_RANK", "WORLD_SIZE", "PET_NNODES"} & set(variables(launch(2, 3)))

"""A node on another machine: a real worker, Redis, and the store on its port."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
from redis import Redis

from noria.services import processes
from noria_core import cache
from noria_core.errors import Conflict, NoriaError
from noria_core.home import Home
from noria_core.jobs.access import Access
from noria_core.jobs.folders import dataset_folder
from noria_core.nodes.records import Gathering, Outcome
from noria_core.settings import load_settings
from noria_plugins.nodes import broker
from noria_plugins.nodes.remote import CeleryLink
from noria_plugins.nodes.worker import serve
from tests.portals import serving
from tests.rigs import FAMILY, NODE, Rig
from tests.servers import free_port, redis_server
from tests.stores import store_app
from tests.waiting import eventually

__all__ = ["redis_server"]

# Each worker's first acknowledgement fails, as when Redis goes away at that moment.
SERVE = """
import sys
import redis
from kombu.transport.redis import QoS
from noria_core.settings import load_settings
from noria_plugins.nodes.worker import serve

def fail_once(self, tag, plain=QoS.ack):
    QoS.ack = plain
    raise redis.ConnectionError

QoS.ack = fail_once
serve(load_settings(), *sys.argv[1:])
"""
AWAIT_GO = "until test -e ../shared/go; do sleep 0.05; done"


def names(folder):
    return sorted(path.name for path in folder.iterdir())


class Remote(Rig):
    def __init__(self, folder, redis_url):
        settings = load_settings().model_copy(update={"home": folder / "head", "max_upload_gb": 0.001})
        super().__init__(settings, CeleryLink(redis_url), Home(folder / "node"))
        self.redis_url, self.port, self.revoked = redis_url, free_port(), set()
        self.portal = ExitStack()

    def access(self, token):
        launch = self.launches.get(int(token.removeprefix("token-")))
        if launch and launch.grant not in self.revoked:
            datasets = {copy: dataset_folder(self.workspace, copy) for copy in launch.datasets.values()}
            return Access(
                self.job(launch.key), launch.number, 0 if launch.gathering else launch.number, datasets
            )
        return None

    def open_portal(self):
        self.portal.enter_context(serving(store_app(self.settings, self.access), self.port))

    def start_worker(self):
        self.worker = subprocess.Popen(
            [sys.executable, "-c", SERVE, NODE, self.redis_url, f"http://127.0.0.1:{self.port}"],
            env=os.environ | {"NORIA_HOME": str(self.node_home.root)},
        )

    def stop_worker(self, how=signal.SIGTERM):
        self.worker.send_signal(how)
        return self.worker.wait(120)

    def share(self, key, name, text=""):
        self.job(key).shared.mkdir(parents=True, exist_ok=True)
        (self.job(key).shared / name).write_text(text)


@pytest.fixture(scope="module")
def remote(tmp_path_factory, redis_server):
    remote = Remote(tmp_path_factory.mktemp("remote"), redis_server.url)
    remote.open_portal()
    remote.start_worker()
    yield remote
    status = remote.stop_worker()
    remote.close()
    remote.portal.close()
    remote.link.forget(NODE)
    assert status == 0


def test_a_shards_files_go_to_the_node_and_come_back(remote):
    job, data = remote.job("there"), dataset_folder(remote.workspace, "c1")
    remote.give({"code/run.sh": "input "}, "there")
    for file, text in {job.spec: "spec ", job.checkpoint(0) / "old": "old ", data / "rows": "rows\n"}.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    script = f"""cat ../spec.json ../inputs/code/run.sh ../checkpoints/0/old ../../../job-datasets/c1/rows
        mv ../checkpoints/0/old ../checkpoints/0/new; echo 1 > saved; echo [1] > details.json
        echo mine > ../shared/mine; {AWAIT_GO}
        pwd > outputs/where; ln -s /etc/passwd outputs/link; touch ../checkpoints/0/last; echo done"""
    grant = remote.start(script, key="there", datasets={"iris": "c1"})
    live = [job.checkpoint(0) / "new", job.shard(0).details, job.shared / "mine"]
    remote.until(grant, lambda _: all(file.exists() for file in live) and remote.log())
    remote.share("there", "go")
    assert remote.ended(grant).outcome is Outcome.SUCCEEDED
    assert remote.log() == "spec input old rows\ndone\n"
    assert names(job.checkpoint(0)) == ["last", "new"]
    assert names(job.shard(0).outputs) == ["where"]
    assert (job.shard(0).outputs / "where").read_text().startswith(str(remote.node_home.root))

    (data / "rows").write_text("fetched twice\n")
    remote.give({"code/run.sh": "later "}, "there")
    script = "cat ../inputs/code/run.sh ../../../job-datasets/c1/rows; ls outputs"
    remote.run(script, key="there", job=2, datasets={"iris": "c1"})
    assert remote.log() == "spec input old rows\ndone\nlater rows\nwhere\n"

    remote.launches.clear()
    remote.link.probe(NODE, [], grant + 1)
    eventually(lambda: not list(remote.node_home.root.glob("node/workspaces/*/jobs/there")), 0.1, 120)


def test_a_late_shard_of_a_gang_does_not_replace_the_checkpoint_in_use(remote):
    gathering = Gathering(address="127.0.0.1", port=free_port(), own_address="127.0.0.1")
    gang = {"key": "gang", "count": 2, "gathering": gathering}
    first = remote.ready(remote.start(f"touch ../checkpoints/0/unsent; echo ready; {AWAIT_GO}", **gang))
    assert remote.run("ls ../checkpoints/0", number=1, **gang).outcome is Outcome.SUCCEEDED
    assert (remote.log(), remote.job("gang").checkpoint(0).exists()) == ("unsent\n", False)
    remote.share("gang", "go")
    remote.ended(first)
    assert names(remote.job("gang").checkpoint(0)) == ["unsent"]


def test_a_shard_whose_token_is_refused_is_killed_and_sends_nothing(remote):
    grant = remote.ready(remote.start(f"touch ../checkpoints/0/stale listening; {FAMILY}", key="revoked"))
    family = remote.sleepers(3)
    remote.revoked.add(grant)
    assert remote.ended(grant).reason == "its grant has ended"
    assert processes.wait_for(family, 0) == []
    assert not remote.job("revoked").checkpoint(0).exists()


def test_without_the_portal_shards_go_on_and_end_only_when_their_files_have_arrived(remote):
    running = remote.ready(remote.start("echo ready; sleep 600; echo 1 > outputs/result", key="away"))
    (sleeper,) = remote.sleepers(1)
    remote.portal.close()
    try:
        fetching = remote.start(["true"], key="fetching")
        remote.until(fetching, lambda shard: "waiting for its files" in shard.reason)
        remote.stop(fetching)
        assert remote.ended(fetching).outcome is Outcome.YIELDED
        sleeper.terminate()
        remote.until(running, lambda shard: "waiting to send its files" in shard.reason)
        remote.keeper().kill()
    finally:
        remote.open_portal()
    assert remote.ended(running).outcome is Outcome.SUCCEEDED
    assert (remote.job("away").shard(0).outputs / "result").exists()


def test_outputs_past_the_bound_fail_the_shard(remote):
    shard = remote.run("head -c 3000000 /dev/zero > outputs/big", key="big")
    assert shard.outcome is Outcome.FAILED
    assert "refused its outputs: It is larger than 0.001 GB" in shard.reason
    assert shard.reason in remote.log()


def test_a_shard_outlives_its_worker_and_redis(remote, redis_server):
    grant = remote.ready(remote.start(f"echo ready; {AWAIT_GO}; exit 3", key="adopted"))
    with pytest.raises(Conflict, match="already runs"):
        serve(remote.settings.model_copy(update={"home": remote.node_home.root}), NODE, remote.redis_url, "")
    assert remote.stop_worker(signal.SIGINT) == 0
    remote.link.forget(NODE)
    remote.start_worker()
    eventually(remote.report, 0.1, 120)
    redis_server.stop()
    try:
        for call in (remote.link.reports, remote.report, lambda: remote.stop(999)):
            with pytest.raises(NoriaError, match="Redis cannot be reached"):
                call()
    finally:
        redis_server.start()
    eventually(remote.report, 0.1, 120)
    remote.share("adopted", "go")
    # No probe is sent: the worker reports an ending by itself.
    eventually(lambda: remote.link.reports()[NODE].shards[grant].outcome, 0.1, 120)
    assert remote.shard(grant).reason == "it exited with status 3"


def test_probes_do_not_pile_up_and_a_garbled_report_is_skipped(redis_server):
    link, redis = CeleryLink(redis_server.url), Redis.from_url(redis_server.url)
    for newest in range(5):
        link.probe("absent", [], newest)
    redis.hset(broker.REPORTS, "absent", "{")
    assert (redis.llen(broker.queue_of("absent")), redis.ttl(broker.probe_of("absent")) > 0) == (1, True)
    assert "absent" not in link.reports()
    link.forget("absent")
    assert (redis.keys("noria:*:absent"), redis.hexists(broker.REPORTS, "absent")) == ([], False)


def test_without_celery_the_refusal_names_the_extra():
    code = "import sys; sys.modules['celery'] = None; import noria_plugins.nodes.broker"
    assert (
        "`cluster` extra"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )


def test_a_cached_folder_is_swept_only_when_old_and_unused(tmp_path, monkeypatch):
    folder = tmp_path / "data"
    with cache.cached(folder, lambda: None):
        pass
    cache.sweep(tmp_path)
    monkeypatch.setattr(cache, "UNUSED_S", -1)
    with cache.cached(folder, lambda: pytest.fail("It was made again.")):
        cache.sweep(tmp_path)
        assert folder.exists()
    cache.sweep(tmp_path)
    assert not folder.exists()

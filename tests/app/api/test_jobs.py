"""Jobs, clusters and nodes through the client, with the live loop and scripted nodes."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pandas as pd
import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import update

from noria import Client
from noria_core.database.base import now
from noria_core.database.tables import Grant, JobShard, Node
from noria_core.errors import Conflict, Forbidden, NotFound, Refusal
from noria_core.jobs.folders import dataset_folder, job_folder
from noria_core.secrets import load_secrets
from noria_pipelines.jobs.models import register_finished
from tests.people import new_workspace, person
from tests.samples import customers


@pytest.fixture
def connect(farm, portal_url):
    owner = load_secrets(farm.context.settings.paths).api_token
    return lambda who=None, workspace="default": Client(
        portal_url, who.token if who else owner, workspace, progress=False
    )


def test_a_folder_travels_without_what_is_hidden_ignored_or_an_environment(farm, connect, tmp_path):
    node = farm.add("a")
    kept = {"run.sh": "#!/bin/sh", "库/a b.py": "", "keep.log": ""}
    ignores = {".gitignore": "*.log\nbig/\n", ".noriaignore": "\ufeff!keep.log\r\n"}
    for name, text in (
        kept | ignores | dict.fromkeys([".env", "x.log", "big/a", "env/pyvenv.cfg"], "")
    ).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    connect().jobs.submit(["./run.sh", "a b"], tmp_path, env={"SEED": "1"})
    farm.step()
    (launch,) = node.running
    inputs = job_folder(farm.context.folder, launch.key).inputs
    assert {str(file.relative_to(inputs)) for file in inputs.rglob("*") if file.is_file()} == set(kept)
    assert (inputs / "run.sh").stat().st_mode & 0o100
    assert (launch.engine, launch.command, launch.variables) == (
        "sandbox",
        ("./run.sh", "a b"),
        {"SEED": "1"},
    )


def test_what_can_never_start_is_refused_with_what_is_short(farm, connect):
    farm.add("a", gpus=2)
    jobs = connect().jobs
    for asked, message in [
        ({"gpus": 3}, "GPUs: 3 asked, 2"),
        ({"gpus": 1, "gpu_model": "H100"}, "H100"),
        ({"gpu_memory": "41GiB"}, "GPU memory"),
        ({"gpus": 1, "shards": 3, "together": True}, "can never start"),
        ({"gpus": 1.5}, "whole GPUs, or for a fraction"),
        ({"memory": 8}, "with its unit"),
        ({"memory": "0GB"}, "above zero"),
        ({"shards": 2, "fewest_shards": 3}, "at most"),
        ({"cluster": "nope"}, "Choose from: inference, training"),
        ({"env": {"CUDA_VISIBLE_DEVICES": "1"}}, "Noria sets"),
        ({"datasets": ["nope@2"]}, 'no dataset "nope"'),
    ]:
        with pytest.raises(Refusal, match=message):
            jobs.submit(["true"], **asked)
    with pytest.raises(Refusal, match="without a shell"):
        jobs.submit(["python train.py"])
    assert (jobs.list(), list(farm.context.folder.glob("jobs/*"))) == ([], [])


def test_gpus_bring_their_part_of_a_node_unless_cores_and_memory_are_named(farm, connect):
    farm.add("a", gpus=4)
    asked = [{"gpus": 4}, {"gpus": 1, "memory": "1GiB"}, {"gpus": 0.1}, {}]
    needs = [connect().jobs.submit(["true"], **one)["needs"] for one in asked]
    assert [(one["cpus"], one["memory_mb"]) for one in needs] == [
        (8, 65_536),
        (2, 1024),
        (1, 2048),
        (1, 2048),
    ]


def test_a_request_that_will_not_wait_is_answered(farm, connect):
    farm.add("a")
    jobs = connect().jobs

    def submit():
        with ThreadPoolExecutor() as pool:
            answer = pool.submit(jobs.submit, ["true"], gpus=1, wait=False)
            while not answer.done():
                farm.step()
        return answer.result()

    assert submit()["state"] == "running"
    with pytest.raises(Conflict, match="insufficient resources"):
        submit()


def test_people_steer_their_own_jobs_and_see_only_their_own_workspaces(farm, connect):
    farm.add("a")
    elsewhere = new_workspace(farm.context.settings)
    farm.submit(elsewhere)
    author, colleague, admin = (
        connect(person(farm.context, r)) for r in ("developer", "developer", "project-admin")
    )
    job = author.jobs.submit(["true"], gpus=1)["id"]
    farm.step()
    for refused in (
        lambda: author.jobs.submit(["true"], priority="high"),
        lambda: author.jobs.change(job, priority="urgent"),
        lambda: author.trainings.create(dataset="any", priority="high"),
        lambda: colleague.jobs.cancel(job),
    ):
        with pytest.raises(Forbidden):
            refused()
    with pytest.raises(NotFound):
        author.jobs.get(job - 1)
    seen = author.clusters.overview()
    assert ([one["id"] for one in seen["queue"]], seen["running"], seen["used"]["gpus"]) == ([job], [], 1)
    assert elsewhere.workspace not in str([seen, author.clusters.spending()])
    assert admin.jobs.change(job, priority="high")["priority"] == "high"


def test_a_script_reads_a_masked_copy_of_a_dataset_which_goes_when_the_dataset_does(farm, connect):
    node, client, frame = farm.add("a"), connect(), customers(30)
    client.datasets.create("people", frame, sensitive=[frame.columns[1]])
    jobs = [client.jobs.submit(["true"], datasets=[name])["id"] for name in ("people", "people@1")]
    farm.step()
    (copy,) = {launch.datasets["people"] for launch in node.running}
    table = pd.read_csv(dataset_folder(farm.context.folder, copy) / "data.csv")
    assert (len(table), table[frame.columns[1]].nunique(), table.columns[-1]) == (30, 1, "split")
    for job in jobs:
        farm.end(job)
    client.datasets.delete("people")
    assert not dataset_folder(farm.context.folder, copy).exists()


def test_progress_gives_a_finish_and_shards_that_lag_or_wait_are_marked(farm, connect):
    node = farm.add("a", gpus=3)
    job = farm.submit(shards=4)
    with farm.context.writing() as session:
        long_ago = now() - timedelta(seconds=1000)
        session.execute(update(JobShard).values(since=long_ago, noted_at=None))
        session.execute(update(Grant).values(first_step=0, first_step_at=long_ago, created_at=long_ago))
    farm.restart()
    for launch, step in zip(node.running, (500, 500, 100), strict=True):
        node.report(launch.grant, progress={"step": step, "total": 1000, "metrics": {"loss": 0.5}})
    farm.step(2)
    found = farm.job(job)
    assert [shard.alert for shard in found.shards] == [None, None, "slow", "long-wait"]
    left = [
        (shard.finish_at - shard_now).total_seconds() for shard_now in [now()] for shard in found.shards[:3]
    ]
    assert left == pytest.approx([1000, 1000, 9000], rel=0.1)
    assert (found.done, found.metrics, found.finish_at) == (0.275, {"loss": 0.5}, None)
    assert connect().clusters.spending()[0]["gpu_hours"] == pytest.approx(3000 / 3600, rel=0.1)


def test_logs_come_whole_and_outputs_follow_no_link(farm, connect, tmp_path):
    node, jobs = farm.add("a"), connect().jobs
    job = jobs.submit(["true"])["id"]
    farm.step()
    folder, text = job_folder(farm.context.folder, node.running[0].key), "训练\n" * 100_000
    folder.log(0).parent.mkdir()
    folder.log(0).write_text(text)
    (folder.shard(0).outputs / "result.txt").write_text("42")
    (folder.shard(0).outputs / "link").symlink_to(farm.context.settings.paths.secrets_file)
    with pytest.raises(Conflict, match="has not ended"):
        jobs.outputs(job, tmp_path)
    farm.end(job)
    register_finished(farm.context.settings)
    assert "".join(jobs.logs(job, follow=True)) == text
    assert zipfile.ZipFile(io.BytesIO(jobs.outputs(job, tmp_path).read_bytes())).namelist() == ["result.txt"]
    jobs.delete(job)
    assert (folder.root.exists(), jobs.list(), connect().clusters.spending()[0]["jobs"]) == (False, [], 1)


def test_a_cluster_goes_only_without_jobs_and_nodes_of_its_own(farm, connect):
    client = connect()
    client.clusters.create("night", policy="throughput")
    farm.add("a", clusters=["night"])
    client.clusters.set_quota("night", "default", gpus=1)
    job = farm.submit(cluster="night")
    for message, mend in (
        ("jobs that have not ended", lambda: farm.end(job)),
        ("in no other cluster", lambda: client.nodes.change("a", clusters=["night", "training"])),
    ):
        with pytest.raises(Conflict, match=message):
            client.clusters.delete("night")
        mend()
    client.clusters.delete("night")
    assert (client.nodes.get("a")["clusters"], client.jobs.get(job)["cluster"]) == (["training"], "night")
    with pytest.raises(Refusal, match="Choose from"):
        client.clusters.change("training", policy="fastest")


def test_a_join_token_works_once_in_time_and_for_the_same_release(farm, connect, portal):
    def join(ticket, version=portal.app.version):
        body = {"token": ticket["token"], "version": version, "address": "a.lan", "offer": {"cpus": 2}}
        return portal.browser().post("/api/v1/node-joins", json=body)

    nodes = connect().nodes
    replaced, ticket = nodes.add("a"), nodes.token("a")
    assert "Install" in join(ticket, "0.0.1").json()["detail"]
    assert [join(one).status_code for one in (replaced, ticket, ticket)] == [401, 200, 401]
    late = nodes.token("a")
    with farm.context.writing() as session:
        session.get_one(Node, "a").join_until = now()
    assert join(late).status_code == 401


def test_prometheus_reads_the_metrics(farm, portal):
    farm.add("a", gpus=2)
    farm.submit(gpus=0.5)
    farm.submit(gpus=2)
    families = text_string_to_metric_families(portal.owner.get("/api/v1/scheduler/metrics").text)
    values = {(s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples}
    assert values["noria_cluster_gpus", "free", "training"] == 1.5
    assert values["noria_node_memory_bytes", "a", "used"] == 2 << 30
    assert values["noria_jobs", "training", "waiting"] == values["noria_node_healthy", "a"] == 1
    assert values["noria_gpu_seconds_total", "default"] > 0

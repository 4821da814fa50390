"""The team set-up loses S3, Redis or a node in the middle of work. Each test goes on from the one before."""

import json
import time

import pytest

from noria.services import processes
from noria.services import stack as services
from noria_core.database.tables import Job
from noria_core.errors import NoriaError
from noria_core.home import Home
from noria_core.jobs.folders import job_folder
from noria_core.settings import load_settings
from noria_pipelines.registry import client as registry
from tests.backed_up import lend_label_studio
from tests.people import new_workspace
from tests.samples import TARGET, customers
from tests.team_sites import running_site
from tests.waiting import eventually

pytestmark = pytest.mark.installations

SCRIPT = """
import time
from noria import job

print("resumed" if job.resume() else "began", flush=True)
with job.checkpoint() as folder:
    (folder / "state").touch()
while not (job.outputs().parents[1] / "shared" / "go").exists():
    time.sleep(0.1)
print("done")
"""


class Waiting:
    """A job whose checkpoint has reached the head, and that ends when it is let go."""

    def __init__(self, site):
        context, self._jobs = site.team.context, site.team.client.jobs
        self.id = self._jobs.submit(["python", "-c", SCRIPT], memory="200MiB")["id"]
        self._folder = job_folder(context.folder, context.get(Job, self.id).key)
        eventually(lambda: list(self._folder.checkpoint(0).rglob("state")) and self.log())

    def log(self):
        return "".join(self._jobs.logs(self.id))

    def let_go(self):
        self._folder.shared.mkdir(exist_ok=True)
        (self._folder.shared / "go").touch()

    def runs(self):
        return [(run["node"], run["outcome"]) for run in reversed(self._jobs.get(self.id)["runs"])]


@pytest.fixture
def _own_home():
    """The site has one."""


@pytest.fixture(scope="module")
def site(tmp_path_factory, noria):
    with running_site(tmp_path_factory.mktemp("outages"), noria) as site:
        site.home.root.mkdir()
        site.home.settings_file.write_text(f"node_silence_s = 10\n{site.file.read_text()}")
        site.run("up")
        site.enter(new_workspace(load_settings()).workspace)
        yield site


def findings(site):
    return json.loads(site.noria("verify", "--json").stdout)["findings"]


def health(site, node):
    return site.team.client.nodes.get(node)["health"]


def test_an_upload_without_s3_makes_no_version_and_can_be_sent_again(site):
    datasets = site.team.client.datasets
    with site.s3.cut(), pytest.raises(NoriaError, match="Check the setting storage"):
        datasets.create("rows", customers(100), target=TARGET)
    assert datasets.list() == []
    datasets.create("rows", customers(100), target=TARGET)
    with site.s3.cut("PUT"), pytest.raises(NoriaError, match="Check the setting storage"):
        datasets.replace("rows", customers(120))
    assert findings(site) == []
    datasets.replace("rows", customers(130))
    assert [(one["number"], one["items"]) for one in datasets.versions("rows")] == [(2, 130), (1, 100)]


def test_a_run_without_s3_says_so_and_goes_on_when_started_again(site):
    team, trainings = site.team, site.team.client.trainings

    def fails_in(step):
        status = team.wait(run)
        assert status.steps[step] == "failed"
        assert status.failure.message.startswith("s3://noria/production/mlflow failed")

    with site.s3.cut():
        run = trainings.create(dataset="rows", name="churn", budget=1, algorithms=["linear"])["dag_run_id"]
        fails_in("register")
    trainings.start(run)
    eventually(lambda: trainings.get(run)["version"], every=0.1)
    with site.s3.cut():
        fails_in("publish")
    trainings.start(run)
    assert team.wait(run).listing
    site.key = team.client.models.new_key("churn")["api_key"]
    assert site.ask(site.public).json()["version"] == 1
    with registry.connect(team.context) as mlflow:
        runs = mlflow.search_runs([mlflow.get_experiment_by_name("churn").experiment_id])
        assert (len(runs), len(mlflow.search_model_versions())) == (1, 1)


def test_a_job_on_a_node_outlasts_a_minute_without_redis(site):
    client, site.node = site.team.client, site.join("a")
    eventually(lambda: health(site, "a") == "healthy", every=1)
    client.nodes.suspend("head")
    job = Waiting(site)
    site.redis.stop()
    try:
        # Celery's own next try would then come later than a node may be silent.
        time.sleep(58)
        assert health(site, "a") == "unhealthy"
    finally:
        site.redis.start()
    eventually(lambda: health(site, "a") == "healthy", every=1)
    job.let_go()
    client.jobs.wait(job.id)
    assert (job.runs(), job.log()) == ([("a", "succeeded")], "began\ndone\n")


def test_a_training_goes_on_when_its_killed_node_is_back(site):
    team = site.team
    run = team.client.trainings.create(dataset="rows", name="later", budget=15, algorithms=["lightgbm"])["id"]
    first = team.wait(run, lambda it: it.job and it.job.state == "running" and it.progress).job
    site.node.unplug()
    site.node = site.start_node("a")
    assert team.wait(run).version == 1
    assert team.client.jobs.get(first.id)["runs"][-1]["outcome"] in ("failed", "lost")


def test_a_job_resumes_elsewhere_when_its_killed_node_stays_away(site):
    client, job = site.team.client, Waiting(site)
    site.node.unplug()
    client.nodes.activate("head")
    job.let_go()
    client.jobs.wait(job.id)
    assert (job.runs(), job.log()) == ([("a", "lost"), ("head", "succeeded")], "began\nresumed\ndone\n")
    site.node = site.start_node("a")
    eventually(lambda: health(site, "a") == "healthy", every=1)
    eventually(lambda: not list((site.folder / "a").glob("node/workspaces/*/jobs/*")))


def test_nothing_is_lost_or_left_over(site):
    assert findings(site) == []
    site.run("gc")
    assert findings(site) == []
    assert processes.of_home(Home(site.folder / "a")) == []


def test_a_copy_is_restored_onto_the_same_servers(site, monkeypatch):
    def holdings():
        rows = site.team.client.datasets.read("rows").to_dict()
        return rows, site.ask(site.public).json()["predictions"]

    held, original = holdings(), load_settings()
    site.run("backup", archive := site.folder / "team.tar.gz")
    site.run("down")
    (copy := Home(site.folder / "copy")).root.mkdir()
    copy.settings_file.write_text(site.settings_for("copy"))
    monkeypatch.setenv("NORIA_HOME", str(copy.root))
    site.started.callback(services.down, load_settings())
    site.run("restore", archive)
    lend_label_studio(original, copy.root)
    site.run("up")
    site.enter(site.team.code)
    assert (holdings(), findings(site)) == (held, [])

"""An embedded installation moves onto deploy/team, and works there. Each test goes on from the one before."""

import json
import re
import shutil
import socket
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Event

import pytest

from noria import Client
from noria.services import processes
from noria.services import stack as services
from noria_core.database.creation import connect
from noria_core.settings import load_settings
from noria_core.stores import databases
from noria_pipelines.backups.archive import read_manifest
from noria_pipelines.predictions.reading import flush_log
from noria_pipelines.registry import client as registry
from tests.flow.desks import Worker, voter
from tests.joined_nodes import NORIA
from tests.people import new_workspace
from tests.samples import AGE, TARGET, class_at, customers
from tests.team_sites import ROW, running_site
from tests.waiting import eventually

pytestmark = pytest.mark.installations


@pytest.fixture
def _own_home():
    """The site has one."""


@pytest.fixture(scope="module")
def site(tmp_path_factory, noria):
    with running_site(tmp_path_factory.mktemp("team"), noria) as site:
        yield site


def holdings(site):
    client = site.team.client
    return {
        "versions": client.datasets.versions("votes"),
        "rows": client.datasets.read("churn", labelled=True).to_dict(),
        "labels": client.labels.find("votes"),
        "trainings": [(one["id"], one["state"]) for one in client.trainings.list()],
        "steps": client.trainings.get(site.first_run)["steps"],
        "result": client.trainings.get(site.first_run)["result"],
        "votes": {
            task["id"]: [(one["id"], one["result"], one["created_at"]) for one in task["annotations"]]
            for task in site.worker.tasks(site.assignment, 1)
        },
        "answer": site.ask(load_settings().gateway_urls[-1]).json()["predictions"],
    }


def test_an_embedded_installation_has_a_model_and_is_in_the_middle_of_a_round(site):
    site.run("up")
    site.enter(new_workspace(load_settings()).workspace)
    team, unlabelled = site.team, customers(120)
    unlabelled.loc[:3, TARGET] = None
    site.first_run = team.start(customers(120), name="churn", target=TARGET, budget=1)
    site.waiting_run = team.start(unlabelled, name="votes", target=TARGET, label=True, votes=1, budget=1)
    site.assignment = team.wait(site.waiting_run, lambda it: it.steps["label"] == "deferred").assignment.id
    site.worker = Worker(team)
    assert site.worker.client.assignments.take(site.assignment) == 4
    vote = voter(team.client.assignments.get(site.assignment))
    site.worker.submit(site.worker.tasks(site.assignment, 1)[0], vote("007")).raise_for_status()
    assert team.wait(site.first_run).state == "trained"
    team.client.monitors.start("churn", window=30)
    site.key = team.client.models.new_key("churn")["api_key"]


def test_a_move_that_is_killed_or_fails_leaves_it_working(site):
    site.before = holdings(site)
    with subprocess.Popen([NORIA, "move", site.file], stderr=subprocess.PIPE, text=True) as moving:
        assert moving.stderr.readline().startswith("Preparing")
        eventually(lambda: processes.of_program(site.home, "upgrade"))
        moving.kill()
    assert holdings(site) == site.before

    only_s3 = site.folder / "only-s3.toml"
    only_s3.write_text(re.sub("database_url = .*", "", site.file.read_text()))
    with socket.create_server(("127.0.0.1", site.port + 5)):
        failed = site.noria("move", only_s3)
    assert (failed.returncode, f"port {site.port + 5} " in failed.stderr) == (2, True), failed.stderr
    assert ("Stopping the services" in failed.stderr, site.home.settings_file.exists()) == (True, False)
    assert holdings(site) == site.before


def test_it_can_go_back_before_new_work_is_done(site):
    (trial := site.folder / "trial.toml").write_text(site.settings_for("trial"))
    site.run("move", trial)
    site.run("down")
    (kept,) = site.home.root.glob("before-move/*")
    subprocess.run(["cp", "-R", *kept.iterdir(), site.home.root], check=True)
    site.run("up")
    assert (load_settings().database_url, load_settings().storage) == (None, None)
    assert holdings(site) == site.before
    assert json.loads(site.run("verify", "--json"))["findings"] == []


def test_it_moves_with_one_command_and_loses_nothing(site):
    assert site.public in site.run("move", site.file)
    site.enter(site.team.code)
    assert not any(database.file.exists() for database in databases(load_settings()))


def test_all_that_it_held_is_now_read_from_postgresql_and_s3(site):
    shutil.rmtree(site.team.context.folder / "datasets/.dvc/cache")
    assert holdings(site) == site.before
    for database in databases(load_settings()):
        with closing(connect(database)) as connection:
            assert connection.execute("SELECT FROM pg_tables WHERE schemaname = 'public'").rowcount > 40
    with registry.connect(site.team.context) as mlflow:
        version = registry.get_version(mlflow, "churn", registry.champion_number(mlflow, "churn"))
        with registry.downloaded(mlflow, version, registry.MODEL_ARTIFACT) as folder:
            assert (folder / "MLmodel").exists()
    assert not (site.home.root / "mlflow/artifacts").exists()


def test_two_nodes_join_through_the_proxy(site):
    nodes, workers = site.team.client.nodes, [site.join(name).worker for name in "ab"]

    def healthy():
        assert [worker.poll() for worker in workers] == [None, None]
        return [node["health"] for node in nodes.list()] == ["healthy"] * 3

    eventually(healthy, every=2)
    nodes.suspend("head")


def test_the_round_goes_on_and_the_nodes_train(site):
    team, worker = site.team, site.worker
    vote = voter(team.client.assignments.get(site.assignment))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(site.certificate))
        patch.setenv("NO_PROXY", "*")
        remote = Client(site.public, team.developer.token, workspace=team.code, progress=False)
    again = remote.trainings.create(customers(300), name="churn", target=TARGET, budget=1)["dag_run_id"]
    assert len(worker.work(site.assignment, 1, lambda task: vote(class_at(task["data"]["row"][AGE])))) == 3
    ended = [team.wait(run) for run in (site.waiting_run, again)]
    assert [status.state for status in ended] == ["trained"] * 2, [status.failure for status in ended]
    assert Counter(item["origin"] for item in team.client.labels.find("votes"))["votes"] == 4
    for status in ended:
        assert team.client.jobs.get(status.job.id)["shards"][0]["slot"]["node"] in ("a", "b")


def test_both_gateways_follow_a_publish_and_a_revoked_key(site):
    models, urls = site.team.client.models, [*load_settings().gateway_urls, site.public]
    for version in (1, 2):
        models.publish("churn", version)
        assert [site.ask(url).json()["version"] for url in urls] == [version] * 3
    key = models.new_key("churn")
    assert [site.ask(url, key["api_key"]).status_code for url in urls] == [200] * 3
    models.revoke_key("churn", key["id"])
    assert [site.ask(url, key["api_key"]).status_code for url in urls] == [401] * 3


def subscribed(site, quota):
    site.team.client.market.change_terms("churn", quota=quota)
    consumer = Worker(site.team, "consumer").client
    number = consumer.subscriptions.add("churn")["id"]
    return consumer.models.new_key("churn")["api_key"], lambda: consumer.subscriptions.get(number)["used"]


def test_a_quota_the_meter_and_the_log_count_over_both(site):
    (key, used), predictions = subscribed(site, 100), site.team.client.predictions
    flush_log(load_settings())
    logged = predictions.status("churn")["rows"]
    with ExitStack() as held, ThreadPoolExecutor(8) as threads:
        callers = [held.enter_context(site.caller(url, key)) for url in load_settings().gateway_urls]
        answers = list(threads.map(lambda one: one.post("predict", json={"rows": [ROW]}), callers * 60))
    assert Counter(answer.status_code for answer in answers) == {200: 100, 429: 20}
    truths = [{"request_id": one.json()["request_id"], "truth": "NA"} for one in answers if one.is_success]
    with site.caller(site.public, key) as caller:
        assert caller.post("truth", json={"truths": truths}).json()["stored"] == 100
    assert predictions.status("churn")["rows"] == logged + 100
    assert eventually(lambda: (count := used()) >= 100 and count, every=1) == 100


def test_no_call_is_lost_when_a_gateway_is_killed_under_load(site):
    (key, _), quota, callers, half_way = subscribed(site, 1000), 1000, 8, Event()
    running = [one for one in processes.of_program(site.home, "gateway") if "noria_serving" in one.cmdline()]

    def call_until_refused():
        seen = Counter()
        with site.caller(site.public, key) as caller:
            while not seen[429] and seen.total() <= quota:
                seen[caller.post("predict", json={"rows": [ROW]}).status_code] += 1
                if seen.total() == 40:
                    half_way.set()
        return seen

    with ThreadPoolExecutor(callers) as threads:
        calling = [threads.submit(call_until_refused) for _ in range(callers)]
        assert half_way.wait(120)
        (first,) = running
        first.kill()
    seen = sum((one.result() for one in calling), Counter())
    print(f"With a gateway killed: {dict(seen)}")
    assert seen.keys() == {200, 429}
    assert quota - callers <= seen[200] <= quota, "only the calls that it had in hand count twice"
    eventually(lambda: services.status(load_settings()).healthy, every=3)
    assert site.ask(load_settings().gateway_urls[0], key).status_code == 429


def test_a_monitor_judges_the_calls_of_both(site):
    client = site.team.client
    client.nodes.activate("head")
    assert client.monitors.look("churn")["failure"] is None
    assert "drift" in {alarm["kind"] for alarm in client.monitors.alarms("churn")}


def test_each_gateway_gets_a_lane_of_its_own(site):
    serving = site.team.client.serving
    serving.place("churn", fewest_lanes=1, most_lanes=1, cpus=0.2)
    eventually(
        lambda: [lane["state"] for lane in serving.status("churn")["lanes"]] == ["running"] * 2, every=2
    )
    assert [site.ask(url).json()["version"] for url in load_settings().gateway_urls] == [2, 2]


def test_it_is_sound_and_can_be_backed_up(site):
    assert json.loads(site.run("verify", "--json"))["findings"] == []
    made = json.loads(site.run("backup", "--json"))
    manifest = read_manifest(Path(made["file"]))
    assert (manifest.engine, len(manifest.databases), made["left_out"]) == ("postgresql", 4, [])

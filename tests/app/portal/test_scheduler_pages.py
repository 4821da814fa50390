"""The pages of clusters and jobs, and their forms, with the live scheduler and scripted nodes."""

import html
import re

import pytest

from noria.portal.languages import translate_message
from noria_core.database.tables import Cluster, Job, Training
from noria_core.jobs.folders import job_folder
from noria_core.jobs.records import Progress, Usage
from noria_core.settings import Service
from noria_core.states import TrainingState
from noria_pipelines.cluster import overview
from noria_pipelines.runs import ledger
from noria_pipelines.runs.airflow import DagRun
from tests.furniture import furnish, uploaded, zipped
from tests.people import new_workspace, person

HOSTILE = "<script>alert(1)</script>\" onload='x' {{ 7*7 }} %(a)s"


@pytest.fixture
def admin(farm, portal):
    member = person(farm.context, "workspace-admin")
    portal.owner.patch(f"/api/v1/accounts/{member.username}", json={"platform_admin": True})
    return portal.signed_in(member)


def words(answer):
    """What a person reads."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", answer.raise_for_status().text)).split())


def done(browser, url, **fields):
    answer = browser.submit(url, **fields)
    assert answer.status_code == 200, answer.text
    return answer


def log_of(farm, job, shard=0):
    file = job_folder(farm.context.folder, farm.context.get(Job, job).key).log(shard)
    file.parent.mkdir(parents=True, exist_ok=True)
    return file


def test_a_developer_sees_every_machine_and_only_their_own_jobs(farm, portal):
    node, other = farm.add("a", gpus=2), new_workspace(farm.context.settings, "Rivals")
    held = node.offer.gpus[1].model_copy(update={"foreign_mb": 10_240})
    node.offer = node.offer.model_copy(update={"gpus": (node.offer.gpus[0], held)})
    farm.add("b").is_silent = True
    farm.step(6)
    farm.submit(other, key="theirs", gpus=0.75)
    farm.submit(key="first", gpus=0.5)
    waiting = farm.job(farm.submit(key="second", gpus=2, priority="low"))
    browser = portal.signed_in(person(farm.context, "developer"))

    page = words(browser.get("/cluster"))
    assert "GPUs 1.25 / 3 0.5 free" in page
    assert "Unhealthy it has fallen silent" in page
    assert re.search(rf"1 second #\d+ · Default · admin {waiting.reason} 2 GPU", page)
    assert [word for word in ("theirs", "Rivals", "Add node") if word in page] == []
    assert "Not shown: 1" in words(browser.get("/cluster/queue"))
    card = words(browser.get("/cluster/nodes/a"))
    assert ("10 GiB" in card, "first" in card, "theirs" in card) == (True, True, False)
    assert re.findall(r'/cluster/nodes/(\w+)"', browser.get("/cluster/nodes?health=unhealthy").text) == ["b"]
    browser.get("/language/zh-Hans")
    chinese = words(browser.get("/cluster"))
    assert ("节点已失联" in chinese, waiting.reason in chinese) == (True, False)


def test_an_admin_makes_changes_and_deletes_a_cluster(farm, admin):
    rows = {
        "start": ["", "22:00"],
        "end": ["", "06:00"],
        "nodes": ["", "2"],
        "days_0": "sun",
        "days_1": "fri",
    }
    done(admin, "/cluster/new-cluster", code="night", description="Old", lends="true", **rows)
    scaling = overview.describe_cluster(farm.admin, "night").scaling
    assert (scaling.lends, scaling.by_load, [one.days for one in scaling.timetable]) == (
        True,
        False,
        [("fri",)],
    )
    assert 'value="22:00"' in admin.get("/cluster/clusters/night/settings").text
    assert "allows 1 at most" in admin.submit("/cluster/clusters/night/settings", most_nodes=1, **rows).text

    done(admin, "/cluster/clusters/night/settings", policy="throughput", description="")
    done(admin, "/cluster/clusters/night/quotas", workspace="default", gpus=2, most_gpus=3, most_cpus="")
    night = overview.describe_cluster(farm.admin, "night")
    assert (night.policy, night.description, night.scaling.timetable) == ("throughput", "", ())
    assert "0 / 2 2 free 3 at most" in words(admin.get("/cluster/clusters/night"))
    done(admin, "/cluster/clusters/night/quotas/default/remove")
    assert overview.describe_cluster(farm.admin, "night").workspaces == ()
    done(admin, "/cluster/clusters/night/delete")
    assert admin.get("/cluster/clusters/night").status_code == 404


def test_an_admin_takes_a_node_from_its_join_command_to_its_deletion(farm, admin):
    url, declared = "/cluster/nodes/new", {"gpus": 2, "gpu_memory": "40GiB"}
    tickets = [
        words(done(admin, "/cluster/nodes", name="new", clusters="training", **declared)),
        words(done(admin, f"{url}/token")),
    ]
    assert len({re.search(r"noria node join \S+ --token (nj_\S+)", one)[1] for one in tickets}) == 2
    assert "nj_" not in admin.get(url).text
    done(admin, url, clusters=["training", "inference"], level=3)
    assert admin.submit(url, level=4).status_code == 422
    done(admin, f"{url}/set-aside", cards="1")
    assert re.findall('name="cards" value="(.*?)"', admin.get(url).text) == ["1 0", ""]
    done(admin, f"{url}/set-aside", cards="")
    node = farm.node("new")
    assert (node.level, len(node.clusters), [gpu.set_aside for gpu in node.gpus]) == (3, 2, [False, False])

    done(admin, f"{url}/suspend")
    done(admin, f"{url}/activate")
    assert "Suspend the node" in admin.submit(f"{url}/delete").text
    done(admin, f"{url}/suspend")
    done(admin, f"{url}/delete")
    assert admin.get(url).status_code == 404


def test_a_jobs_page_shows_its_shards_and_steers_them(farm, admin):
    node = farm.add("a", gpus=2)
    job = farm.submit(shards=3)
    url, progress = f"/w/default/jobs/{job}", Progress(step=30, total=120, metrics={"loss": 0.25})
    node.report(node.running[0].grant, progress=progress, usage=Usage(memory_mb=512))
    farm.step()
    with farm.context.writing() as session:
        session.get_one(Cluster, "training").long_wait_s = 1e-6
    page = admin.get(url)
    assert [one for one in ("30 / 120", "loss 0.2500", "512 MiB / 2 GiB") if one not in words(page)] == []
    assert re.findall(r'<tr class="alert">\s*<td><b>(\d)', page.text) == ["0", "2"]
    assert "2 Waiting Long wait Number 1:" in words(page)

    farm.add("b", gpus=2)
    done(admin, f"{url}/move", shard=1, node="b", cluster="training")
    done(admin, f"{url}/priority", priority="high")
    farm.obey()
    assert ([one.slot.node for one in farm.job(job).shards], farm.job(job).priority) == (
        ["a", "b", "b"],
        "high",
    )
    assert "Stopped it was moved" in words(admin.get(url))
    for move, state in (("suspend", "suspended"), ("resume", "running"), ("cancel", "cancelled")):
        assert f'action="{url}/{move}"' in admin.get(url).text
        done(admin, f"{url}/{move}")
        farm.obey()
        assert f'href="{url}"' in admin.get(f"/w/default/jobs?state={state}").text
        assert f'action="{url}/{move}"' not in admin.get(url).text
    farm.context.update(farm.context.get(Job, job), models=[])
    done(admin, f"{url}/delete")
    assert "No jobs yet" in words(admin.get("/w/default/jobs"))


def test_a_log_is_shown_from_its_end_and_followed_until_the_job_ends(farm, admin):
    farm.add("a")
    job = farm.submit()
    (log := log_of(farm, job)).write_text(text := "oldest\n" + "." * 300_000 + "\n\x1b[32mnewest\x1b[0m\n")
    page = admin.get(f"/w/default/jobs/{job}").text
    assert ("oldest" in page, "\nnewest\n" in page) == (False, True)
    onward = re.search(r'hx-get="([^"]*/log\?[^"]*)"', page)[1]
    log.write_text(text + "later\n")
    piece = admin.get(onward)
    assert (words(piece), "hx-get" in piece.text) == ("later", True)
    farm.end(job)
    assert "hx-get" not in admin.get(onward).text
    assert admin.get(f"/w/default/jobs/{job}/log.txt").text == text + "later\n"


def test_a_zipped_script_is_submitted_and_all_that_it_says_stays_text(farm, admin, tmp_path):
    node = farm.add("a", description=HOSTILE)
    upload = uploaded(farm.context, zipped(tmp_path / "code.zip", {"code/train.py": "pass"}))
    form = {"upload": upload, "name": HOSTILE, "command": "python train.py '<script>alert 1'", "env": "A=b=c"}
    for wrong, advice in (
        ({"command": "a 'b"}, "not closed"),
        ({"env": "A"}, "NAME="),
        ({"gpus": 9}, "never"),
    ):
        assert advice in admin.submit("/w/default/new-job", **form | wrong).text
    url = done(admin, "/w/default/new-job", **form).headers["hx-redirect"]
    farm.step()
    (launch,) = node.running
    assert (launch.command, launch.variables) == (("python", "train.py", "<script>alert 1"), {"A": "b=c"})
    assert [file.name for file in job_folder(farm.context.folder, launch.key).inputs.iterdir()] == [
        "train.py"
    ]

    node.report(launch.grant, progress=Progress(step=1, metrics={HOSTILE: None}))
    log_of(farm, launch.job).write_text(HOSTILE)
    farm.step()
    pages = [admin.get(one) for one in (url, f"{url}/log", "/cluster", "/cluster/nodes/a", "/w/default/jobs")]
    farm.end(launch.job, "refused", reason=HOSTILE)
    for page in (*pages, admin.get(url), admin.get("/w/default/jobs")):
        assert HOSTILE in words(page)
        assert [sign for sign in ("<script>alert", " onload='") if sign in page.text] == []


def test_a_waiting_training_says_why_and_links_to_its_job(farm, admin, tmp_path, monkeypatch):
    monkeypatch.setattr(DagRun, "state", lambda run: "running")
    monkeypatch.setattr(DagRun, "task_states", lambda run: {"train": "deferred"})
    farm.add("a")
    training = farm.context.get(Training, furnish(farm.context, tmp_path).id)
    farm.context.update(training, state=TrainingState.TRAINING)
    farm.submit()
    job = farm.job(farm.submit(key=ledger.job_key(training), priority="low"))
    page = admin.get(f"/w/default/trainings/{training.id}")
    assert f"Number 1 in the queue: {job.reason}." in words(page)
    assert f'href="/w/default/jobs/{job.id}"' in page.text


def test_only_the_embedded_pages_may_be_framed_and_they_change_nothing(farm, portal, admin):
    farm.add("a")
    job = farm.submit()
    seen, found = set(), {"/embedded/cluster"}
    while found:
        seen.add(url := found.pop())
        page = admin.get(url).raise_for_status()
        assert page.headers["content-security-policy"].endswith(portal.settings.link_to(Service.AIRFLOW))
        assert 'method="post"' not in page.text
        assert admin.get(url.removeprefix("/embedded")).headers["content-security-policy"].endswith("'none'")
        found |= set(re.findall(r'<a [^>]*href="(/[^"]*)"', page.text)) - seen
    assert {f"/embedded/w/default/jobs/{job}", "/embedded/cluster/nodes/a"} < seen
    signed_out = portal.browser().get("/embedded/cluster")
    assert (signed_out.status_code, "Reload this page" in signed_out.text) == (401, True)


def test_each_shortfall_of_a_refusal_is_translated(farm, admin):
    farm.add("a")
    refusal = admin.submit("/w/default/new-job", command="x", cpus=999, memory="900TiB").text
    chinese = translate_message("zh-Hans", html.unescape(re.search("<p>(.*)</p>", refusal)[1]))
    assert set(re.findall("[A-Za-z]+", chinese)) == {"training", "CPU", "MB"}

"""What must hold once a flow has ended, whatever happened to it."""

import csv
import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sized
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.faults.flow import ANNOTATORS, PATIENCE_S, TARGET, VOTES, Flow, size_of
from benchmarks.faults.installation import Installation
from benchmarks.faults.killing import job_processes
from benchmarks.faults.results import Breach, Results, Stuck
from noria.services import processes, stack, supervisor
from noria_core.database.tables import Desk, Grant, Job, Round
from noria_core.jobs.records import JobState
from noria_core.settings import Service
from noria_pipelines.labelling import studio

_LINGERING_S = 30

Breaches = Iterator[tuple[Breach, str]]


def audit(flows: list[Flow], scratch: Path, results: Results) -> None:
    """The last flow is new. The earlier ones are counted again, and must still answer."""
    flow, where = flows[-1], flows[-1].where
    if problems := _lasting(lambda: _unhealthy(where), PATIENCE_S):
        raise Stuck(f"The services did not come back: {problems}")
    found = [one for each in flows for one in miscounts(each)]
    found += [*_labels(flow, scratch), *_answers(flows), *_leaks(where)]
    for kind, what in (*found, *_findings(where, results)):
        results.breach(kind, f"{flow.name}: {what}")


def miscounts(flow: Flow) -> Breaches:
    owner, name, tasks = flow.where.owner, flow.name, [task for _, task in flow.tasks()]
    assignments = [one for one in owner.assignments.list() if one["dataset"] == name]
    stored, status = [one["id"] for task in tasks for one in task["annotations"]], flow.status()
    assignment = owner.assignments.get(status["assignment"]["id"])
    versions, runs = _in_mlflow(flow)
    expected: dict[str, tuple[Sized | int, int]] = {
        "trainings": (owner.trainings.list(scene=name), 1),
        "dataset versions": (owner.datasets.versions(name), 2),
        "assignments": (assignments, 1),
        "rounds": (assignment["rounds"], 1),
        "projects in Label Studio": (_projects(flow, assignment["id"]), ANNOTATORS),
        "tasks in Label Studio": (tasks, VOTES),
        "votes in Label Studio": (stored, VOTES),
        "acknowledged votes in Label Studio": (flow.votes & set(stored), len(flow.votes)),
        "votes in Noria": (assignment["answers"], VOTES),
        "jobs that succeeded": (_jobs(flow), 1),
        "model versions": (owner.models.versions(name), 1),
        "model versions in MLflow": (versions, 1),
        "runs in MLflow": (runs, 1),
        "live versions": (int(status["live"] and status["state"] == "trained"), 1),
    }
    for what, (things, wanted) in expected.items():
        if (count := things if isinstance(things, int) else len(things)) != wanted:
            yield (
                Breach.LOST if count < wanted else Breach.DOUBLED,
                f"{name} has {count} {what}, and not {wanted}",
            )


def _projects(flow: Flow, assignment: int) -> int:
    """A project whose id Noria never recorded has its twin's title."""
    context = flow.where.context
    desks = context.all(context.select(Desk).join(Round).where(Round.assignment_id == assignment))
    with studio.connect(context.settings) as client:
        titles = {client.projects.get(desk.studio_id).title for desk in desks}
        return sum(one.title == title for title in titles for one in client.projects.list(title=title).items)


def _jobs(flow: Flow) -> list[Job]:
    context = flow.where.context
    return context.all(
        context.select(Job).filter_by(key=f"training-{flow.training}", state=JobState.SUCCEEDED)
    )


def _in_mlflow(flow: Flow) -> tuple[int, int]:
    with flow.where.http(Service.MLFLOW) as mlflow:
        mlflow.headers["X-MLFLOW-WORKSPACE"] = flow.where.workspace

        def ask(method: str, route: str, **arguments: object) -> dict:
            return mlflow.request(method, f"/api/2.0/mlflow/{route}", **arguments).raise_for_status().json()

        versions = ask("GET", "model-versions/search", params={"filter": f"name = '{flow.name}'"})
        experiment = ask("GET", "experiments/get-by-name", params={"experiment_name": flow.name})
        runs = ask(
            "POST", "runs/search", json={"experiment_ids": [experiment["experiment"]["experiment_id"]]}
        )
    return len(versions.get("model_versions", ())), len(runs.get("runs", ()))


def _labels(flow: Flow, scratch: Path) -> Breaches:
    file = flow.where.owner.datasets.download(flow.name, scratch / f"{flow.name}-back.csv", format="csv")
    rows = csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines())
    found = Counter((round(float(row["weight"]), 3), row[TARGET]) for row in rows)
    wanted = Counter((weight, size_of(weight)) for weight in flow.weights)
    if lacking := wanted - found:
        yield Breach.LOST, f"{lacking.total()} rows of the dataset are missing, or lack their label"
    if (extra := found.total() - wanted.total()) > 0:
        yield Breach.DOUBLED, f"the dataset has {extra} rows too many"


def _answers(flows: list[Flow]) -> Breaches:
    with flows[0].where.http(Service.GATEWAY) as gateway:
        for flow in flows:
            if not flow.is_answered(gateway):
                yield Breach.LOST, f"{flow.name} does not answer to its key"


def _leaks(where: Installation) -> Breaches:
    def left() -> list[str]:
        context = where.context
        slots = context.all(context.select(Grant).where(Grant.ended_at.is_(None)))
        strays = [*job_processes(where), *_orphans(where)]
        return [*(f"the slot of grant {grant.id}" for grant in slots), *map(str, strays)]

    return ((Breach.LEAKED, what) for what in _lasting(left, _LINGERING_S))


def _orphans(where: Installation) -> Iterator[psutil.Process]:
    home = where.settings.paths
    supervisors = processes.of_program(home, supervisor.NAME)
    for process in processes.of_services(home):
        with suppress(psutil.NoSuchProcess):
            if not {process, *process.parents()} & set(supervisors):
                yield process


def _findings(where: Installation, results: Results) -> Breaches:
    verified = where.noria("verify", "--mend", "--workspace", where.workspace, "--json")
    if not verified.stdout:
        raise Stuck(f"`noria verify` failed: {verified.stderr}")
    for finding in json.loads(verified.stdout)["findings"]:
        what = "{store}, {subject}: {problem}".format(**finding)
        if finding["mended"]:
            results.mended.append(what)
            results.say(f"`noria verify` mended {what}")
        else:
            yield Breach.UNSOUND, what


def _unhealthy(where: Installation) -> list[str]:
    status = stack.status(where.settings)
    return [] if status.healthy else status.problems or ["none runs"]


def _lasting(find: Callable[[], list[str]], seconds: float) -> list[str]:
    """What is still found after so long."""
    deadline = time.monotonic() + seconds
    while (found := find()) and time.monotonic() < deadline:
        time.sleep(1)
    return found

"""What must hold once a flow has ended, whatever happened to it."""

import csv
import json
import time
from collections.abc import Callable, Iterator, Sized
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.faults.flow import PATIENCE_S, ROWS, TARGET, VOTES, Flow, size_of
from benchmarks.faults.installation import Installation
from benchmarks.faults.killing import job_processes
from benchmarks.faults.results import Breach, Results, Stuck
from noria.services import processes, stack, supervisor
from noria_core.database.tables import Grant
from noria_core.settings import Service

_LINGERING_S = 30

Breaches = Iterator[tuple[Breach, str]]


def audit(flows: list[Flow], scratch: Path, results: Results) -> None:
    """The last flow is new. The earlier ones must still answer, and `noria verify` covers their data."""
    flow, where = flows[-1], flows[-1].where
    if problems := _lasting(lambda: _unhealthy(where), PATIENCE_S):
        raise Stuck(f"The services did not come back: {problems}")
    found = [*miscounts(flow), *_labels(flow, scratch), *_answers(flows), *_leaks(where)]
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
        "tasks in Label Studio": (tasks, VOTES),
        "votes in Label Studio": (stored, VOTES),
        "acknowledged votes in Label Studio": (flow.votes & set(stored), len(flow.votes)),
        "votes in Noria": (assignment["answers"], VOTES),
        "model versions": (owner.models.versions(name), 1),
        "model versions in MLflow": (versions, 1),
        "runs in MLflow": (runs, 1),
        "live versions": (int(status["live"] and status["state"] == "trained"), 1),
    }
    for what, (things, wanted) in expected.items():
        if (count := things if isinstance(things, int) else len(things)) != wanted:
            yield Breach.LOST if count < wanted else Breach.DOUBLED, f"{count} {what}, and not {wanted}"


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
    if (right := sum(row[TARGET] == size_of(row["weight"]) for row in rows)) != ROWS:
        yield Breach.LOST, f"{right} rows of the dataset have their label, and not {ROWS}"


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

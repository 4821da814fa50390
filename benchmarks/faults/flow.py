"""One flow, by scripted users who try again until they get an answer, and note what was acknowledged."""

import csv
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import httpx

from benchmarks.faults.installation import Installation
from benchmarks.faults.results import Breach, Results, Stuck
from noria.api.problems import explain
from noria.client.http import Json
from noria_components.labels.results import CONTROL
from noria_core.errors import NoriaError, Refusal
from noria_core.names import qualified
from noria_core.settings import Service

ROWS, UNLABELLED, ANNOTATORS = 200, 6, 2
VOTES = UNLABELLED * ANNOTATORS
TARGET = "size"
# Longer than any of Airflow's timeouts that a fault may leave a step to.
PATIENCE_S = 400
_CRASH = explain(Exception())[1]

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Annotator:
    token: str
    studio: httpx.Client


def hire_annotators(where: Installation) -> list[Annotator]:
    tokens = []
    for number in range(ANNOTATORS):
        where.owner.members.add(name := f"scripted-{number}.{where.workspace}", "annotator", service=True)
        tokens.append(where.owner.accounts.new_token("drill", name, days=1)["token"])
    return [Annotator(token, where.http(Service.LABEL_STUDIO, token)) for token in tokens]


def size_of(weight: object) -> str:
    return "large" if float(str(weight)) > 50 else "small"


class Flow:
    """A table with some labels missing becomes a published model with a key."""

    def __init__(self, where: Installation, name: str, annotators: list[Annotator], results: Results) -> None:
        self.where, self.name, self._annotators, self._results = where, name, annotators, results
        self._owner, self._desks = where.owner, dict[Annotator, int]()
        self.votes: set[int] = set()
        """The ids that Label Studio gave them."""
        self.key = ""
        chance = random.Random(name)
        self.weights = [round(chance.uniform(0, 40) + 60 * (row % 2), 3) for row in range(ROWS)]

    def start(self, scratch: Path) -> None:
        rows = [(one, size_of(one) if row >= UNLABELLED else "") for row, one in enumerate(self.weights)]
        with (file := scratch / f"{self.name}.csv").open("w", newline="") as table:
            csv.writer(table).writerows([("weight", TARGET), *rows])
        request = {"target": TARGET, "label": True, "votes": ANNOTATORS, "budget": 1, "cpus": 1}
        made = self._owner.trainings.create(file, **request)
        self.training, self.run = int(made["id"]), str(made["dag_run_id"])

    def status(self) -> Json:
        return self.persist(lambda: self._owner.trainings.get(self.training))

    def start_again(self) -> None:
        """Airflow says that the run has failed."""
        if (status := self.status())["state"] != "failed":
            return
        reason = status["failure"]["message"]
        self._results.failures.append(reason)
        self._results.say(f"{self.name} failed, and starts again: {reason}")
        # Anything else is the name of an exception, or only points at Airflow.
        if reason.partition(" ")[0].endswith(":") or reason.startswith("The run failed"):
            self._results.breach(Breach.UNEXPLAINED, f"{self.name}: {reason}")
        trainings = self._owner.trainings
        self.persist(lambda: self.status()["state"] != "failed" or trainings.start(self.training))

    def vote(self, but: int = 0) -> None:
        """All take their items first, or the round could end with the first one's votes."""
        assignment = self.status()["assignment"]["id"]
        labels = self.persist(lambda: self._owner.assignments.get(assignment))["labels"]
        codes = {name: code for code, name in labels.items()}
        for annotator in self._annotators:
            if annotator not in self._desks:
                self._desks[annotator] = self.persist(lambda one=annotator: self._take(one, assignment))
        self.persist(lambda: self._vote(codes, but))

    def tasks(self) -> list[tuple[Annotator, Json]]:
        found = []
        for annotator, project in self._desks.items():
            answer = annotator.studio.get("/api/tasks", params={"project": project, "fields": "all"})
            found += [(annotator, task) for task in answer.raise_for_status().json()["tasks"]]
        return found

    def make_key(self) -> None:
        self.key = self.persist(lambda: self._owner.models.new_key(self.name))["api_key"]

    def close(self) -> None:
        models = self._owner.models
        self.persist(lambda: self.status()["listing"]["state"] != "published" or models.close(self.name))

    def publish(self) -> None:
        self.persist(lambda: self._owner.models.publish(self.name))

    def is_answered(self, gateway: httpx.Client) -> bool:
        try:
            answer = gateway.post(
                f"/v1/models/{qualified(self.where.workspace, self.name)}/predict",
                json={"rows": [{"weight": 90}]},
                headers={"Authorization": f"Bearer {self.key}"},
            )
        except httpx.TransportError:
            return False
        return answer.is_success and answer.json()["predictions"][0]["label"] == size_of(90)

    def persist(self, action: Callable[[], Answer]) -> Answer:
        """A refusal says that trying again will not help, so no fault may cause one."""
        deadline = time.monotonic() + PATIENCE_S
        while True:
            try:
                return action()
            except (NoriaError, httpx.HTTPError) as error:
                if isinstance(error, Refusal) or time.monotonic() > deadline:
                    raise Stuck(str(error)) from error
                if str(error) == _CRASH:
                    self._results.breach(Breach.UNEXPLAINED, f"{self.name}: {error}")
            time.sleep(1)

    def _take(self, annotator: Annotator, assignment: int) -> int:
        assignments = self.where.client(annotator.token).assignments
        assignments.take(assignment)
        return next(one["studio_project"] for one in assignments.mine() if one["assignment"] == assignment)

    def _vote(self, codes: dict[str, str], but: int) -> None:
        """As on the screen, which is loaded again after an error: only what has no answer."""
        waiting = [(annotator, task) for annotator, task in self.tasks() if not task["annotations"]]
        for annotator, task in waiting[but:]:
            value = {"choices": [codes[size_of(task["data"]["row"]["weight"])]]}
            result = {"from_name": CONTROL, "to_name": "item", "type": "choices", "value": value}
            answer = annotator.studio.post(f"/api/tasks/{task['id']}/annotations", json={"result": [result]})
            self.votes.add(answer.raise_for_status().json()["id"])

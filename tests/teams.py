"""One workspace on the shared stack, as its users reach it."""

import json
from functools import cached_property

import httpx

from noria import Client
from noria_core.database.tables import Job
from noria_core.jobs import queue
from noria_core.names import unqualified
from noria_core.settings import Service
from noria_pipelines.runs.airflow import DagRun, unfinished_runs
from noria_pipelines.runs.status import TrainingStatus
from tests.people import person
from tests.waiting import eventually


class Team:
    def __init__(self, context, noria):
        self.context, self.code, self._noria = context, context.workspace, noria
        self.client = Client(workspace=self.code, progress=False)

    @cached_property
    def developer(self):
        return person(self.context, "developer")

    def cli(self, *args):
        return self._noria(*args, env={"NORIA_WORKSPACE": self.code})

    def json(self, *args):
        result = self.cli(*args, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def start(self, file, **request):
        return self.client.trainings.create(file, **request)["dag_run_id"]

    def wait(self, run, condition=lambda status: status.ended):
        def reached():
            status = TrainingStatus(**self.client.trainings.get(run))
            assert condition(status) or not status.ended, status.failure
            return condition(status) and status

        return eventually(reached, every=2)

    def leave(self):
        """Ends what would cost the other tests a slot or CPU."""
        context = self.context
        for dag, run in unfinished_runs(context):
            if (found := unqualified(dag))[0] == self.code:
                self._print_last_words(dag, run)
                DagRun(context, run, found[1]).fail()
        for job in context.all(context.select(Job)):
            queue.cancel(context, job.id)
        # Airflow builds and stores the DAGs of every folder that it sees, twice a minute.
        context.folder.rename(context.folder.with_name(f".{self.code}"))

    def _print_last_words(self, dag, run):
        """pytest shows them if the test has failed. The logs themselves go with the stack."""
        logs = self.context.settings.paths.service(Service.AIRFLOW) / "logs"
        for file in sorted(logs.glob(f"dag_id={dag}/run_id={run}/*/*.log")):
            print(file.relative_to(logs), file.read_bytes()[-600:].decode(errors="replace"))


def ask(endpoint, key, *rows):
    headers = {"Authorization": f"Bearer {key}"}
    return httpx.post(endpoint, json={"rows": rows}, headers=headers, trust_env=False)

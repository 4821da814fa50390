"""One workspace on the shared stack, as its users reach it."""

import json

import httpx
from noria.api.client import Api

from noria_pipelines.runs.records import RunRequest
from tests.waiting import eventually


class Team:
    def __init__(self, context, noria):
        self.context, self.code, self._noria = context, context.workspace, noria
        self.api = Api(context.settings.model_copy(update={"workspace": self.code}))

    def cli(self, *args):
        return self._noria(*args, env={"NORIA_WORKSPACE": self.code})

    def json(self, *args):
        result = self.cli(*args, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def start(self, file, **request):
        return self.api.start_run(file, RunRequest(**request)).dag_run_id

    def wait(self, run, condition=lambda status: status.ended):
        def reached():
            status = self.api.run_status(run)
            assert condition(status) or not status.ended, status.failure
            return condition(status) and status

        return eventually(reached, every=1)


def ask(endpoint, key, *rows):
    headers = {"Authorization": f"Bearer {key}"}
    return httpx.post(endpoint, json={"rows": rows}, headers=headers, trust_env=False)

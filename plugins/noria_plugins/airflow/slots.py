"""The operator that hands work to the scheduler, and defers until it is done."""

import hashlib
import shutil
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseOperator
from airflow.sdk import Context as TaskContext

from noria_core.errors import NoriaError, Refusal
from noria_core.jobs.records import TRAINING_CLUSTER, JobRequest, JobState, Teamwork
from noria_core.jobs.resources import SlotRequest
from noria_plugins.airflow.steps import step
from noria_plugins.airflow.triggers import JobTrigger

if TYPE_CHECKING:
    from noria_core.context import Context
    from noria_core.jobs.protocol import Shard


class SlotOperator(BaseOperator):
    """Run `command` in slots of Noria's scheduler. Returns `job`, its id, and `outputs`, a folder for
    each shard. Clearing or failing the task ends the job, and another try resumes from its checkpoint.

    With an `environment` it runs in the sandbox, since any developer may have made that, and starts in a
    copy of `folder`.

    `job` is for Noria's own DAGs, which prepare a whole `JobRequest`. They get its key back.
    """

    template_fields: Sequence[str] = (
        "command",
        "env",
        "environment",
        "folder",
        "datasets",
        "job",
        *SlotRequest.model_fields,
    )
    ui_color = "#d6ecff"

    def __init__(
        self,
        *,
        command: Sequence[str] | None = None,
        cpus: float | str | None = None,
        memory: str | None = None,
        disk: str | None = None,
        gpus: float | str = 0,
        gpu_memory: str | None = None,
        gpu_model: str = "",
        level: int | str = 0,
        cluster: str = TRAINING_CLUSTER,
        priority: str = "normal",
        shards: int | str = 1,
        together: bool = False,
        fewest_shards: int | str | None = None,
        wait: bool = True,
        time_limit: float | str | None = None,
        env: Mapping[str, str] | None = None,
        environment: str | None = None,
        folder: str | None = None,
        datasets: Sequence[str] = (),
        job: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.command, self.env, self.datasets, self.job = command, env, datasets, job
        self.environment, self.folder = environment, folder
        self.cpus, self.memory, self.disk, self.level = cpus, memory, disk, level
        self.gpus, self.gpu_memory, self.gpu_model = gpus, gpu_memory, gpu_model
        self.cluster, self.priority, self.wait, self.time_limit = cluster, priority, wait, time_limit
        self.shards, self.together, self.fewest_shards = shards, together, fewest_shards

    def execute(self, context: TaskContext) -> Any:
        from noria_core.jobs import queue

        with step() as noria:
            request = JobRequest.model_validate(self.job) if self.job else self._prepare(noria, context)
            log = queue.lead_shard(noria, request.key).job.log(0)
            logged = log.stat().st_size if log.exists() else 0
            job_id = queue.submit(noria, request.model_copy(update={"airflow_task": self._address(context)}))
        trigger = JobTrigger(noria.actor, noria.workspace, job_id, request.key, logged)
        self.defer(trigger=trigger, method_name="finish", timeout=self.execution_timeout)

    def finish(self, context: TaskContext, event: Mapping[str, Any]) -> Any:
        from noria_core.database.tables import Job
        from noria_core.jobs import queue
        from noria_core.jobs.protocol import Shard

        with step() as noria:
            job = noria.get(Job, event["job_id"])
            if job.refused:
                raise Refusal(job.reason)
            if job.state is not JobState.SUCCEEDED:
                error = Refusal if job.state is JobState.CANCELLED else NoriaError
                raise error(f"Job {job.id} did not finish: {job.reason}. Its output is in the task's log.")
            if self.job:
                return job.key
            folder, is_apart = queue.lead_shard(noria, job.key).job, job.request["teamwork"] == Teamwork.APART
            ran = [
                Shard(folder, shard.number)
                for shard in job.shards
                if shard.state is JobState.SUCCEEDED and shard.grant
            ]
            return self.result(job.id, ran, is_apart)

    def stage(self, shard: "Shard", context: TaskContext) -> Sequence[str]:
        """Put the job's inputs in place, and return its command."""
        if not self.command or isinstance(self.command, str):
            raise Refusal('Give SlotOperator a command as a list, such as ["python", "/srv/train.py"].')
        return [str(word) for word in self.command]

    def result(self, job_id: int, shards: Sequence["Shard"], is_apart: bool) -> Any:
        return {"job": job_id, "outputs": [str(shard.outputs) for shard in shards]}

    def _prepare(self, noria: "Context", context: TaskContext) -> JobRequest:
        from noria_core.jobs import queue
        from noria_core.jobs.admission import require_fit, with_defaults
        from noria_pipelines.environments.catalogue import environment_named
        from noria_pipelines.jobs.dataset_copies import copies_of

        slot = SlotRequest.parse({name: getattr(self, name) for name in SlotRequest.model_fields})
        if self.folder and not (self.environment and Path(self.folder).is_dir()):
            raise Refusal("`folder` is a folder on this machine, for a command that has an `environment`.")
        environment = environment_named(noria, self.environment) if self.environment else None
        engine = "sandbox" if environment else "subprocess"
        require_fit(noria, slot.job(key="check", command=["check"], engine=engine))
        shard = queue.lead_shard(noria, key := self._key(noria, context))
        shard.create(self._series(context))
        if self.folder:
            shutil.copytree(self.folder, shard.inputs, dirs_exist_ok=True)
        index = self._address(context)[-1]
        return with_defaults(noria, slot).job(
            key=key,
            name=f"{self.dag_id} {self.task_id}"[:280] + ("" if index < 0 else f" [{index}]"),
            command=self.stage(shard, context),
            engine=engine,
            environment=environment,
            variables={name: str(value) for name, value in (self.env or {}).items()},
            datasets=copies_of(noria, [self.datasets] if isinstance(self.datasets, str) else self.datasets),
        )

    def _address(self, context: TaskContext) -> tuple[str, str, str, int]:
        index = context["ti"].map_index
        return self.dag_id, context["run_id"], self.task_id, -1 if index is None else index

    def _series(self, context: TaskContext) -> dict[str, Any]:
        """Stays over retries. It changes when the task is cleared, or its run is deleted and made again."""
        return {
            "run_began": str(context["dag_run"].start_date),
            "earlier_tries": context["ti"].max_tries - (self.retries or 0),
        }

    def _key(self, noria: "Context", context: TaskContext) -> str:
        """Tries share a key, so a retry finds its work done. A task cleared after a success starts afresh."""
        from noria_core.jobs import queue

        def is_spent(key: str) -> bool:
            job, shard = queue.latest_status(noria, key), queue.lead_shard(noria, key)
            is_ours = shard.job.spec.exists() and shard.spec() == self._series(context)
            return job is not None and job.state is JobState.SUCCEEDED and not is_ours

        whose = self._address(context)
        keys = (f"task-{hashlib.sha256(repr((*whose, n)).encode()).hexdigest()[:20]}" for n in count())
        return next(key for key in keys if not is_spent(key))

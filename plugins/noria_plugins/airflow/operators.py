"""Operators that hand work to the scheduler or to people, and defer until it is done."""

from collections.abc import Mapping
from typing import Any

from airflow.sdk import BaseOperator
from airflow.sdk import Context as TaskContext

from noria_core.errors import NoriaError, Refusal
from noria_core.jobs.records import JobRequest, JobState
from noria_plugins.airflow.steps import step
from noria_plugins.airflow.triggers import JobTrigger, RoundTrigger


class SlotOperator(BaseOperator):
    """Run a job in a slot that Noria's scheduler grants. `job` holds the fields of a `JobRequest`.

    Returns the job's key. Clearing or failing the task ends the job; another try resumes from its checkpoint.
    """

    template_fields = ("job",)
    ui_color = "#d6ecff"

    def __init__(self, *, job: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.job = job

    def execute(self, context: TaskContext) -> None:
        from noria_core.jobs import queue

        request = JobRequest.model_validate(self.job)
        with step() as noria:
            log = queue.shard_of(noria.settings.paths, noria.workspace, request.key).log
            logged = log.stat().st_size if log.exists() else 0
            job_id = queue.submit(noria, request)
        trigger = JobTrigger(noria.actor, noria.workspace, job_id, request.key, logged)
        self.defer(trigger=trigger, method_name="finish")

    def finish(self, context: TaskContext, event: Mapping[str, Any]) -> str:
        from noria_core.jobs import queue

        key: str = event["key"]
        with step() as noria:
            job = queue.status(noria, event["job_id"])
            if job.state is JobState.SUCCEEDED:
                return key
            if refusal := queue.shard_of(noria.settings.paths, noria.workspace, key).refusal():
                raise Refusal(refusal)
            error = Refusal if job.state is JobState.CANCELLED else NoriaError
            raise error(f"Job {job.id} did not finish: {job.reason}. Its output is in the task's log.")


class LabelOperator(BaseOperator):
    """Have people label the rows of a training's data that lack a target, if the run asks for that."""

    template_fields = ("training",)
    ui_color = "#ffe9d6"

    def __init__(self, *, training: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.training = training

    def execute(self, context: TaskContext) -> int:
        from noria_pipelines.runs import label

        with step() as noria:
            round_id = label.open_round(noria, int(self.training))
        if round_id is not None:
            self.defer(trigger=RoundTrigger(noria.actor, noria.workspace, round_id), method_name="finish")
        return self.finish(context, {})

    def finish(self, context: TaskContext, event: Mapping[str, Any]) -> int:
        from noria_pipelines.runs import label

        with step() as noria:
            label.apply_labels(noria, int(self.training))
        return int(self.training)

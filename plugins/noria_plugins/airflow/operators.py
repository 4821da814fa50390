"""Operators that hand work to people, and defer until it is done."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseOperator
from airflow.sdk import Context as TaskContext
from airflow.triggers.base import BaseTrigger

from noria_core.names import unqualified
from noria_plugins.airflow.steps import step
from noria_plugins.airflow.triggers import JobTrigger, RoundTrigger

if TYPE_CHECKING:
    from noria_core.context import Context


class RoundsOperator(BaseOperator):
    """Take a labelling assignment from round to round. It defers for each, and for each quick training."""

    template_fields: tuple[str, ...] = ("assignment",)
    ui_color = "#ffe9d6"

    def __init__(self, *, assignment: Any = None, **kwargs: Any) -> None:
        # Tries are counted over all rounds, which may last for weeks.
        kwargs["retries"] = 10
        super().__init__(**kwargs)
        self.assignment = assignment

    def execute(self, context: TaskContext) -> int | None:
        run = context["dag_run"]
        with step() as noria:
            if (assignment_id := self.find(noria)) is None:
                return self.conclude(noria)
            from noria_pipelines.labelling import rounds

            rounds.begin(noria, assignment_id, unqualified(run.dag_id)[1], run.run_id)
        return self.go_on(context, {}, assignment_id)

    def go_on(self, context: TaskContext, event: Mapping[str, Any], assignment_id: int) -> int | None:
        from noria_pipelines.labelling import rounds

        with step() as noria:
            if (wait := rounds.advance(noria, assignment_id)) is None:
                return self.conclude(noria)
        trigger: BaseTrigger = RoundTrigger(noria.actor, noria.workspace, assignment_id)
        if wait.job_id:
            trigger = JobTrigger(noria.actor, noria.workspace, wait.job_id, wait.job_key, 0)
        return self.defer(trigger=trigger, method_name="go_on", kwargs={"assignment_id": assignment_id})

    def find(self, noria: "Context") -> int | None:
        return int(self.assignment)

    def conclude(self, noria: "Context") -> int | None:
        return None


class LabelOperator(RoundsOperator):
    """Have people label the rows of a training's data that lack a target, if the run asks for that."""

    template_fields = ("training",)

    def __init__(self, *, training: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.training = training

    def find(self, noria: "Context") -> int | None:
        from noria_pipelines.runs import label

        return label.assignment_for(noria, int(self.training))

    def conclude(self, noria: "Context") -> int:
        from noria_pipelines.runs import label

        label.apply_labels(noria, int(self.training))
        return int(self.training)

"""`@task.slot`: a function of a DAG, run in a slot."""

import inspect
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow.sdk import Context as TaskContext
from airflow.sdk.bases.decorator import DecoratedOperator, TaskDecorator, task_decorator_factory

from noria_core.errors import Refusal
from noria_plugins import calling
from noria_plugins.airflow.slots import SlotOperator

if TYPE_CHECKING:
    from noria_core.jobs.protocol import Shard


class SlotFunctionOperator(DecoratedOperator, SlotOperator):
    custom_operator_name = "@task.slot"
    template_fields: Sequence[str] = (*DecoratedOperator.template_fields, *SlotOperator.template_fields)

    def stage(self, shard: "Shard", context: TaskContext) -> Sequence[str]:
        import cloudpickle

        # No node has the DAG's file, or the modules beside it.
        folder = Path(self.dag.fileloc).parent
        for module in list(sys.modules.values()):
            if Path(vars(module).get("__file__") or "/").is_relative_to(folder):
                cloudpickle.register_pickle_by_value(module)
        unfilled = list(inspect.signature(self.python_callable).parameters)[len(self.op_args) :]
        from_context = {name: value for name, value in context.items() if name in unfilled}
        try:
            call = cloudpickle.dumps(
                (self.python_callable, list(self.op_args), {**from_context, **self.op_kwargs})
            )
        except Exception as error:
            raise Refusal(
                f"The function and its arguments cannot travel to a node ({error}). Pass it plain values."
            ) from error
        calling.leave_call(shard, call)
        return ["python", "-m", calling.__name__]

    def result(self, job_id: int, shards: Sequence["Shard"], is_apart: bool) -> Any:
        """The function's own, or a list of them if several shards ran apart."""
        files = [shard.outputs / calling.RESULT for shard in (shards if is_apart else shards[:1])]
        if not all(file.exists() for file in files):
            raise Refusal(f"The function of job {job_id} ended its process without returning.")
        results = [json.loads(file.read_bytes()) for file in files]
        return results if len(results) > 1 else results[0]


def slot_task(python_callable: Callable[..., Any] | None = None, **kwargs: Any) -> TaskDecorator:
    """Takes the arguments of `SlotOperator`, less `command`."""
    return task_decorator_factory(python_callable, decorated_operator_class=SlotFunctionOperator, **kwargs)

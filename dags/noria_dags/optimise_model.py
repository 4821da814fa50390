"""### Import a model, or make a version smaller and faster

To import, pick a model's file from the workspace's inbox folder, or name a job's model as `job.NAME`. To
optimise, name a scene as the model, and set limits. Either way the result is measured beside its source,
becomes a version, and is published if it passes the gate.
"""

from datetime import timedelta

from airflow.sdk import DAG

from noria_core.names import qualified
from noria_plugins.airflow import SlotOperator
from noria_plugins.airflow.migration_tasks import migration_params, prepare
from noria_plugins.airflow.tasks import gate, publish, register
from noria_plugins.airflow.workspaces import workspaces_to_parse

for workspace in workspaces_to_parse():
    with DAG(
        qualified(workspace, "optimise_model"),
        schedule=None,
        doc_md=__doc__,
        tags={"noria"},
        default_args={"retries": 2, "retry_delay": timedelta(seconds=10)},
        max_active_runs=1000,
    ) as dag:
        publish(gate(register(SlotOperator(task_id="convert", job=prepare()).output)))
    dag.params.update(migration_params(workspace))

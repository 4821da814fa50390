"""### Score a dataset or a file

Name a published model, and pick a dataset or a file from the workspace's inbox folder. The rows are scored
in a slot. The result is under AI market, Batches, and `noria batches download` fetches it.
"""

from datetime import timedelta

from airflow.sdk import DAG

from noria_core.names import qualified
from noria_plugins.airflow import SlotOperator
from noria_plugins.airflow.batch_tasks import batch_params, collect, prepare
from noria_plugins.airflow.workspaces import workspaces_to_parse

for workspace in workspaces_to_parse():
    with DAG(
        qualified(workspace, "batch_predict"),
        schedule=None,
        doc_md=__doc__,
        tags={"noria"},
        default_args={"retries": 2, "retry_delay": timedelta(seconds=10)},
        # The scheduler decides how many run at once.
        max_active_runs=1000,
    ) as dag:
        collect(SlotOperator(task_id="score", job=prepare()).output)
    dag.params.update(batch_params(workspace))

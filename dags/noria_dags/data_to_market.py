"""### From a table to a live endpoint

Pick a file from the workspace's inbox folder, or a dataset, and name the column to predict, or a kind that
needs none. The run stores the data, checks it against its contract, has missing labels voted on if you ask
for that, searches for a model, and publishes it if it beats the champion.
"""

from datetime import timedelta

from airflow.sdk import DAG

from noria_core.names import qualified
from noria_plugins.airflow import SlotOperator
from noria_plugins.airflow.operators import LabelOperator
from noria_plugins.airflow.params import run_params
from noria_plugins.airflow.tasks import gate, ingest, publish, register, training_job, validate
from noria_plugins.airflow.workspaces import workspaces_to_parse

for workspace in workspaces_to_parse():
    with DAG(
        qualified(workspace, "data_to_market"),
        schedule=None,
        doc_md=__doc__,
        tags={"noria"},
        default_args={"retries": 2, "retry_delay": timedelta(seconds=10)},
        # A run that waits days for people must not keep others from starting.
        max_active_runs=1000,
    ) as dag:
        labelled = LabelOperator(task_id="label", training=validate(ingest())).output
        trained = SlotOperator(task_id="train", job=training_job(labelled)).output
        publish(gate(register(trained)))
    # Set last, or each task would get a copy that Airflow checks and stores at every parse.
    dag.params.update(run_params(workspace))

"""### The rounds of a labelling assignment

Make the assignment in the portal or with `noria assignments new`, which also starts this DAG. Rounds of votes
and of review follow each other until every item has a label or the end time has come. Each round that accepts
labels makes a dataset version.
"""

from datetime import timedelta

from airflow.sdk import DAG, Param

from noria_core.names import qualified
from noria_plugins.airflow.operators import RoundsOperator
from noria_plugins.airflow.workspaces import workspaces_to_parse

for workspace in workspaces_to_parse():
    with DAG(
        qualified(workspace, "annotation_rounds"),
        schedule=None,
        params={
            "assignment": Param(type="integer", minimum=1, title="Assignment", description="Its number.")
        },
        doc_md=__doc__,
        tags={"noria"},
        default_args={"retry_delay": timedelta(seconds=10)},
        max_active_runs=1000,
    ):
        RoundsOperator(task_id="rounds", assignment="{{ params.assignment }}")

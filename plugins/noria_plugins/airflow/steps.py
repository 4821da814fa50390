"""What every Noria task needs from Airflow: who started the run, and how to fail."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowFailException

from noria_core.errors import Refusal
from noria_core.names import unqualified
from noria_core.settings import load_settings

if TYPE_CHECKING:
    from noria_core.context import Context


@contextmanager
def step() -> Iterator["Context"]:
    """Act as whoever started this DAG run, in the DAG's workspace. The auth manager let them start it.

    An error is kept for the CLI and the API to show. A refusal fails the task without a retry.
    """
    # Imported late because Airflow imports this module each time that it parses a DAG.
    from noria_core.context import Context
    from noria_pipelines.runs import ledger

    task = get_current_context()
    run = task["dag_run"]
    workspace, _ = unqualified(run.dag_id)
    context = Context(load_settings(), run.triggering_user_name or "airflow", workspace)
    if workspace not in context.settings.paths.workspaces():
        raise AirflowFailException(
            f'What comes before the last dot of a DAG\'s id is its workspace, and there is no "{workspace}".'
        )
    ledger.note_step(context, run.run_id, task["ti"].start_date)
    try:
        yield context
    except Exception as error:
        ledger.record_failure(context, run.run_id, error)
        if isinstance(error, Refusal):
            raise AirflowFailException(str(error)) from None
        raise

"""Which workspaces a DAG file makes its DAG for."""

from airflow.sdk import get_parsing_context

from noria_core.names import unqualified
from noria_core.settings import load_settings


def workspaces_to_parse() -> list[str]:
    """Airflow parses the file again for each task, which needs only its own workspace's DAG."""
    if dag_id := get_parsing_context().dag_id:
        return [unqualified(dag_id)[0]]
    return load_settings().paths.workspaces()

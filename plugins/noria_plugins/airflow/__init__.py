"""The Airflow-facing half of the plugin. `SlotOperator` is for users' own DAGs, as is `@task.slot`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from noria_plugins.airflow.slots import SlotOperator

__all__ = ["SlotOperator"]


def __getattr__(name: str) -> object:
    """Loaded on first use, because Airflow imports this package while it is still starting."""
    if name != "SlotOperator":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from noria_plugins.airflow.slots import SlotOperator

    return SlotOperator

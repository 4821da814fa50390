"""Airflow takes task decorators only from providers."""

from typing import Any


def provider_info() -> dict[str, Any]:
    return {
        "package-name": "noria",
        "name": "Noria",
        "description": "Runs tasks in slots that Noria's scheduler grants.",
        "task-decorators": [{"name": "slot", "class-name": "noria_plugins.airflow.decorator.slot_task"}],
    }

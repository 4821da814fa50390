"""Addresses of MLflow's pages."""

import json
from collections.abc import Sequence
from urllib.parse import urlencode

from noria_core.context import Context
from noria_core.database.tables import Training
from noria_core.settings import Service


def models_page(context: Context) -> str:
    return _page(context, "/models")


def model_version_page(context: Context, name: str, number: int) -> str:
    return _page(context, f"/models/{name}/versions/{number}")


def run_page(context: Context, training: Training) -> str:
    return _page(context, f"/experiments/{training.mlflow_experiment_id}/runs/{training.mlflow_run_id}")


def comparison_page(context: Context, trainings: Sequence[Training]) -> str:
    runs, experiments = [one.mlflow_run_id for one in trainings], [trainings[0].mlflow_experiment_id]
    return _page(context, "/compare-runs", runs=json.dumps(runs), experiments=json.dumps(experiments))


def _page(context: Context, route: str, **query: str) -> str:
    query |= {"workspace": context.workspace, "workflowType": "machine_learning"}
    return f"{context.settings.link_to(Service.MLFLOW)}/#{route}?{urlencode(query)}"

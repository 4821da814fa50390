"""Runs Airflow's command with what its children need already imported.

Each task is forked from the scheduler, and each parse of a DAG file from the DAG processor.
"""

import gc
import importlib
import os
import pkgutil
import runpy
import sys
from contextlib import suppress

from noria.services.predecessors import retire_predecessors
from noria_core.collector import collect_rarely
from noria_core.extensions import extension_names
from noria_core.settings import load_settings

_FOR_PARSING = (
    "airflow.providers.standard.operators.trigger_dagrun",
    "airflow.providers.standard.sensors.external_task",
    "jinja2.ext",
    "noria_pipelines.batches.roster",
    "noria_plugins.airflow.batch_tasks",
    "noria_plugins.airflow.feed_tasks",
    "noria_pipelines.monitoring.roster",
    "noria_plugins.airflow.loop_tasks",
    "noria_plugins.airflow.migration_tasks",
    "noria_plugins.airflow.monitor_tasks",
    "noria_plugins.airflow.operators",
    "noria_plugins.airflow.params",
    "noria_plugins.airflow.slots",
    "noria_plugins.airflow.tasks",
    "noria_plugins.airflow.workspaces",
)
_FOR_STEPS = (
    "dvc.repo",
    "noria_components.importing.identifying",
    "noria_components.training.optuna_plots",
    "noria_components.validation.checking",
    "noria_pipelines.batches.firing",
    "noria_pipelines.batches.steps",
    "noria_pipelines.datasets.ingestion",
    "noria_pipelines.feeds.steps",
    "noria_pipelines.labelling.rounds",
    "noria_pipelines.loop.waking",
    "noria_pipelines.migrating.preparing",
    "noria_pipelines.monitoring.steps",
    "noria_pipelines.packaging.bento",
)
# The steps' libraries import these on first use. Another release may do without one.
_ON_FIRST_USE = (
    "IPython",
    "dulwich.ignore",
    "dvc.repo.plots",
    "matplotlib.backends.backend_agg",
    "mlflow.tracing.processor.base_mlflow",
    "mlflow.tracking.request_header.registry",
    "networkx",
    "pyarrow.dataset",
    "pygit2",
)


def _load_for_parsing() -> None:
    for module in _FOR_PARSING:
        importlib.import_module(module)
    extension_names("kinds")
    # Reading the settings fills caches of `issubclass`, which imports empty. Children find them full.
    os.register_at_fork(before=load_settings)


def _load_for_steps() -> None:
    from mlflow.utils.requirements_utils import warn_dependency_requirement_mismatches
    from sqlalchemy.orm import configure_mappers

    from noria_pipelines import runs
    from noria_pipelines.packaging.shipping import runtime_sources

    steps = [module.name for module in pkgutil.iter_modules(runs.__path__, f"{runs.__name__}.")]
    for module in (*steps, *_FOR_STEPS):
        importlib.import_module(module)
    for module in _ON_FIRST_USE:
        with suppress(ImportError):
            importlib.import_module(module)
    configure_mappers()
    runtime_sources()
    # MLflow asks this when it saves a model, and the first time it lists every file of every package.
    warn_dependency_requirement_mismatches(["mlflow"])


if __name__ == "__main__":
    collect_rarely()
    gc.disable()
    retire_predecessors(os.environ["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"], sys.argv[1])
    if sys.argv[1] == "scheduler":
        _load_for_steps()
    if sys.argv[1] != "triggerer":
        _load_for_parsing()
    # Frozen objects are never scanned, so the children share their memory and the parent's loop skips them.
    gc.freeze()
    gc.enable()
    runpy.run_module("airflow", run_name="__main__", alter_sys=True)

"""Runs Airflow's command with the steps' libraries already imported.

Tasks are forked from the scheduler. Without this, every task of every run would import them again.
"""

import gc
import importlib
import runpy

_LIBRARIES = ("pandas", "pyarrow.parquet", "dvc.repo", "great_expectations", "mlflow", "mlflow.pyfunc")

if __name__ == "__main__":
    gc.disable()
    for library in _LIBRARIES:
        importlib.import_module(library)
    # Frozen objects are never scanned, so the workers share their memory and the scheduler's loop skips them.
    gc.freeze()
    gc.enable()
    runpy.run_module("airflow", run_name="__main__", alter_sys=True)

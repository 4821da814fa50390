"""The death of a worker of Airflow's scheduler."""

import subprocess
import sys

SCRIPT = """
from noria_plugins.airflow.executor import LocalExecutor

executor = LocalExecutor(parallelism=1)
executor.start()
(worker,) = executor.workers.values()
executor.sync()
worker.kill()
worker.join()
executor._process_workloads([])
"""


def test_one_that_is_noticed_while_tasks_are_queued_ends_the_scheduler_too():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=600)
    assert (done.returncode, "has died, so the scheduler starts afresh" in done.stdout) == (1, True), (
        done.stderr
    )

"""Airflow's local executor, made to outlast the death of a worker."""

import os

from airflow.executors import local_executor


class LocalExecutor(local_executor.LocalExecutor):
    """Ends the scheduler when a worker has died. Supervisor starts another, which runs its tasks again.

    An idle worker dies holding the lock of the workers' queue, and no task would ever run again. A busy
    one's task would count as running until its heartbeat timed out.
    """

    def sync(self) -> None:
        if killed := [pid for pid, worker in self.workers.items() if worker.exitcode]:
            print(f"The worker {killed[0]} has died, so the scheduler starts afresh.", flush=True)
            # An orderly exit would wait for the other workers, which may be waiting for that lock.
            os._exit(1)
        super().sync()

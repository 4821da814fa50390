"""Airflow's local executor, made to outlast the death of a worker."""

import os

from airflow.executors import local_executor


class LocalExecutor(local_executor.LocalExecutor):
    """Ends the scheduler when a worker has died. Supervisor starts another, which runs its tasks again.

    An idle worker dies holding the lock of the workers' queue, and no task would ever run again. A busy
    one's task would count as running until its heartbeat timed out.
    """

    def _check_workers(self) -> None:
        """Airflow drops dead workers here, at each sync and whenever it queues a task."""
        before = set(self.workers)
        self._end_for({pid for pid, worker in self.workers.items() if worker.exitcode})
        super()._check_workers()  # type: ignore[no-untyped-call]
        self._end_for(before - set(self.workers))

    def _end_for(self, dead: set[int]) -> None:
        if dead:
            print(f"The worker {min(dead)} has died, so the scheduler starts afresh.", flush=True)
            # An orderly exit would wait for the other workers, which may be waiting for that lock.
            os._exit(1)

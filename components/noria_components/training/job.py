"""Runs a training as a job: `python -m noria_components.training.job`, in the shard that it is given."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait

from noria_components.training.suspension import YIELD_S, Suspension
from noria_core.collector import collect_rarely
from noria_core.errors import Refusal
from noria_core.jobs.protocol import Shard

_LOOK_S = 0.1
_SAVE_S = 2.0


def run(shard: Shard, started: float) -> int:
    """Train or help, and return the exit code. `started` is when the budget began, by `time.monotonic`.

    The work has a thread of its own, so that no import and no long computation can delay a notice.
    """
    if shard.should_suspend():
        return 0
    suspension, pool = Suspension(), ThreadPoolExecutor(1)
    work = pool.submit(_work, shard, started, suspension)
    pool.shutdown(wait=False)
    while wait([work], _LOOK_S).not_done:
        if not suspension.closing.is_set() and shard.should_suspend():
            suspension.asked.set()
            # The checkpoint is valid at any moment, so work that does not answer can be left behind.
            if suspension.working.is_set():
                wait([work], YIELD_S + _SAVE_S)
            if not shard.number:
                shard.mark_saved()
            print("Suspended. The finished trials are kept.", flush=True)
            return 0
    return work.result()


def _work(shard: Shard, started: float, suspension: Suspension) -> int:
    # Imported here, so that the budget pays for it and the notice is looked for first.
    from noria_components.training.shard_work import work

    try:
        work(shard, started, suspension)
    except Refusal as refusal:
        shard.refuse(str(refusal))
        print(refusal, file=sys.stderr, flush=True)
        return 2
    return 0


if __name__ == "__main__":
    collect_rarely()
    # The process has done nothing but import, so its CPU time tells how long ago it started.
    code = run(Shard.current(), time.monotonic() - time.process_time())
    # A normal exit would wait for any trial that was left behind, and hold the slot past the budget.
    os._exit(code)

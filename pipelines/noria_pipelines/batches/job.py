"""Runs a batch as a job: `python -m noria_pipelines.batches.job`, in the shard that it is given."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor, wait

from noria_core.errors import Refusal
from noria_core.jobs.protocol import Shard

_LOOK_S = 0.1


def run(shard: Shard) -> int:
    """The work has a thread of its own, and is left behind on a notice: its parts are valid at any moment."""
    work = ThreadPoolExecutor(1).submit(_work, shard)
    while wait([work], _LOOK_S).not_done:
        if shard.should_suspend():
            print("Suspended. The rows that are scored are kept.", flush=True)
            return 0
    return work.result()


def _work(shard: Shard) -> int:
    # Imported here, so that the notice is looked for meanwhile.
    from noria_pipelines.batches.scoring import score

    try:
        score(shard)
    except Refusal as refusal:
        shard.refuse(str(refusal))
        print(refusal, file=sys.stderr, flush=True)
        return 2
    return 0


if __name__ == "__main__":
    # A normal exit would wait for the work that was left behind.
    os._exit(run(Shard.current()))

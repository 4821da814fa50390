"""The process that does a migration's work. `job` starts it, and may end it at any moment."""

import os
import sys
import threading
import time

from noria_core.collector import collect_rarely
from noria_core.errors import Refusal
from noria_core.jobs.protocol import Shard
from noria_core.privacy import switch_off_usage_reports


def work(shard: Shard, started: float) -> int:
    """The exit code. `started` is when this run began, by `time.monotonic`."""
    # Imported here, so that the budget pays for it.
    from noria_components.optimising.migration import migrate

    try:
        migrate(shard, started)
    except Refusal as refusal:
        shard.refuse(str(refusal))
        print(refusal, file=sys.stderr, flush=True)
        return 2
    return 0


def _end_with_the_job() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    switch_off_usage_reports()
    collect_rarely()
    threading.Thread(target=_end_with_the_job, daemon=True).start()
    sys.exit(work(Shard.current(), time.monotonic() - time.process_time()))

"""From the end of one job's process to the start of the next, through the live scheduler on one node."""

import tempfile
import time
from itertools import pairwise
from pathlib import Path
from threading import Event, Thread

from noria_core.context import Context
from noria_core.database.migration import upgrade
from noria_core.jobs import queue
from noria_core.jobs.resources import SlotRequest
from noria_core.settings import Settings
from noria_plugins.scheduler.loop import Scheduler


def handover_s(engine: str = "sandbox", jobs: int = 21) -> list[float]:
    """Each job takes the only GPU, and prints the time as its first and its last act."""
    with tempfile.TemporaryDirectory() as home:
        upgrade(settings := Settings(home=Path(home), gpus=[{"memory_mb": 8192}]))
        context, scheduler, stop = Context(settings, "benchmark"), Scheduler(settings), Event()
        for number in range(jobs):
            # Unlike lengths, so that the ends fall anywhere between two passes.
            command = ["sh", "-c", f"date +%s.%N; sleep {0.3 + number * 0.037}; date +%s.%N"]
            queue.lead_shard(context, f"job-{number}").create({})
            last = queue.submit(
                context, SlotRequest(gpus=1).job(key=f"job-{number}", command=command, engine=engine)
            )
        (loop := Thread(target=scheduler.run, args=(stop,))).start()
        while not queue.status(context, last).state.ended:
            time.sleep(1)
        stop.set()
        loop.join()
        logs = [queue.lead_shard(context, f"job-{number}").job.log(0).read_text() for number in range(jobs)]
    spans = sorted(tuple(map(float, log.split()[-2:])) for log in logs)
    return [after[0] - before[1] for before, after in pairwise(spans)]

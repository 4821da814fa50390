"""A model's own lane, as a job of the scheduler."""

import contextlib
import logging
import math
import os
import signal
import socket
import threading
import time

from noria_core.errors import Refusal
from noria_core.gateway.lanes import LaneSpec
from noria_core.jobs.protocol import Shard
from noria_serving import frames
from noria_serving.lane.dialling import SILENCE_S, Line
from noria_serving.lane.marks import Marks
from noria_serving.lane.mirror import Mirror
from noria_serving.lane.orders import Room
from noria_serving.lane.worker import Worker, tune_process

POLL_S = 0.2
REDIAL_S = 1
HUNG_S = SILENCE_S + 30

logger = logging.getLogger(__name__)


class OwnLane:
    def __init__(self, shard: Shard) -> None:
        slot = shard.slot
        self._shard = shard
        self.room = Room(
            cpus=math.ceil(slot["cpus"]),
            memory_mb=slot["memory_mb"],
            gpu_memory_mb=slot["gpus"][0]["memory_mb"] if slot["gpus"] else 0,
            node=slot["node"],
            pid=os.getpid(),
        )
        self._line = Line(LaneSpec(**shard.spec()), shard.files.root)
        self._mirror = Mirror(self._line, shard.files.root / "features")
        self._worker: Worker | None = None
        self.leaving = threading.Event()

    def run(self) -> None:
        for chore in (self._keep_watch, self._mirror.keep_fresh):
            threading.Thread(target=chore, daemon=True).start()
        while not self.leaving.is_set():
            with contextlib.suppress(OSError), self._line.dial(self.room) as connection:
                self._serve(connection)
            self.leaving.wait(REDIAL_S)

    def _serve(self, connection: socket.socket) -> None:
        logger.info("Joined the gateway.")
        marks = Marks()
        self._worker = Worker(connection, self._line.fetch, marks, self.room, self._mirror.folder_for)
        self._worker.run()
        while marks.busy():
            time.sleep(POLL_S)
        self._worker = None
        logger.info("Left the gateway.")

    def _keep_watch(self) -> None:
        """For a notice, after which the gateway hangs up once it has every answer, and for a hang."""
        while True:
            if self._shard.should_suspend():
                self.leaving.set()
            if worker := self._worker:
                if time.perf_counter() - worker.heard_at > HUNG_S:
                    logger.error("The model hangs, so this lane ends.")
                    os._exit(1)
                if self.leaving.is_set():
                    worker.send(frames.frame(frames.LEAVING))
            time.sleep(POLL_S)


def main() -> int:
    shard = Shard.current()
    lane = OwnLane(shard)
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=lane.leaving.set).start())
    tune_process(lane.room.cpus)
    try:
        lane.run()
    except Refusal as refusal:
        shard.refuse(str(refusal))
        logger.error("%s", refusal)
        return 2
    return 0


if __name__ == "__main__":
    # A thread that hangs would keep the interpreter from ending.
    os._exit(main())

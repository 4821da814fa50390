"""A lane that the gateway starts itself: `python -m noria_serving.lane.shared SOCKET MARKS`."""

import contextlib
import os
import signal
import socket
import sys
import threading
import time
from pathlib import Path

from noria_serving.lane.marks import Marks
from noria_serving.lane.orders import Room
from noria_serving.lane.worker import Worker, tune_process

MOST_CPUS = 4


def main() -> None:
    # The gateway ends its lanes, once it has answered the calls in hand.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    room = Room(cpus=min(os.cpu_count() or 1, MOST_CPUS))
    tune_process(room.cpus)
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    connection, marks = socket.socket(fileno=int(sys.argv[1])), Marks(int(sys.argv[2]))
    Worker(connection, lambda order: contextlib.nullcontext(Path(order.folder)), marks, room).run()
    # A thread that hangs would keep the interpreter from ending.
    os._exit(0)


def _end_with(gateway: int) -> None:
    """A loop that hangs would not notice that the gateway was killed."""
    while os.getppid() == gateway:
        time.sleep(1)
    os._exit(1)


if __name__ == "__main__":
    main()

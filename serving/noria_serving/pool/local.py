"""Starts the shared lanes, as children of the gateway."""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable

from noria_serving.lane import marks
from noria_serving.lane.orders import Room
from noria_serving.pool.link import Link

NODE = "gateway"
# Idle maths threads spin, which costs a single row more than its answer.
_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}

_connecting: set[asyncio.Task[object]] = set()


def start_lane(name: str, on_lost: Callable[[Link], None]) -> Link:
    """What is sent to the link waits until the process has started."""
    ours, theirs = socket.socketpair()
    with theirs, tempfile.TemporaryFile() as shared:
        shared.truncate(marks.SIZE)
        descriptors = (theirs.fileno(), shared.fileno())
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "noria_serving.lane.shared", *map(str, descriptors)],
            pass_fds=descriptors,
            stdin=subprocess.DEVNULL,
            env=os.environ | _ENVIRONMENT,
        )
        link = Link(
            name, Room(cpus=1, node=NODE, pid=process.pid), on_lost, marks=marks.Marks(shared.fileno())
        )

    def end() -> None:
        process.kill()
        threading.Thread(target=process.wait).start()

    link.end_process = end
    task = asyncio.create_task(asyncio.get_running_loop().create_unix_connection(lambda: link, sock=ours))
    _connecting.add(task)
    task.add_done_callback(_connecting.discard)
    return link

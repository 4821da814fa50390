"""Run a gateway in this process.

`bentoml serve` would add a process manager and its memory. Noria's supervisor already restarts what dies.
"""

import logging
import os
import resource
import signal
import sys

import uvicorn

from noria_core.errors import Refusal
from noria_core.settings import Service, load_settings
from noria_serving.siblings import own_port

MOST_FILES = 10_240
SHUTDOWN_GRACE_S = 5
# Longer than most clients keep an idle connection, so that they close it first.
KEEP_ALIVE_S = 75


def main() -> None:
    # Uvicorn shuts down, then raises the signal again. Being asked to stop is no failure.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    # Each connection takes a descriptor, and so does each lane.
    _, allowed = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (allowed if 0 < allowed < MOST_FILES else MOST_FILES, allowed))
    settings = load_settings()
    settings.paths.create()
    # BentoML and the numeric libraries read these when they are imported.
    os.environ["BENTOML_HOME"] = str(settings.paths.service("bentoml"))
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    from noria_serving.service import NoriaGateway
    from noria_serving.shortcut import Shortcut

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    uvicorn.run(
        NoriaGateway.to_asgi(),  # type: ignore[attr-defined]
        host=settings.host_of(Service.GATEWAY),
        port=own_port(settings),
        loop="uvloop",
        http=Shortcut,
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_S,
        timeout_graceful_shutdown=SHUTDOWN_GRACE_S,
    )


if __name__ == "__main__":
    try:
        main()
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(2)

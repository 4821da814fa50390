"""Starts a server, and measures its whole process tree."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import orjson
import psutil

from benchmarks.serving.callers import call, for_seconds
from noria_core.gateway.plans import Limits
from noria_core.gateway.snapshot import KeyGrant, Route, Snapshot, key_digest, write_snapshot
from noria_core.gateway.status import GatewayStatus
from noria_core.home import Home
from noria_core.privacy import switch_off_usage_reports
from noria_core.secrets import load_secrets
from noria_core.settings import HOST, Service

START_TIMEOUT_S = 180


@dataclass(frozen=True)
class Server:
    process: psutil.Process
    port: int

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:4]) for process in self._tree())

    def memory_mb(self) -> float:
        """Proportional set size, so that shared pages count once."""
        return sum(process.memory_full_info().pss for process in self._tree()) / 1e6

    def answers(self, requests: Sequence[bytes]) -> list[Any]:
        found: list[Any] = []
        statuses = call(
            self.port, requests, check=lambda _, body: found.append(orjson.loads(body)["predictions"][0])
        )
        if len(found) < len(requests):
            raise SystemExit(f"{self.process.cmdline()} answered {dict(statuses)}.")
        return found

    def rate(self, requests: Sequence[bytes], connections: int, seconds: float) -> float:
        """Answered requests for each second of its CPU."""
        before = self.cpu_seconds()
        return call(self.port, requests, connections, for_seconds(seconds))[200] / (
            self.cpu_seconds() - before
        )

    def _tree(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]


class Site:
    """A home for the gateway. Each model has a key, with a rate limit and a quota that are never reached."""

    def __init__(self, root: Path) -> None:
        self.home, self.port = Home(root), free_port()
        self.home.create()
        self._operator = {"Authorization": f"Bearer {load_secrets(self.home).gateway_token}"}
        self._client = httpx.Client(headers=self._operator, timeout=START_TIMEOUT_S, trust_env=False)

    def write(self, routes: Sequence[Route]) -> None:
        keys = [
            KeyGrant(digest=key_digest(key_of(it.name)), model=it.name, subscription=it.scene_id)
            for it in routes
        ]
        limits = {route.scene_id: Limits(per_minute=10**9, quota=10**15) for route in routes}
        write_snapshot(self.home, Snapshot(routes=routes, keys=keys, limits=limits))

    def publish(self, routes: Sequence[Route]) -> GatewayStatus:
        self.write(routes)
        status = GatewayStatus(**self._client.post(f"http://{HOST}:{self.port}/reload").json())
        if status.problems:
            raise SystemExit(status.problems[0])
        return status

    def running(self, **settings: object) -> contextlib.AbstractContextManager[Server]:
        settings |= {"home": self.home.root, "port": self.port - list(Service).index(Service.GATEWAY)}
        return running(
            ["noria_serving"], self.port, **{f"NORIA_{name.upper()}": it for name, it in settings.items()}
        )


def key_of(name: str) -> str:
    return f"nk_{name:_<43}"


def route(name: str, scene_id: int, folder: Path, version: int = 1, **more: Any) -> Route:
    return Route(name=name, scene_id=scene_id, live_version=version, versions={version: str(folder)}, **more)


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


def peer(module: list[str], **environment: object) -> contextlib.AbstractContextManager[Server]:
    """It gets one maths thread, as a shared lane does. More would only spin."""
    port = free_port()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment |= {"PATH": path, "OMP_NUM_THREADS": 1, "OPENBLAS_NUM_THREADS": 1}
    return running([*module, "--host", HOST, "--port", str(port)], port, **environment)


@contextlib.contextmanager
def running(module: list[str], port: int, **environment: object) -> Iterator[Server]:
    switch_off_usage_reports()
    variables = os.environ | {name: str(value) for name, value in environment.items()}
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen(
            [sys.executable, "-m", *module], env=variables, stdout=log, stderr=subprocess.STDOUT
        )
        try:
            deadline = time.monotonic() + START_TIMEOUT_S
            while not _is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise SystemExit(f"{module[0]} did not start:\n{log.read()}")
                time.sleep(0.2)
            yield Server(process, port)
        finally:
            _stop(process)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _stop(server: psutil.Process) -> None:
    tree = [*server.children(recursive=True), server] if server.is_running() else []
    for process in tree:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.terminate()
    psutil.wait_procs(tree, timeout=30)

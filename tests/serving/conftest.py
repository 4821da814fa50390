import contextlib
import os
import shutil
import subprocess
import sys
import time
import zlib

import httpx
import pytest

from noria_core.gateway.log.reading import Reader, Wanted
from noria_core.gateway.log.store import opened
from noria_core.gateway.snapshot import KeyGrant, Route, Snapshot, key_digest, write_snapshot
from noria_core.gateway.status import GatewayStatus
from noria_core.home import Home
from noria_core.secrets import load_secrets
from tests.serving.models import ROW, free_port, write_model


def scene_of(name):
    return zlib.crc32(name.encode())


class Gateway:
    """The real gateway in a process of its own. Each model's key is `key-<name>`."""

    def __init__(self, root, **settings):
        self.settings = {f"NORIA_{name.upper()}": str(value) for name, value in settings.items()}
        self.home = Home(root)
        self.operator = {"Authorization": f"Bearer {load_secrets(self.home).gateway_token}"}
        self.port = free_port()
        self.client = httpx.Client(base_url=f"http://127.0.0.1:{self.port}", timeout=60, trust_env=False)

    def start(self):
        first = self.port - 3 - int(self.settings.get("NORIA_GATEWAY_NUMBER", 1))
        environment = os.environ | {"NORIA_HOME": str(self.home.root), "NORIA_PORT": str(first)}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "noria_serving"], env=environment | self.settings
        )
        self.wait_until(self._is_ready)

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def write(self, keys=None, **models):
        """Each model is given as its live version, the folder of each version, and any more of its route."""
        routes = [
            Route(name=name, live_version=live, versions=at, **{"scene_id": scene_of(name)} | dict(*more))
            for name, (live, at, *more) in models.items()
        ]
        grants = [
            KeyGrant(digest=key_digest(f"key-{n}"), model=n) for n in (models if keys is None else keys)
        ]
        write_snapshot(self.home, Snapshot(routes=routes, keys=grants))

    def publish(self, keys=None, **models):
        self.write(keys, **models)
        return self.reload()

    def reload(self):
        return GatewayStatus(**self.client.post("/reload", headers=self.operator).json())

    def status(self):
        return GatewayStatus(**self.client.get("/status", headers=self.operator).json())

    def predict(self, name, rows=(ROW,), *, version=None, key=None, **body):
        path = f"/v1/models/{name}" + (f"/versions/{version}" if version else "") + "/predict"
        headers = {"Authorization": f"Bearer {key or f'key-{name}'}"}
        return self.client.post(path, headers=headers, **(body or {"json": {"rows": list(rows)}}))

    def logged(self, name):
        self.client.post("/flush", headers=self.operator).raise_for_status()
        with opened(self.home, scene_of(name)) as log:
            return list(Reader(log).rows(Wanted()))

    def wait_until(self, condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert self.process.poll() is None, "the gateway ended"
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def _is_ready(self):
        with contextlib.suppress(httpx.TransportError):
            return self.client.get("/readyz").is_success
        return False


@pytest.fixture(scope="session")
def running_gateway(tmp_path_factory):
    gateway = Gateway(tmp_path_factory.mktemp("home"))
    write_model(gateway.home.root / "classifier")
    for number in (1, 2, 3):
        write_model(gateway.home.root / f"plus-{number}00", classes=(), offset=number * 100)
    (write_model(gateway.home.root / "damaged") / "trees.txt").write_text("cut short")
    try:
        gateway.start()
        yield gateway
    finally:
        gateway.stop()
        gateway.client.close()


@pytest.fixture
def gateway(running_gateway):
    running_gateway.publish()
    return running_gateway


@pytest.fixture(scope="session")
def running_small_gateway(running_gateway, tmp_path_factory):
    """Its budget holds four of the classifiers, and four calls may wait for each."""
    gateway = Gateway(
        tmp_path_factory.mktemp("home"), gateway_memory_mb=3, gateway_max_queue=4, gateway_max_body_mb=1
    )
    shutil.copytree(running_gateway.home.root / "classifier", gateway.home.root / "classifier")
    try:
        gateway.start()
        yield gateway
    finally:
        gateway.stop()
        gateway.client.close()


@pytest.fixture
def small_gateway(running_small_gateway):
    running_small_gateway.publish()
    return running_small_gateway

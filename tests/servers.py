"""Real servers on loopback, for the tests of several nodes."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from redis import Redis, RedisError

from tests.waiting import eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class RedisServer:
    """It keeps nothing on disk, so a restart empties it."""

    def __init__(self, folder):
        self._folder, self._port, self._password = folder, free_port(), secrets.token_hex(8)
        self.url = f"redis://:{self._password}@127.0.0.1:{self._port}/0"

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self._port), "--requirepass", self._password]
        self._process = subprocess.Popen(
            ["redis-server", *options, "--save", "", "--logfile", "redis.log"], cwd=self._folder
        )
        eventually(self._answers, every=0.02, limit_s=60)

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def _answers(self):
        assert self._process.poll() is None, (self._folder / "redis.log").read_text()
        with suppress(RedisError), Redis.from_url(self.url) as client:
            return client.ping()


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    server = RedisServer(tmp_path_factory.mktemp("redis"))
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def redis_url(redis_server):
    return redis_server.url


@pytest.fixture(scope="session")
def postgresql():
    """Makes databases on a real server, which will not run as root."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs = Path(initdb).resolve().parent
    user, port = "nobody" if os.geteuid() == 0 else None, str(free_port())
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *args):
            subprocess.run([programs / program, *args], user=user, cwd=folder, check=True)

        def create():
            name = secrets.token_hex(4)
            run("createdb", "-h", "127.0.0.1", "-p", port, "-U", "noria", name)
            return f"postgresql://noria@127.0.0.1:{port}/{name}"

        if user:
            shutil.chown(folder, user)
        run("initdb", "-D", "data", "-U", "noria", "-A", "trust", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k ''")
        yield create
        run("pg_ctl", "stop", "-D", "data", "-m", "immediate")

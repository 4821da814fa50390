"""Real servers on loopback, for the tests of several nodes."""

import secrets
import socket
import subprocess
from contextlib import suppress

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

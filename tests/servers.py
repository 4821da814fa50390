"""Real servers on loopback."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
from redis import Redis, RedisError

from noria_core.settings import Bucket
from noria_pipelines.buckets import open_bucket
from tests.waiting import eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class RedisServer:
    """It keeps nothing on disk, so a restart empties it. With an authority, it speaks only TLS."""

    def __init__(self, folder, authority=None):
        self._folder, port, password = folder, free_port(), secrets.token_hex(8)
        self.url = self._own_url = f"redis{'s' * bool(authority)}://:{password}@127.0.0.1:{port}/0"
        self._options = {"bind": "127.0.0.1", "port": port, "requirepass": password}
        if authority:
            self._own_url += f"?ssl_ca_certs={authority.file}"
            self._options |= {"port": 0, "tls-port": port, "tls-auth-clients": "no"}
            self._options |= {"tls-cert-file": authority.certificate, "tls-key-file": authority.key}

    def start(self):
        options = [word for name, value in self._options.items() for word in (f"--{name}", str(value))]
        self._process = subprocess.Popen(
            ["redis-server", *options, "--save", "", "--logfile", "redis.log"], cwd=self._folder
        )
        eventually(self._answers, every=0.02, limit_s=60)

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def _answers(self):
        assert self._process.poll() is None, (self._folder / "redis.log").read_text()
        with suppress(RedisError), Redis.from_url(self._own_url) as client:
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
    with running_postgresql() as create:
        yield create


@contextmanager
def running_postgresql(authority=None):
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
        options = f"-h 127.0.0.1 -p {port} -k ''"
        if authority:
            options += " -c ssl=on"
            for name, file in {"server.crt": authority.certificate, "server.key": authority.key}.items():
                shutil.chown(shutil.copy(file, Path(folder, "data", name)), user or os.geteuid())
        run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)
        try:
            yield create
        finally:
            run("pg_ctl", "stop", "-D", "data", "-m", "immediate")


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with running_s3(tmp_path_factory.mktemp("s3")) as bucket:
        yield bucket


@contextmanager
def running_s3(folder):
    """SeaweedFS, with one bucket."""
    built = Path(__file__).parents[1] / "build" / "seaweedfs" / "bin"
    if not (weed := shutil.which("weed") or shutil.which("weed", path=built)):
        pytest.skip("The S3 server SeaweedFS is missing. With micromamba, .ci/programs installs it.")
    with ExitStack() as held:
        ports = {
            f"{part}.port{kind}": held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for part in ("master", "volume", "filer", "s3")
            for kind in ("", ".grpc")
        }
    endpoint, secret = f"http://127.0.0.1:{ports['s3.port']}", secrets.token_hex(8)
    bucket = Bucket(
        url="s3://noria", endpoint=endpoint, region="us-east-1", access_key="a", secret_key=secret
    )
    user = {"name": "a", "credentials": [{"accessKey": "a", "secretKey": secret}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    options = ports | {"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "master.telemetry": "false", "dir": "."}
    options |= {"s3": "true", "s3.config": "s3.json", "s3.port.iceberg": 0, "master.peers": "none"}
    options |= {"s3.localSocket": "s3.sock", "filer.localSocket": "filer.sock"}
    options |= {"master.volumeSizeLimitMB": 8, "volume.max": 50, "volume.minFreeSpace": "10MiB"}
    with (folder / "log").open("w") as log:
        command = [weed, "server", *(f"-{name}={value}" for name, value in options.items())]
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)

    def listens():
        assert process.poll() is None, (folder / "log").read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", ports["s3.port"])):
            return True

    def stores():
        with suppress(OSError):
            open_bucket(bucket).makedirs("noria", exist_ok=True)
            open_bucket(bucket).pipe_file("noria/ready", b"1" * 2048)
            return True

    try:
        eventually(listens, every=0.1, limit_s=120)
        eventually(stores, every=0.2, limit_s=120)
        yield bucket
    finally:
        process.kill()
        process.wait()
        # No option moves these.
        for part in ("master", "volume", "filer", "s3"):
            Path(f"/tmp/seaweedfs-{part}-grpc-{ports[f'{part}.port.grpc']}.sock").unlink(missing_ok=True)

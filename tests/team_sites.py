"""The files of deploy/team, with real servers on loopback."""

import ssl
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg
import pytest
import tomlkit

from noria.services import ports
from noria.services import stack as services
from noria_core.accounts.identity import owner
from noria_core.home import Home
from noria_core.settings import load_settings
from tests.authorities import Authority
from tests.joined_nodes import JoinedNode
from tests.proxies import TEAM, S3Proxy, nginx_before
from tests.samples import AGE, PLAN
from tests.servers import RedisServer, running_postgresql, running_s3
from tests.teams import Team

ROW = {AGE: 80, PLAN: "basic"}


class Site:
    """The servers with TLS, the settings file that names them, and what one test leaves for the next."""

    def __init__(self, folder, noria, started):
        self.folder, self.noria, self.started = folder, noria, started
        self.port, self.home, self.file = ports.find_free(7), Home(folder / "home"), folder / "team.toml"
        self.public = f"https://127.0.0.1:{self.port + 6}"
        for name in ("redis", "s3", "s3-proxy", "nginx"):
            (folder / name).mkdir()
        self.authority = authority = Authority(folder / "authority")
        self.redis = RedisServer(folder / "redis", authority)
        self.redis.start()
        started.callback(self.redis.stop)
        self._server = plain_account(started.enter_context(running_postgresql(authority))())
        self.s3 = S3Proxy(folder / "s3-proxy", started.enter_context(running_s3(folder / "s3")), authority)
        started.enter_context(self.s3.running())
        portal, *_, first, second, public = (f"127.0.0.1:{self.port + at}" for at in range(7))
        self.certificate = started.enter_context(
            nginx_before(folder / "nginx", public, portal, [first, second])
        )
        self.file.write_text(self.settings_for("production"))

    def settings_for(self, name):
        """With databases and a place in S3 of that name."""
        settings = tomlkit.parse((TEAM / "settings.toml").read_text(encoding="utf-8"))
        authority = self.authority.file
        settings["public_url"] = self.public
        settings["database_url"] = f"{self._server}/{name}?sslmode=verify-full&sslrootcert={authority}"
        settings["redis_url"] = f"{self.redis.url}?ssl_ca_certs={authority}"
        settings["storage"].update(self.s3.bucket.model_dump() | {"url": f"{self.s3.bucket.url}/{name}"})
        return settings.as_string()

    def enter(self, code):
        self.team = Team(owner(load_settings()).enter(code), self.noria)

    def run(self, *args):
        result = self.noria(*args)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def caller(self, url, key=None):
        return httpx.Client(
            base_url=f"{url}/v1/models/{self.team.code}.churn",
            headers={"Authorization": f"Bearer {key or self.key}"},
            verify=ssl.create_default_context(cafile=self.certificate),
            trust_env=False,
            timeout=120,
        )

    def ask(self, url, key=None):
        with self.caller(url, key) as caller:
            return caller.post("predict", json={"rows": [ROW]})

    def join(self, name):
        command = self.team.client.nodes.add(name)["command"].split()[1:]
        assert self.public in command
        return self.start_node(name, command)

    def start_node(self, name, command=("node", "join")):
        node = JoinedNode(self.folder / name, command, SSL_CERT_FILE=str(self.certificate))
        self.started.callback(node.unplug)
        return node


def plain_account(url):
    """No superuser, and the server asks for TLS and its password, which is an awkward one."""
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE ROLE team LOGIN CREATEDB PASSWORD 'p@ss/%$HOME'")
        ((rules,),) = connection.execute("SHOW hba_file")
        Path(rules).write_text(
            "hostssl all team 127.0.0.1/32 scram-sha-256\nhost all noria 127.0.0.1/32 trust\n"
        )
        connection.execute("SELECT pg_reload_conf()")
    return f"postgresql://team:p%40ss%2F%25$HOME@{urlsplit(url).netloc.partition('@')[2]}"


@contextmanager
def running_site(folder, noria):
    """Points this process at its home, and stops the services afterwards. It starts none."""
    with ExitStack() as started:
        site = Site(folder, noria, started)
        patch = started.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("NORIA_HOME", str(site.home.root))
        patch.setenv("NORIA_PORT", str(site.port))
        patch.setenv("AWS_CA_BUNDLE", str(site.authority.file))
        started.callback(services.down, load_settings())
        yield site

"""What all tests share: isolation from the user's own folders, the real CLI, and the portal."""

import gc
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from operator import attrgetter
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from hypothesis.internal.conjecture import providers
from pwdlib import PasswordHash
from pwdlib.hashers.argon2 import Argon2Hasher

from noria.portal.application import create_app
from noria.services import ports
from noria_core.accounts import passwords
from noria_core.collector import collect_rarely
from noria_core.context import Context
from noria_core.database.migration import upgrade
from noria_core.privacy import switch_off_usage_reports
from noria_core.secrets import ADMIN_USER
from noria_core.settings import load_settings
from noria_pipelines.labelling.starter import ensure_starter_set
from tests.people import new_workspace
from tests.portals import Portal, serving
from tests.scripted_nodes import REDIS, Farm
from tests.teams import Team

pytest_plugins = ["tests.shared_stack", "tests.servers", "tests.economies"]

hypothesis_settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
hypothesis_settings.load_profile("quick")
# It would also draw the constants of whichever of Noria's modules a worker had imported, whatever the seed.
providers._get_local_constants = lambda: providers._local_constants


def pytest_configure(config):
    """Runs before any test module is imported, and some tools pick their folders on import."""
    switch_off_usage_reports()
    collect_rarely()
    # The tests make hundreds of accounts. A hash names its own costs, so the services still verify these.
    passwords._HASHER = PasswordHash([Argon2Hasher(time_cost=1, memory_cost=64, parallelism=1)])
    scratch = tempfile.TemporaryDirectory(prefix="noria-tests-")
    config.add_cleanup(scratch.cleanup)
    for name in list(os.environ):
        if name.startswith(("NORIA_", "AIRFLOW", "MLFLOW_TRACKING", "MLFLOW_REGISTRY")):
            del os.environ[name]
    for name in ("NORIA_HOME", "XDG_DATA_HOME", "AIRFLOW_HOME", "BENTOML_HOME"):
        os.environ[name] = str(Path(scratch.name, name.lower()))
    # The environments that tests install are then compiled once, and not at each start.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["NORIA_PORT"] = str(_own_ports())
    # There are more workers than cores, so a second thread, or one that spins, only holds up the others.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    os.environ.update(OMP_WAIT_POLICY="PASSIVE", OPENBLAS_THREAD_TIMEOUT="4")
    # Huge pages spare the hundreds of processes that the tests start a third of their page faults.
    os.environ["GLIBC_TUNABLES"] = "glibc.malloc.hugetlb=1"


def _own_ports():
    """The first of ten. They look free between tests, so they lie below those that `find_free` draws."""
    firsts = (11_000 + 10 * ((os.getpid() + 101 * turn) % 900) for turn in range(900))
    return next(first for first in firsts if all(map(ports.is_free, range(first, first + 10))))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What the test modules import stays to the end, so the collector need never look at it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    """torch and NumPy seed themselves anew in each process, so random networks would differ between runs."""
    for module, seed in (("torch", "default_generator.manual_seed"), ("numpy.random", "seed")):
        if module in sys.modules:
            attrgetter(seed)(sys.modules[module])(0)


# Again after the fixtures, of which only the first test of a module builds all.
pytest_runtest_call = pytest_runtest_setup


@pytest.fixture(autouse=True)
def _one_day():
    """Quotas and statistics turn over at midnight UTC, so no test begins just before it."""
    if (left_s := -time.time() % 86_400) < 45:
        time.sleep(left_s)


@pytest.fixture(autouse=True)
def _own_home(request, tmp_path_factory):
    """Each test gets an empty home, unless it uses the stack's."""
    with pytest.MonkeyPatch.context() as patch:
        if "stack" not in request.fixturenames:
            patch.setenv("NORIA_HOME", str(tmp_path_factory.mktemp("user") / "noria"))
        yield


@pytest.fixture(scope="session")
def noria():
    """Runs the installed command. `env` is laid over the test's environment."""

    def run(*args, env=None):
        return subprocess.run(
            [Path(sys.executable).with_name("noria"), *map(str, args)],
            env=os.environ | {name: str(value) for name, value in (env or {}).items()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=1800,
        )

    return run


@pytest.fixture(scope="session")
def _new_databases(tmp_path_factory):
    """One just migrated, and one with the labels that a portal's first start adds."""
    own = {"home": tmp_path_factory.mktemp("migrated"), "database_url": None}
    settings = load_settings().model_copy(update=own)
    upgrade(settings)
    with (
        closing(sqlite3.connect(":memory:")) as migrated,
        closing(sqlite3.connect(settings.paths.database_file)) as started,
    ):
        started.backup(migrated)
        ensure_starter_set(settings)
        yield migrated, started


@pytest.fixture
def context(_new_databases, request):
    """The administrator, in the default workspace of a new home whose services do not run."""
    settings = load_settings()
    if settings.database_url:
        upgrade(settings)
    else:
        settings.paths.create()
        with closing(sqlite3.connect(settings.paths.database_file)) as database:
            migrated, started = _new_databases
            (started if "portal" in request.fixturenames else migrated).backup(database)
    return Context(settings, ADMIN_USER)


@pytest.fixture
def portal(context):
    """The portal's application in this process. The other services do not run."""
    with start_blocking_portal() as loop:
        yield Portal(context.settings, create_app(context.settings), loop)


@pytest.fixture
def portal_url(portal):
    """The same, on its port."""
    with serving(portal.app, portal.settings.port) as url:
        yield url


@pytest.fixture
def team(stack, noria):
    """A workspace of the test's own, on the shared stack."""
    team = Team(new_workspace(stack), noria)
    yield team
    team.leave()


@pytest.fixture
def farm(monkeypatch, request):
    """The live scheduler with scripted nodes. The head takes no jobs."""
    monkeypatch.setenv("NORIA_REDIS_URL", REDIS)
    farm = Farm(request.getfixturevalue("context"), monkeypatch)
    yield farm
    farm.scheduler.close()

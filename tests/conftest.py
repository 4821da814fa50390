"""What all tests share: isolation from the user's own folders, the real CLI, and one running stack."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from noria.portal.application import create_app
from noria.services import ports, processes
from noria.services import stack as services
from noria_core.context import Context
from noria_core.database.migration import upgrade
from noria_core.database.tables import Job
from noria_core.jobs import queue
from noria_core.privacy import switch_off_usage_reports
from noria_core.secrets import ADMIN_USER
from noria_core.settings import load_settings
from tests.people import new_workspace
from tests.portals import Portal, serving
from tests.teams import Team

hypothesis_settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
hypothesis_settings.load_profile("quick")


def pytest_configure(config):
    """Runs before any test module is imported, and some tools pick their folders on import."""
    switch_off_usage_reports()
    scratch = tempfile.TemporaryDirectory(prefix="noria-tests-")
    config.add_cleanup(scratch.cleanup)
    for name in list(os.environ):
        if name.startswith(("NORIA_", "AIRFLOW", "MLFLOW_TRACKING", "MLFLOW_REGISTRY")):
            del os.environ[name]
    for name in ("NORIA_HOME", "XDG_DATA_HOME", "AIRFLOW_HOME", "BENTOML_HOME"):
        os.environ[name] = str(Path(scratch.name, name.lower()))
    os.environ["NORIA_PORT"] = str(ports.find_free())


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whatever uses the stack is marked so, and runs after the quick tests. Moving it comes last."""
    for item in items:
        if "stack" in item.fixturenames:
            item.add_marker(pytest.mark.stack)
    items.sort(key=lambda item: ("stack" in item.fixturenames, "public_stack" in item.fixturenames))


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
            timeout=900,
        )

    return run


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """The settings of the real services, running in a home with an awkward name."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NORIA_HOME", str(tmp_path_factory.mktemp("stack") / "my 100% 数据"))
        patch.setenv("NORIA_PORT", str(ports.find_free()))
        settings = load_settings()
        try:
            _up_in_a_cluttered_shell(settings)
            yield settings
        finally:
            running = processes.of_home(settings.paths)
            services.down(settings)
        assert processes.wait_for(running, 0) == []
        assert _working_in(settings.paths.root) == []


@pytest.fixture
def context():
    """The administrator, in the default workspace of a new home whose services do not run."""
    settings = load_settings()
    upgrade(settings)
    return Context(settings, ADMIN_USER)


@pytest.fixture
def portal(context):
    """The portal's application in this process. The other services do not run."""
    return Portal(context.settings, create_app(context.settings))


@pytest.fixture
def portal_url(portal):
    """The same, on its port."""
    with serving(portal.app, portal.settings.port) as url:
        yield url


@pytest.fixture
def team(stack, noria):
    """A workspace of the test's own, on the shared stack."""
    context = new_workspace(stack)
    yield Team(context, noria)
    # A job that a failed test left behind would keep the next one waiting for its slot.
    for job in context.all(context.select(Job)):
        queue.cancel(context, job.id)


def _up_in_a_cluttered_shell(settings):
    """Variables that someone who uses these tools for other work would have set."""
    nowhere = f"http://127.0.0.1:{ports.find_free()}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AIRFLOW__CORE__AUTH_MANAGER", "their_package.AuthManager")
        patch.setenv("DJANGO_SETTINGS_MODULE", "their_site.settings")
        patch.setenv("DJANGO_DB", "postgresql")
        patch.setenv("MLFLOW_TRACKING_URI", nowhere)
        patch.setenv("MLFLOW_WORKSPACE", "theirs")
        patch.setenv("BENTOML_CONFIG", "their-missing-file.yaml")
        services.up(settings, print)


def _working_in(folder):
    """Finds leftovers by another sign than the one that `down` relies on."""
    found = psutil.process_iter(["cwd", "cmdline"])
    return [process.info for process in found if Path(process.info["cwd"] or "/").is_relative_to(folder)]

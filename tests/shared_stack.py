"""One running stack for all of pytest's workers, and the order in which tests use it."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock

from noria.services import ports
from noria.services import stack as services
from noria_core.settings import load_settings
from tests.waiting import eventually

_FOLDER, _PORT = "TESTS_STACK_FOLDER", "TESTS_STACK_PORT"
_APP_TESTS = Path(__file__).with_name("app")
_LONG = ("plugins", "project", "serving")


def pytest_configure(config):
    """Workers inherit the variables from the process that starts them, which also cleans up."""
    if not hasattr(config, "workerinput"):
        os.environ.update({_FOLDER: tempfile.mkdtemp(prefix="noria-stack-"), _PORT: str(ports.find_free())})
        config.add_cleanup(_remove)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Two workers begin with the application's quick tests, while the others mostly wait for Airflow.

    Those that share a trained team follow, and after them the ones that disturb the stack. These leave a
    core free, so the remaining quick tests come last, folder by folder.
    """
    for item in items:
        if "stack" in item.fixturenames:
            item.add_marker(pytest.mark.stack)
        if group := _group(item):
            item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=_place)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    if _turn(item):
        others = [one for one in item.session.items if "stack" in one.fixturenames and not _turn(one)]
        eventually(lambda: all(_mark_of(one).exists() for one in others), every=1, limit_s=3600)
    # For this test alone: the worker's next one may count on a home whose services do not run.
    with pytest.MonkeyPatch.context() as patch:
        if "stack" in item.fixturenames:
            _point_at_the_stack(patch)
        try:
            return (yield)
        finally:
            _mark_of(item).touch()


@pytest.fixture(scope="session")
def stack():
    """The settings of the real services, running in a home with an awkward name."""
    settings = load_settings()
    with FileLock(Path(os.environ[_FOLDER], "lock")):
        _up_in_a_cluttered_shell(settings)
    return settings


def _group(item):
    """One worker takes all the tests of a group."""
    if "stack" in item.fixturenames:
        return "last" if "busy_team" in item.fixturenames or _turn(item) else None
    if item.path.is_relative_to(_APP_TESTS):
        return "api" if item.path.parent.name == "api" else "app"
    return "-".join(item.path.parent.relative_to(_APP_TESTS.parent).parts)


def _place(item):
    if "stack" in item.fixturenames:
        return 1, _turn(item), "busy_team" in item.fixturenames
    if item.path.is_relative_to(_APP_TESTS):
        return (0,)
    # Those that take long, or mostly wait, must not be the last to start.
    folder = item.path.relative_to(_APP_TESTS.parent).parts[0]
    return 2, folder not in _LONG


def _turn(item):
    marker = item.get_closest_marker("alone")
    return marker.args[0] if marker else 0


def _mark_of(item):
    return Path(os.environ[_FOLDER], hashlib.sha256(item.nodeid.encode()).hexdigest())


def _point_at_the_stack(patch):
    patch.setenv("NORIA_HOME", str(Path(os.environ[_FOLDER], "my 100% 数据")))
    patch.setenv("NORIA_PORT", os.environ[_PORT])
    return load_settings()


def _remove():
    with pytest.MonkeyPatch.context() as patch:
        services.down(_point_at_the_stack(patch))
    shutil.rmtree(os.environ[_FOLDER])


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

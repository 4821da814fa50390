import json
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from noria.services import logs, ports, processes, supervisor
from noria.services import stack as services
from noria_core.secrets import load_secrets
from noria_core.settings import Service
from tests.people import calling
from tests.waiting import eventually

pytestmark = pytest.mark.alone(1)


def as_owner(stack, service):
    return calling(stack.url_of(service), load_secrets(stack.paths).api_token)


def ask_each_process(stack, question):
    answers = []
    for process in processes.of_home(stack.paths):
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            answers += question(process)
    return answers


def test_status_gives_the_real_addresses_whatever_the_port_setting(stack, noria):
    found = json.loads(noria("status", "--json", env={"NORIA_PORT": ports.find_free()}).stdout)
    assert found["services"] == {name: {"url": stack.url_of(name), "healthy": True} for name in Service}


def test_another_home_on_the_same_ports_is_not_up(stack, tmp_path):
    other = stack.model_copy(update={"home": tmp_path})
    assert not any(service.healthy for service in services.status(other).services.values())


def test_only_the_five_loopback_ports_listen(stack):
    sockets = ask_each_process(stack, lambda process: process.net_connections())
    listening = {tuple(socket.laddr) for socket in sockets if socket.status == psutil.CONN_LISTEN}
    assert listening == {("127.0.0.1", stack.port_of(service)) for service in Service}
    assert {socket.raddr.ip for socket in sockets if socket.raddr} <= {"127.0.0.1"}


def test_secrets_are_only_in_owner_only_files_and_on_no_command_line(stack):
    secrets = load_secrets(stack.paths).model_dump().values()
    root = stack.paths.root
    files = [file for pattern in ("*", "*/*", "*/data/*") for file in root.glob(pattern) if file.is_file()]
    # SQLite's logs come and go, and closing a database's file here would drop this process's locks on it.
    search = ["grep", "--files-with-matches", "--fixed-strings", "--no-messages", "--file=-", *files]
    found = subprocess.run(search, input="\n".join(secrets), capture_output=True, encoding="utf-8")
    holders = list(map(Path, found.stdout.splitlines()))
    assert stack.paths.secrets_file in holders
    assert [file for file in [root, *holders] if file.stat().st_mode & 0o077] == []
    assert [file for file in holders if file.parent == stack.paths.logs] == []
    commands = " ".join(ask_each_process(stack, psutil.Process.cmdline))
    assert not any(secret in commands for secret in secrets)


def test_more_ups_even_at_once_change_nothing(stack, noria):
    before = supervisor.states(stack.paths)
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda port: noria("up", env={"NORIA_PORT": port}), [stack.port, 9100]))
    for result in results:
        assert result.returncode == 0
        assert "already up" in result.stdout
        assert stack.url_of(Service.AIRFLOW) in result.stdout
    assert supervisor.states(stack.paths) == before


def test_a_killed_service_comes_back_although_its_orphan_held_the_port(stack):
    before = processes.of_program(stack.paths, Service.MLFLOW)
    assert len(before) > 1
    psutil.Process(supervisor.states(stack.paths)[Service.MLFLOW].pid).kill()
    assert processes.wait_for(before, 60) == []
    assert eventually(lambda: services.status(stack).healthy)


def test_every_database_writes_ahead(stack):
    for name in ("airflow/airflow.db", "mlflow/mlflow.db", "label-studio/data/label_studio.sqlite3"):
        with closing(sqlite3.connect(stack.paths.root / name)) as database:
            assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_label_studios_new_database_needed_no_migration(stack):
    """`make studio-tables` catches up with a new release of Label Studio."""
    said = logs.log_file(stack.paths, Service.LABEL_STUDIO).read_text(encoding="utf-8")
    assert ("No migrations to apply" in said, "Applying " in said) == (True, False)


def test_airflow_never_reuses_the_id_of_a_trigger(stack):
    with closing(sqlite3.connect(stack.paths.root / "airflow/airflow.db")) as database:
        (schema,) = database.execute("SELECT sql FROM sqlite_master WHERE name = 'trigger'").fetchone()
    assert "AUTOINCREMENT" in schema


def test_mlflow_has_workspaces_and_its_pages_report_nothing(stack):
    with as_owner(stack, Service.MLFLOW) as client:
        assert client.get("/api/3.0/mlflow/server-info").json()["workspaces_enabled"] is True
        assert client.get("/ajax-api/3.0/mlflow/ui-telemetry").json()["disable_ui_telemetry"] is True


def test_label_studio_and_its_pages_reach_no_other_host(stack):
    with as_owner(stack, Service.LABEL_STUDIO) as studio:
        page, tips = studio.get("/projects/").raise_for_status(), studio.get("/heidi-tips/")
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self' data: blob: ")
    assert "googletagmanager" not in page.text
    assert "sentry-cdn" not in page.text
    assert (tips.status_code, tips.json()) == (200, {})

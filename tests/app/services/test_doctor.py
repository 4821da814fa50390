"""`noria doctor` on installations that are broken in one way each."""

import json
import os
import socket
import sqlite3
from contextlib import closing
from importlib import metadata

import pytest
from typer.testing import CliRunner

from noria.cli.main import build
from noria.portal.background import Background
from noria.services.doctor import basics, installation
from noria.services.joining import Membership
from noria_components.checkup import machine, tools
from noria_components.checkup.examiner import Examiner
from noria_components.runtime import providers
from noria_core.errors import NoriaError
from noria_core.files import write_atomically
from noria_core.locks import try_lock
from noria_core.secrets import load_secrets
from noria_core.settings import load_settings
from tests.servers import free_port


def examined(settings=None):
    return {one.check: one for one in installation.examine_installation(settings or load_settings())}


def failures(settings=None):
    found = {name: one for name, one in examined(settings).items() if one.outcome == "failed"}
    assert all(one.mend for one in found.values())
    return found


@pytest.fixture
def without_machine(monkeypatch):
    monkeypatch.setattr(installation, "examine_machine", lambda **_: [])


def test_a_new_machine_is_healthy_and_stays_untouched(monkeypatch):
    # In this process, which has imported the libraries.
    monkeypatch.setattr(Examiner, "ask_together", lambda self, works: [work() for work in works])
    monkeypatch.setattr(machine.collectives, "groups", lambda devices: [("gloo", ["cpu"])])
    monkeypatch.setattr(providers, "found", lambda every=providers.found: every()[:1])
    monkeypatch.setattr(tools, "LIBRARIES", {"lightgbm": "lightgbm"})
    for name in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
        monkeypatch.setenv(name, "lo")
    monkeypatch.setenv("NORIA_GPUS", "[]")
    result = CliRunner().invoke(build([]), ["doctor", "--json"])
    report = json.loads(result.stdout)
    outcomes = {(one["subject"], one["check"]): one["outcome"] for one in report["checks"]}
    assert (result.exit_code, report["healthy"]) == (0, True), result.stdout
    assert outcomes["installation", "services"] == outcomes["machine", "driver"] == "absent"
    assert outcomes["torch on cpu", "convolution"] == outcomes["all-reduce", "gloo"] == "passed"
    assert not load_settings().paths.root.exists()


def test_a_taken_port_fails_the_command_and_names_its_holder(without_machine):
    port = load_settings().port + 2
    with socket.create_server(("127.0.0.1", port)):
        result = CliRunner().invoke(build([]), ["doctor"])
    assert type(result.exception) is NoriaError
    assert str(result.exception) == "1 of 11 checks failed: ports (installation)."
    assert f"{port} (for mlflow) is held by" in result.stdout
    assert f"process {os.getpid()}" in result.stdout
    assert "set NORIA_PORT=" in result.stdout


def test_a_wrong_setting_is_a_failed_check(without_machine, monkeypatch):
    monkeypatch.setenv("NORIA_PORT", "80")
    report = json.loads(CliRunner().invoke(build([]), ["doctor", "--json"]).stdout)
    assert not report["healthy"]
    assert 'The setting "port"' in report["checks"][0]["detail"]


def test_missing_programs_a_full_disk_and_old_packages(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(basics, "_LEAST_FREE_GIB", 2**30)
    wanted = ["numpy>=99", "not-there", "httpx", "other; extra == 's3'"]
    monkeypatch.setattr(metadata, "requires", lambda name: wanted)
    found = failures()
    assert set(found) == {"git", "sandbox", "disk", "versions"}
    assert found["versions"].mend == "Run: pip install 'numpy>=99' not-there"


def test_a_home_that_others_can_open_or_that_is_newer(context):
    home = context.settings.paths
    load_secrets(home)
    assert examined()["database"].detail == "sqlite answers, and its schema is current"
    home.root.chmod(0o755)
    assert "chmod 700" in failures()["home"].mend
    (home.root / "noria.json").write_text('{"format": 99}')
    assert "newer release" in failures()["home"].detail


def test_a_newer_and_a_damaged_database(context):
    file = context.settings.paths.database_file
    with closing(sqlite3.connect(file)) as database:
        database.executescript("PRAGMA journal_mode = DELETE; UPDATE alembic_version SET version_num = 'x'")
    assert "Upgrade Noria" in failures()["database"].mend
    file.write_bytes(b"no database" * 1000)
    assert "from a backup" in failures()["database"].mend


def test_a_database_that_postgresql_lacks_is_a_fault_only_in_a_used_home(postgresql, monkeypatch):
    monkeypatch.setenv("NORIA_DATABASE_URL", f"{postgresql()}x")
    assert failures() == {}
    write_atomically(load_settings().paths.root / "airflow/migrated-a", "3")
    assert "put the database back" in failures()["database"].mend


def test_a_database_and_a_redis_that_are_down_keep_their_passwords(monkeypatch):
    monkeypatch.setenv("NORIA_DATABASE_URL", f"postgresql://noria:hush@127.0.0.1:{free_port()}/noria")
    monkeypatch.setenv("NORIA_REDIS_URL", f"redis://:hush@127.0.0.1:{free_port()}/0")
    found = failures()
    assert set(found) == {"database", "redis"}
    assert "hush" not in repr(found)


def test_a_joined_node_checks_its_head_its_redis_and_its_worker(portal_url, redis_url, tmp_path, monkeypatch):
    settings = load_settings().model_copy(update={"home": tmp_path})
    settings.paths.create()

    def join(portal, redis):
        member = Membership(name="n1", portal_url=portal, redis_url=redis, address="::1", token_digest="")
        settings.paths.node_file.write_text(member.model_dump_json())

    join(portal_url, redis_url)
    with try_lock(settings.paths.run / "worker.lock"):
        # This portal's scheduler loop was never started.
        assert "answers 503" in failures(settings)["head"].detail
        monkeypatch.setattr(Background, "is_alive", lambda self: True)
        assert failures(settings) == {}
    join(f"http://127.0.0.1:{free_port()}", redis_url.replace("@", "0@"))
    assert set(failures(settings)) == {"head", "redis", "worker"}

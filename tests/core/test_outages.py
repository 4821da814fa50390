"""Real errors of a full disk and of a lost database, as each library raises them."""

import shutil
import sys
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import create_engine, text
from sqlalchemy.exc import DBAPIError

from noria.api.problems import explain
from noria.cli import main
from noria_core.errors import NoriaError
from noria_core.outages import outage_in, reason_of

FULL = Path("/dev/full")


def error_of(action, kind=Exception):
    with pytest.raises(kind) as raised:
        action()
    return raised.value


def test_a_full_disk_is_named_however_it_comes(tmp_path):
    for name in ("from", "to"):
        (tmp_path / name).mkdir()
    (tmp_path / "from/a").write_text("a")
    (tmp_path / "to/a").symlink_to(FULL)
    with create_engine(f"sqlite:///{tmp_path}/a.db").connect() as database:
        database.execute(text("PRAGMA max_page_count = 1"))
        errors = [
            error_of(lambda: FULL.write_text("a")),
            error_of(lambda: shutil.copytree(tmp_path / "from", tmp_path / "to", dirs_exist_ok=True)),
            error_of(lambda: database.execute(text("CREATE TABLE secret (a)"))),
        ]
    for error in errors:
        assert explain(error) == (503, reason_of(error))
        assert reason_of(error).startswith("The disk is full.")


def test_a_connection_that_is_cut_or_refused_is_named_and_a_failed_statement_is_not(postgresql):
    url = postgresql()
    with create_engine(url).connect() as database:
        database.execute(text("SET statement_timeout = 1"))
        slow = error_of(lambda: database.execute(text("SELECT pg_sleep(9)")), DBAPIError)
        database.rollback()
        cut = error_of(lambda: database.execute(text("SELECT pg_terminate_backend(pg_backend_pid())")))
    refused = error_of(lambda: psycopg.connect(url, dbname="missing"))
    assert outage_in(slow) is None
    for error in (cut, refused):
        assert reason_of(error).startswith("Noria's database cannot be reached.")


def test_other_errors_keep_their_own_words(tmp_path):
    missing = error_of((tmp_path / "a").read_text)
    assert explain(missing)[0] == 500
    assert reason_of(missing).startswith("FileNotFoundError: ")
    assert reason_of(ValueError("No space left on device")).startswith("ValueError: ")
    assert reason_of(NoriaError("Its own.")) == "Its own."


def test_a_command_ends_with_the_sentence_and_no_traceback(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["noria", "status"])
    monkeypatch.setattr("noria.services.stack.status", lambda settings: FULL.write_text("a"))
    assert error_of(main.main, SystemExit).code.startswith("The disk is full.")

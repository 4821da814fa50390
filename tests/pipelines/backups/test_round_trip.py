"""What goes into an archive, and what comes out of it."""

import errno
import json
import os
import sqlite3
import stat
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from noria.services.upgrading import open_stores
from noria_core.errors import Conflict, NoriaError, NotFound
from noria_core.jobs.folders import JOB_ENVIRONMENTS
from noria_core.settings import Service, Settings
from noria_core.stores import database_of
from noria_pipelines.backups import archive, carried, making
from noria_pipelines.backups.making import back_up
from noria_pipelines.backups.restoring import restore
from tests.waiting import eventually

JOB = "workspaces/default/jobs/script-1"

# As a step does: the file first, then the tool's row, then Noria's, and at last the old ones go.
WRITER = """
import itertools, os, sqlite3, sys
own, tool = (sqlite3.connect(file, 60, isolation_level=None) for file in sys.argv[1:3])
for number in itertools.count(1):
    open(f"{sys.argv[3]}/{number}", "w").close()
    tool.execute("UPDATE latest SET number = ?", (number,))
    own.execute("UPDATE latest SET number = ?", (number,))
    os.remove(f"{sys.argv[3]}/{number - 1}")
"""


def put(settings, files):
    for name, content in files.items():
        (file := settings.paths.root / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content)


def copied(settings, elsewhere):
    restore(elsewhere, back_up(settings).file)
    return elsewhere.paths.root


def counter(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(file, isolation_level=None)
    database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE latest AS SELECT 0 AS number")
    return closing(database)


def number_in(file):
    with closing(sqlite3.connect(file)) as database:
        return database.execute("SELECT number FROM latest").fetchone()[0]


def test_the_commands_keep_files_with_their_modes_times_and_odd_names(settings, elsewhere, noria, tmp_path):
    odd = os.fsdecode(b"caf\xe9\n" + b"x" * 200)
    files = {f"{JOB}/{odd}": "1", f"{JOB}/数据/run.sh": "2", f"{JOB}/uv.lock": "3", "dags/mine.py": "4"}
    put(settings, files)
    (script := settings.paths.root / JOB / "数据/run.sh").chmod(0o700)
    os.utime(script, (1e9, 1e9))
    (settings.paths.root / JOB / "empty").mkdir()
    (settings.paths.root / JOB / "same").hardlink_to(script)

    made = json.loads(noria("backup", tmp_path / "one.tgz", "--json").stdout)
    assert stat.S_IMODE(Path(made["file"]).stat().st_mode) == 0o600
    result = noria("restore", made["file"], env={"NORIA_HOME": (root := elsewhere.paths.root)})
    assert result.returncode == 0, result.stderr

    assert {name: (root / name).read_text() for name in files} == files
    assert (root / "secrets.json").read_bytes() == settings.paths.secrets_file.read_bytes()
    private = (root, root / "secrets.json", elsewhere.paths.database_file, root / JOB / "same")
    assert [stat.S_IMODE(one.stat().st_mode) for one in private] == [0o700, 0o600, 0o600, 0o700]
    assert (root / JOB / "same").samefile(root / JOB / "数据/run.sh")
    assert ((root / JOB / "same").stat().st_mtime, (root / JOB / "empty").is_dir()) == (1e9, True)
    assert not (settings.paths.run / "backup").exists()


def test_what_is_made_again_or_names_the_old_gateway_is_left_out(settings):
    names = ["logs/portal.log", "environments/a/b", "label-studio/venv/a", "label-studio/installed"]
    names += ["backups/old.tar.gz", "workspaces/default/datasets/.git/index.lock", "airflow/migrated-a"]
    names += ["workspaces/default/datasets/.dvc/tmp/filled", "workspaces/default/jobs/lane-1-g1-a0/spec.json"]
    names += [f"workspaces/default/{JOB_ENVIRONMENTS}/{name}" for name in ("a/pyvenv.cfg", ".cache/a.ready")]
    put(settings, dict.fromkeys([*names, f"{JOB}/spec.json"], ""))
    (settings.paths.workspace("default") / JOB_ENVIRONMENTS / "a/python").symlink_to("nowhere")
    with tarfile.open(back_up(settings).file) as packed:
        assert {one.name for one in packed if one.isfile()} == {
            "noria-backup.json",
            "databases/portal.sqlite",
            "home/noria.json",
            "home/secrets.json",
            f"home/{JOB}/spec.json",
        }


def test_the_databases_and_files_are_of_one_moment_while_work_goes_on(settings, tmp_path):
    own, tool = (database_of(settings, one).file for one in (Service.PORTAL, Service.LABEL_STUDIO))
    put(settings, {"work/0": ""})
    with counter(own), counter(tool):
        writer = subprocess.Popen([sys.executable, "-c", WRITER, own, tool, settings.paths.root / "work"])
    try:
        seen = 0
        for turn in range(5):
            eventually(lambda seen=seen: number_in(own) > seen, every=0.01)
            new = settings.model_copy(update={"home": tmp_path / str(turn)})
            restore(new, back_up(settings, tmp_path / f"{turn}.tgz").file)
            seen = number_in(new.paths.database_file)
            assert number_in(database_of(new, Service.LABEL_STUDIO).file) in (seen, seen + 1)
            assert (new.paths.root / "work" / str(seen)).exists()
        assert writer.poll() is None
    finally:
        writer.kill()
        writer.wait()


def test_what_changes_while_the_archive_is_written_does_not_reach_it(settings, elsewhere, monkeypatch):
    put(settings, {"gone/file": "kept", f"{JOB}/log": "long enough"})
    pack, root = archive.pack, settings.paths.root

    def disturbed(*arguments):
        (root / "gone/file").unlink()
        put(settings, {"late": ""})
        log.execute("UPDATE latest SET number = 2")
        log.execute("PRAGMA wal_checkpoint")
        pack(*arguments)

    monkeypatch.setattr(archive, "pack", disturbed)
    with counter(root / "gateway/predictions/1/log.db") as log:
        log.execute("UPDATE latest SET number = 1")
        new = copied(settings, elsewhere)
    assert ((new / "gone/file").read_text(), (new / "late").exists()) == ("kept", False)
    assert number_in(new / "gateway/predictions/1/log.db") == 1


def test_an_operators_links_are_followed_and_a_jobs_are_not(settings, elsewhere):
    root = settings.paths.root
    put(settings, {f"{JOB}/{'deep/' * 110}file": "", "dags/a.py": ""})
    (root / JOB / "secrets").symlink_to(settings.paths.secrets_file)
    (root / JOB / "home").symlink_to(root)
    (root / "dags/.#a.py").symlink_to("nowhere")
    os.mkfifo(root / JOB / "pipe")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other_disk:
        Path(other_disk, "weights").write_text("far")
        (root / "mlflow").mkdir()
        (root / "mlflow/artifacts").symlink_to(other_disk)
        made = back_up(settings)
    restore(elsewhere, made.file)
    assert (elsewhere.paths.root / "mlflow/artifacts/weights").read_text() == "far"
    assert [one.name for one in (elsewhere.paths.root / JOB).iterdir()] == ["deep"]
    assert [path[:15] for path in made.left_out] == ["dags/.#a.py", JOB[:15]]
    with pytest.raises(NoriaError, match="mlflow/artifacts cannot be copied"):
        back_up(settings, root.parent / "without-that-disk")


def test_settings_are_taken_over_but_for_those_that_name_a_place(settings, elsewhere, tmp_path):
    text = '# Ours.\ncpus = 3\nport = 9000\nbackup_folder = "/mnt"\n[storage]\nurl = "s3://theirs"\n'
    put(settings, {"settings.toml": text})
    done = restore(elsewhere, file := back_up(settings).file)
    assert done.settings_left_out == ["backup_folder", "port", "storage"]
    assert tomllib.loads(elsewhere.paths.settings_file.read_text()) == {"cpus": 3}
    assert (done.home / carried.OLD_SETTINGS).read_text() == text

    put(prepared := settings.model_copy(update={"home": tmp_path / "own"}), {"settings.toml": "port = 9100"})
    assert restore(prepared, file).settings_left_out == ["backup_folder", "cpus", "storage"]
    assert prepared.paths.settings_file.read_text() == "port = 9100"
    assert Settings.model_fields.keys() >= carried.PLACES


def test_a_backup_replaces_no_file_and_needs_an_installation(settings, elsewhere, tmp_path):
    (taken := tmp_path / "taken").write_text("mine")
    with pytest.raises(Conflict, match="exists already"):
        back_up(settings, taken)
    with pytest.raises(NotFound, match="There is no folder"):
        back_up(settings, tmp_path / "missing" / "file")
    with pytest.raises(NotFound, match="no installation"):
        back_up(elsewhere)
    assert (list(tmp_path.iterdir()), taken.read_text()) == ([taken], "mine")
    assert back_up(settings, tmp_path).file.parent == tmp_path


def test_a_backup_that_fails_leaves_nothing_and_the_next_clears_up_after_a_killed_one(settings, monkeypatch):
    def full(stream, *_):
        stream.write(b"half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    put(settings, {"backups/.killed.noria-draft": "", "run/backup/home/stale": ""})
    monkeypatch.setattr(archive, "pack", full)
    with pytest.raises(NoriaError, match="No space left"):
        back_up(settings)
    assert list(making.backups_folder(settings).iterdir()) == []
    assert not (settings.paths.run / "backup").exists()


def test_a_large_archive_leaves_the_services_room_on_their_disk(settings, monkeypatch):
    monkeypatch.setattr(making, "_SPARED_BYTES", 1 << 60)
    small = back_up(settings).file
    (settings.paths.root / "large").write_bytes(os.urandom(3 << 20))
    monkeypatch.setattr(making, "_SMALL_BYTES", 1 << 19)
    with pytest.raises(NoriaError, match="would fill the home folder's disk"):
        back_up(settings, small.with_name("large"))
    assert list(small.parent.iterdir()) == [small]
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other_disk:
        assert back_up(settings, Path(other_disk)).size > 3 << 20


def test_a_lost_database_fails_the_backup_and_is_not_made_again(settings):
    put(settings, {"airflow/migrated": "3"})
    with pytest.raises(NoriaError, match=r"airflow\.db is missing"):
        back_up(settings)
    settings.paths.database_file.unlink()
    with pytest.raises(NoriaError, match=r"noria\.db is missing or empty"):
        open_stores(settings, print)


def test_no_archive_holds_earlier_ones_whatever_link_leads_to_them(settings, tmp_path):
    (link := tmp_path / "link").symlink_to(settings.paths.root)
    linked = settings.model_copy(update={"home": link, "backup_folder": link / "archives"})
    first = back_up(linked)
    assert back_up(linked, tmp_path / "second.tgz").files == first.files


def test_a_damaged_database_fails_the_backup(settings):
    with counter(file := database_of(settings, Service.MLFLOW).file):
        pass
    with file.open("r+b") as content:
        content.seek(4096)
        content.write(b"\xff" * 100)
    with pytest.raises(NoriaError, match=r"mlflow\.db (is damaged|cannot be copied)"):
        back_up(settings)

"""`python -m tests.released.home` keeps a backup of a small installation of this release, and what it held.

Its secrets and keys open nothing else.
"""

import gzip
import io
import json
import os
import socket
import sqlite3
import sys
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from noria.services import ports, stack
from noria_core.privacy import switch_off_usage_reports
from noria_core.removal import remove
from noria_pipelines.backups import archive
from noria_pipelines.backups.making import back_up
from tests.backed_up import contents, furnish, installation
from tests.released.surface import ROOT, THIS_RELEASE

ARCHIVE, CONTENTS = "home.tar.gz", "home.json"
MOST_BYTES = 1_500_000


def write(release, scratch):
    with installation(scratch / "home", os.environ.get("NORIA_PORT") or ports.find_free()) as settings:
        stack.up(settings, print)
        keys = furnish(settings)
        held = {"keys": keys, "contents": contents(settings, keys)}
        file = back_up(settings).file
    packed = neutral(file, scratch)
    assert len(packed) < MOST_BYTES, len(packed)
    (release / ARCHIVE).write_bytes(packed)
    (release / CONTENTS).write_text(f"{json.dumps(held, ensure_ascii=False)}\n", encoding="utf-8")


def neutral(file, scratch):
    """The same archive without the steps' logs, and with no path or name of the machine that made it."""
    archive.unpack(file, folder := scratch / "unpacked")
    remove(folder / archive.HOME / "airflow" / "logs")
    names = {str(scratch): "/srv/noria", sys.prefix: "/opt/noria/venv", str(ROOT): "/opt/noria"}
    for one in filter(Path.is_file, folder.rglob("*")):
        if one.parent.name == archive.DATABASES:
            _rename_in_database(one, names)
        elif one.suffix == ".zip":
            _rename_in_zip(one, names)
        elif any(name.encode() in one.read_bytes() for name in names):
            one.write_text(_renamed(one.read_text(encoding="utf-8"), names), encoding="utf-8")
        assert not any(name.encode() in one.read_bytes() for name in names), one
    files, size = archive.measure(folder, [])
    manifest = archive.read_manifest(file).model_copy(update={"files": files, "size": size})
    archive.pack(packed := io.BytesIO(), manifest, folder)
    return gzip.compress(gzip.decompress(packed.getvalue()), 9, mtime=0)


def _renamed(text, names):
    host = socket.gethostname()
    for old, new in (names | {f'"{host}"': '"localhost"'}).items():
        text = text.replace(old, new)
    return "localhost" if text == host else text


def _rename_in_zip(file, names):
    with zipfile.ZipFile(file) as old:
        entries = [(entry, old.read(entry)) for entry in old.infolist()]
    with zipfile.ZipFile(file, "w") as new:
        for entry, content in entries:
            is_named = any(name.encode() in content for name in names)
            new.writestr(entry, _renamed(content.decode(), names) if is_named else content)


def _rename_in_database(file, names):
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.create_function("renamed", 1, lambda text: _renamed(text, names))
        columns = """SELECT one.name, column.name
            FROM sqlite_master AS one, pragma_table_info(one.name) AS column WHERE one.type = 'table'"""
        for table, column in database.execute(columns).fetchall():
            cell = f'"{column}"'
            changed = f"CASE typeof({cell}) WHEN 'text' THEN renamed({cell}) != {cell} END"
            database.execute(f'UPDATE "{table}" SET {cell} = renamed({cell}) WHERE {changed}')
        database.execute("VACUUM")


if __name__ == "__main__":
    switch_off_usage_reports()
    with tempfile.TemporaryDirectory() as temporary:
        # MLflow notes the temporary folder that a model was logged from.
        os.environ["TMPDIR"] = temporary
        write(THIS_RELEASE, Path(temporary))

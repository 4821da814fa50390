"""A restore takes a whole backup, or changes nothing."""

import gzip
import io
import json
import tarfile
import zipfile

import pytest

from noria_core.errors import Conflict, NotFound, Refusal, TooLarge
from noria_pipelines.backups.making import back_up
from noria_pipelines.backups.restoring import restore

MANIFEST = "noria-backup.json"


def repacked(content, change=lambda name, content: content, *extra):
    """`change` gives each file's new content, or None to drop it."""
    out = io.BytesIO()
    with tarfile.open(fileobj=io.BytesIO(content)) as old, tarfile.open(fileobj=out, mode="w:gz") as new:
        for entry in (one for one in old if one.isfile()):
            if (data := change(entry.name, old.extractfile(entry).read())) is not None:
                entry.size = len(data)
                new.addfile(entry, io.BytesIO(data))
        for entry in extra:
            new.addfile(entry)
    return out.getvalue()


def stating(content, file=MANIFEST, **facts):
    return repacked(
        content, lambda name, data: json.dumps(json.loads(data) | facts).encode() if name == file else data
    )


def adding(name, kind=tarfile.REGTYPE, link=""):
    entry = tarfile.TarInfo(name)
    entry.type, entry.linkname = kind, link
    return lambda content: repacked(content, lambda _, data: data, entry)


def zipped(content):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as packed:
        packed.writestr("backup.tar.gz", content)
    return out.getvalue()


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


FOREIGN, DAMAGED, STRAY = "is not a backup of Noria", "is damaged", "does not belong in a backup"
CASES = [
    (lambda content: b"", FOREIGN),
    (zipped, FOREIGN),
    (gzip.decompress, FOREIGN),
    (lambda content: gzip.compress(b"a,b\n1,2\n"), FOREIGN),
    (lambda content: repacked(content, lambda name, data: None if name == MANIFEST else data), FOREIGN),
    (lambda content: stating(content, files="many"), FOREIGN),
    (lambda content: content[:50], DAMAGED),
    (lambda content: content[: len(content) // 2], DAMAGED),
    (lambda content: content[:-1], DAMAGED),
    (lambda content: flipped(content, len(content) // 2), DAMAGED),
    (lambda content: flipped(content, len(content) - 6), DAMAGED),
    (lambda content: content.replace(b"\n", b"\r\n"), f"{DAMAGED}|{FOREIGN}"),
    (
        lambda content: repacked(content, lambda name, data: None if "secrets" in name else data),
        "holds 2 files",
    ),
    (adding("home/../../../escaped"), STRAY),
    (adding("/escaped"), STRAY),
    (adding("home/noria.json"), STRAY),
    (adding("home/noria.json/below"), STRAY),
    (adding("home/link", tarfile.SYMTYPE, ".."), STRAY),
    (adding("home/link", tarfile.LNKTYPE, "../../given"), STRAY),
    (adding("home/pipe", tarfile.FIFOTYPE), STRAY),
    (lambda content: stating(content, format=2, novel=True), "newer release"),
    (lambda content: stating(content, "home/noria.json", format=2), "newer release"),
    (lambda content: stating(content, engine="postgresql"), "Set database_url"),
]


def test_each_fault_is_named_and_the_whole_archive_is_then_restored(settings, elsewhere, tmp_path):
    content, file = back_up(settings).file.read_bytes(), tmp_path / "given"
    for spoil, message in CASES:
        file.write_bytes(spoil(content))
        with pytest.raises(Refusal, match=message):
            restore(elsewhere, file)
        assert {one.name for one in tmp_path.rglob("*") if one.is_file()} <= {"given", "restore.lock"}
    file.write_bytes(repacked(content))
    assert restore(elsewhere, file).files == 3


def test_a_restore_needs_a_file_room_and_an_empty_home(settings, elsewhere, tmp_path):
    file = back_up(settings).file
    with pytest.raises(NotFound, match="is not a file"):
        restore(elsewhere, tmp_path)
    with pytest.raises(Conflict, match="is not empty"):
        restore(settings, file)
    with pytest.raises(Refusal, match="noria move"):
        restore(elsewhere.model_copy(update={"database_url": "postgresql:///noria"}), file)
    (huge := tmp_path / "huge").write_bytes(stating(file.read_bytes(), size=10**18))
    with pytest.raises(TooLarge, match="larger disk"):
        restore(elsewhere, huge)

import io
import tarfile
import zipfile

import pytest

from noria_components import archives
from noria_core.errors import Refusal, TooLarge


def zipped(file, entries):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries:
            archive.writestr(name, content)
    return file


def tarred(file, name, kind=tarfile.REGTYPE):
    entry = tarfile.TarInfo(name)
    entry.type, entry.linkname = kind, "../outside"
    with tarfile.open(file, "w:gz") as archive:
        archive.addfile(entry, io.BytesIO())
    return file


def unpacked(archive, most=10**9):
    archives.unpack(archive, folder := archive.parent / "in" / "here", most)
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_files_come_out_and_litter_does_not(tmp_path):
    entries = [("a/", ""), ("a/b.csv", "1"), ("a\\c.csv", "2"), ("__MACOSX/._b", "x"), ("a/.DS_Store", "x")]
    assert unpacked(zipped(tmp_path / "a.ZIP", entries)) == {"a/b.csv": b"1", "a/c.csv": b"2"}


@pytest.mark.parametrize("name", ["../x", "a/../../x", "..\\x", "{}/x"])
def test_no_name_leads_out(tmp_path, name):
    name = name.format(tmp_path)
    for archive in (zipped(tmp_path / "a.zip", [(name, "1")]), tarred(tmp_path / "a.tgz", name)):
        with pytest.raises(Refusal, match="leads out"):
            unpacked(archive)
    assert list(tmp_path.rglob("x")) == []


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_links_and_devices_are_refused(tmp_path, kind):
    with pytest.raises(Refusal, match="is a link"):
        unpacked(tarred(tmp_path / "a.tar.gz", "x", kind))


def test_a_zip_bomb_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(TooLarge, match="50 MB"):
        unpacked(zipped(tmp_path / "a.zip", [(str(number), bytes(20_000_000)) for number in range(3)]))
    assert list(tmp_path.rglob("in/here/*")) == []


def test_a_tar_file_has_no_index_and_stops_at_the_bound(tmp_path):
    (tmp_path / "zeros").write_bytes(bytes(5_000_000))
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        archive.add(tmp_path / "zeros", "zeros")
    with pytest.raises(TooLarge, match="1 MB"):
        unpacked(tmp_path / "a.tgz", most=1_000_000)
    assert (tmp_path / "in/here/zeros").stat().st_size < 2_200_000


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_ENTRIES", 3)
    with pytest.raises(TooLarge, match="more than 3 files"):
        unpacked(zipped(tmp_path / "a.zip", [(str(number), "") for number in range(4)]))
    assert list(tmp_path.rglob("in/here/*")) == []


def test_a_cut_archive_is_named(tmp_path):
    archive = zipped(tmp_path / "a.zip", [("a", "1" * 999)])
    archive.write_bytes(archive.read_bytes()[:-30])
    with pytest.raises(Refusal, match=r"a\.zip cannot be unpacked"):
        unpacked(archive)

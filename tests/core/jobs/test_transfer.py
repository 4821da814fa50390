import io
import os
import tarfile

import pytest

from noria_core.errors import Refusal, TooLarge
from noria_core.files import staged_folder
from noria_core.jobs import regular, snapshots, transfer


def contents(folder):
    return {name: file.read() for name, file in regular.regular_files(folder)}


@pytest.fixture
def folder(tmp_path):
    for name in ("secret/key", "job/a", "job/b", "job/c/d", "job/数据/" + "e" * 200):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name[:5])
    return tmp_path / "job"


def test_only_regular_files_are_read_even_when_they_are_swapped_meanwhile(folder):
    (folder / "link").symlink_to("../secret")
    walk = regular.regular_files(folder)
    assert next(walk)[0] == "a"
    (folder / "b").unlink()
    os.mkfifo(folder / "b")
    (folder / "c").rename(folder.parent / "moved")
    (folder / "c").symlink_to("../secret")
    assert [name[:2] for name, _ in walk] == ["数据"]
    assert contents(folder / "link") == {}


def test_folders_nested_without_end_are_refused(folder):
    folder.joinpath(*"x" * (regular.DEEPEST + 1)).mkdir(parents=True)
    with pytest.raises(TooLarge, match="nested"):
        contents(folder)


def test_a_folder_arrives_as_it_was(folder, tmp_path):
    (folder / "large").write_bytes(bytes(range(256)) * 9001)
    (folder / "a").chmod(0o4755)
    with snapshots.snapshot(folder) as packed, staged_folder(tmp_path / "secret") as draft:
        transfer.unpack(transfer.chunks(packed), draft)
    assert contents(tmp_path / "secret") == contents(folder)
    assert (tmp_path / "secret" / "a").stat().st_mode & 0o7777 == 0o755


def test_a_snapshot_keeps_what_is_removed_meanwhile_and_is_never_half_rewritten(
    folder, tmp_path, monkeypatch
):
    def packing_after(change):
        monkeypatch.setattr(snapshots, "pack", lambda links: (change(), transfer.pack(links))[1])

    before = contents(folder)
    (folder / ".draft-1").write_text("half")
    packing_after((folder / "a").unlink)
    with snapshots.snapshot(folder) as packed:
        transfer.unpack(transfer.chunks(packed), tmp_path / "to")
    assert contents(tmp_path / "to") == before
    packing_after(lambda: (folder / "b").write_bytes((folder / "b").read_bytes() * 2))
    with pytest.raises(regular.Changed):
        snapshots.snapshot(folder)


@pytest.mark.parametrize("length", [0, 100, 514, 1024, -1])
def test_a_cut_stream_is_refused(folder, tmp_path, length):
    with pytest.raises(Refusal, match="damaged"):
        transfer.unpack([b"".join(transfer.pack(folder))[:length]], tmp_path / "to")


@pytest.mark.parametrize(
    ("name", "kind"), [("../up", tarfile.REGTYPE), ("a", tarfile.SYMTYPE), ("a", tarfile.LNKTYPE)]
)
def test_an_archive_may_hold_only_files_below_its_folder(tmp_path, name, kind):
    packed, member = io.BytesIO(), tarfile.TarInfo(name)
    member.type = kind
    with tarfile.open(fileobj=packed, mode="w") as archive:
        archive.addfile(member)
    with pytest.raises(Refusal, match="only regular files"):
        transfer.unpack([packed.getvalue()], tmp_path / "to")
    assert list(tmp_path.iterdir()) == []

import pytest

from noria_core.errors import NotFound, Refusal
from noria_pipelines.datasets import inbox


@pytest.mark.parametrize("name", ["../outside.csv", "/outside.csv", "link.csv", "."])
def test_a_run_cannot_name_a_file_outside_the_inbox(tmp_path, name):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "outside.csv").touch()
    (tmp_path / "inbox/link.csv").symlink_to(tmp_path / "outside.csv")
    with pytest.raises(NotFound):
        inbox.inbox_entry(tmp_path, name)


@pytest.mark.parametrize("name", ["../x.csv", "/x.csv", "a//b.csv", "a\0.csv", "x" * 300])
def test_an_upload_takes_only_names_below_its_folder(tmp_path, name):
    upload = inbox.begin_upload(tmp_path)
    with pytest.raises(Refusal), inbox.receive_file(tmp_path, upload, name) as file:
        file.write(b"a,b")
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == []

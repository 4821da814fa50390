import pytest

from noria_core.errors import NotFound
from noria_pipelines.datasets import inbox


@pytest.mark.parametrize("name", ["../outside.csv", "/outside.csv", "link.csv", "."])
def test_a_run_cannot_name_a_file_outside_the_inbox(tmp_path, name):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "outside.csv").touch()
    (tmp_path / "inbox/link.csv").symlink_to(tmp_path / "outside.csv")
    with pytest.raises(NotFound):
        inbox.inbox_entry(tmp_path, name)

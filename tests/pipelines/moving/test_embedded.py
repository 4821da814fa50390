"""The stores in a home, parts of which are links to other disks."""

import tempfile
from pathlib import Path

from noria_core.files import write_atomically
from noria_core.settings import Bucket, load_settings
from noria_pipelines.moving.embedded import artifact_files, has_artifacts, set_aside


def test_artifacts_behind_links_are_found_and_set_aside(tmp_path):
    settings = load_settings().model_copy(update={"storage": Bucket(url="s3://models")})
    settings.paths.create()
    write_atomically(tmp_path / "large/acme/weights", "1")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as disk:
        (settings.paths.root / "mlflow").symlink_to(disk)
        write_atomically(Path(disk, "artifacts/1/model"), "2")
        Path(disk, "artifacts/workspaces").symlink_to(tmp_path / "large")
        assert artifact_files(settings).keys() == {"1/model", "workspaces/acme/weights"}
        set_aside(settings, kept := settings.paths.root / "before-move")
        assert not has_artifacts(settings)
    assert (kept / "mlflow/artifacts/workspaces/acme/weights").read_text() == "1"
    assert (kept / "mlflow/artifacts/1/model").read_text() == "2"

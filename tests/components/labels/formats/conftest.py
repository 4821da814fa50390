import json
import tempfile
import zipfile
from pathlib import Path

import pytest

from noria_components.labels.formats.reading import read_set


@pytest.fixture
def read(tmp_path):
    """Zips these files and reads the zip. Anything but bytes and text is written as JSON."""

    def run(files, **options):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        with zipfile.ZipFile(folder / "upload.zip", "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content if isinstance(content, bytes | str) else json.dumps(content))
        return read_set(folder / "upload.zip", folder / "scratch", **options)

    return run

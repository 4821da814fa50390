"""Installs `tests/acme.py` as a package with entry points, for this process and those that it starts."""

import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from noria_core import extensions

_METADATA = 'Metadata-Version: 2.1\nName: acme\nVersion: 1\nRequires-Dist: acorn>=1; extra == "trees"\n'
_POINTS = """[noria.capabilities]
shout = acme:SHOUT
measure = acme:MEASURE
forest = acme:FOREST
moods = acme:MOODS
album = acme:ALBUM
broken = acme:ABSENT
"""


@contextmanager
def acme_installed(folder):
    """Its hub is the folder `mirror` in there."""
    files = {
        "site/acme-1.dist-info/METADATA": _METADATA,
        "site/acme-1.dist-info/entry_points.txt": _POINTS,
        "site/acme/bark.txt": "rough",
        "mirror/acme/loud/marks/ending.txt": "!",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    shutil.copyfile(Path(__file__).with_name("acme.py"), folder / "site/acme/__init__.py")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder / "site")
        patch.setenv("PYTHONPATH", str(folder / "site"))
        patch.setenv("NORIA_ENCODERS", str(folder / "mirror"))
        patch.setattr("noria_components.capabilities.registry._unlisted", {})
        extensions._registered.cache_clear()
        try:
            yield folder
        finally:
            sys.modules.pop("acme", None)
            extensions._registered.cache_clear()

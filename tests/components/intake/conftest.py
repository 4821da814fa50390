from dataclasses import dataclass

import pytest

from noria_components.intake.checking import check_media
from noria_components.intake.samples import samples_of
from noria_components.kinds.media import media_kind
from noria_components.tables.schema import Goal, ReadOptions, TableCheck
from noria_components.training.options import Options
from noria_pipelines.local.reading import opened
from tests.furniture import zipped


@dataclass
class Taken:
    check: TableCheck
    samples: dict

    def said(self, severity):
        return "\n".join(one.message for one in self.check.problems if one.severity == severity)

    @property
    def tests(self):
        return {name for name, one in self.samples.items() if one.is_test}


@pytest.fixture
def take(tmp_path):
    """Zips these files, and reads and checks them as `noria train` does."""

    def run(files, test=None, **goal):
        test = test and zipped(tmp_path / "held.zip", test)
        with opened(zipped(tmp_path / "set.zip", files), ReadOptions(), Goal(**goal), test=test) as read:
            kind = media_kind(read.goal.kind)
            samples = samples_of(read.table, read.items, kind, read.files.get) if kind else []
            check = check_media(read.table, read.items, read.goal, Options())
        return Taken(check, {one.name: one for one in samples})

    return run

import pytest

from noria_core.database.tables import Dataset, DatasetVersion
from noria_pipelines.datasets import versions
from noria_pipelines.datasets.lookup import find_dataset
from tests.hooks import hook  # noqa: F401


@pytest.fixture
def content(tmp_path):
    """Makes a version's folder, with a file for each text."""

    def make(*texts):
        (folder := tmp_path / "content").mkdir()
        for text in texts:
            (folder / text).write_text(text)
        return folder

    return make


@pytest.fixture
def add_version(content):
    def add(context, code, *texts):
        facts = {"read_options": {}, "goal": {}, "columns": [], "key_columns": []}
        dataset = find_dataset(context, code) or versions.add_dataset(
            context, Dataset(code=code, name=code), **facts
        )
        row = DatasetVersion(digest="".join(texts), source="test", rows=len(texts), labelled=0)
        return versions.commit(context, dataset, row, content(*texts), replacing=True)

    return add

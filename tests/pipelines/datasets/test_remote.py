import secrets
import shutil
from dataclasses import replace

import pytest

from noria_core.errors import NoriaError
from noria_pipelines.buckets import open_bucket
from noria_pipelines.datasets.store import DatasetStore


def test_versions_are_pushed_fetched_when_the_cache_lacks_them_and_swept(context, s3_server, tmp_path):
    bucket = s3_server.model_copy(update={"url": f"{s3_server.url}/{secrets.token_hex(4)}"})

    def store(remote):
        return DatasetStore(
            replace(context, settings=context.settings.model_copy(update={"storage": remote}))
        )

    def commit(remote, code, number):
        (folder := tmp_path / "content").mkdir()
        (folder / "file").write_text(f"{code}{number}")
        return store(remote).commit(code, number, folder)

    def stored():
        s3 = open_bucket(bucket)
        return sorted(s3.cat_file(name).decode() for name in s3.find(bucket.url) if not name.endswith(".dir"))

    first = commit(None, "a", 1)
    with pytest.raises(NoriaError, match="storage"):
        commit(wrong := bucket.model_copy(update={"secret_key": "wrong"}), "a", 2)
    commit(bucket, "a", 2)
    commit(bucket, "b", 1)
    assert stored() == ["a1", "a2", "b1"]

    shutil.rmtree(context.folder / "datasets" / ".dvc" / "cache")
    with pytest.raises(NoriaError, match="storage"):
        store(wrong).fetch("a", first, ["file"], tmp_path)
    # The second time, the cache has it.
    for remote in (bucket, wrong):
        store(remote).fetch("a", first, ["file"], folder := tmp_path / remote.secret_key)
        assert (folder / "file").read_text() == "a1"
    store(bucket).remove("a")
    assert stored() == ["b1"]

"""Verifying DVC and collecting its garbage."""

import hashlib
import secrets
import shutil
import subprocess
from dataclasses import replace
from functools import partial

from noria.services.upkeep import collect_garbage
from noria_pipelines.datasets.store import DatasetStore, dataset_codes
from noria_pipelines.upkeep.checks.datasets import check_datasets
from noria_pipelines.upkeep.checks.faults import examine
from noria_pipelines.upkeep.records import Store


def findings(context, mend=False):
    found = examine(Store.DVC, context.workspace, partial(check_datasets, context), mend=mend)
    return sorted((one.subject, one.problem.split(":")[0], one.mendable, one.mended) for one in found)


def md5(text):
    return hashlib.md5(text.encode()).hexdigest()


def spoil(file):
    file.unlink()
    file.write_text("spoilt")


def test_tags_are_mended_and_lost_bytes_are_named_by_version(context, add_version):
    first, _ = add_version(context, "a", "x", "y"), add_version(context, "a", "y", "z")
    store = DatasetStore(context)
    assert findings(context) == []

    subprocess.run(["git", "tag", "--delete", "a/v1"], cwd=context.folder / "datasets", check=True)
    store.tag("a/v2", first.revision)
    problem = "Its tag is missing, or names another commit."
    for mend in (False, False, True):
        assert findings(context, mend) == [(tag, problem, True, mend) for tag in ("a/v1", "a/v2")]
    assert findings(context) == []

    lost = ("Files that are missing or damaged", False, False)
    spoil(store.cached(md5("z")))
    assert findings(context, mend=True) == [("a/v2", *lost)]
    store.cached(md5("y")).unlink()
    assert findings(context) == [("a/v1", *lost), ("a/v2", *lost)]

    # Without its listing, a version's files would look like garbage.
    spoil(store.cached(store.listing_of("a", first.revision)))
    assert "a/v1" in collect_garbage(context.settings).skipped[0]
    assert store.cached(md5("x")).exists()

    shutil.rmtree(context.folder / "datasets")
    assert {one[1] for one in findings(context)} == {"Its commit is not in the DVC repository."}


def test_versions_that_were_never_recorded_are_freed(context, add_version, content, tmp_path):
    first, store = add_version(context, "a", "x", "y"), DatasetStore(context)
    store.commit("a", 2, content("y", "unrecorded"))
    store.commit("b", 1, content("x", "deleted"))
    context.audit("dataset.deleted", "b")
    content("half").rename(context.folder / "datasets" / "c")
    before = store.cached_hashes()

    (planned,) = collect_garbage(context.settings, dry_run=True).items
    assert store.cached_hashes() == before
    assert collect_garbage(context.settings).items == [planned]
    assert store.cached_hashes() == {md5("x"), md5("y"), store.listing_of("a", first.revision)}
    assert (list(store.tags()), dataset_codes(context.folder), store.checkouts()) == (["a/v1"], ["a"], [])
    assert (collect_garbage(context.settings).items, findings(context)) == ([], [])

    second = add_version(context, "a", "unrecorded")
    store.fetch("a", second.revision, ["unrecorded"], tmp_path)
    assert (tmp_path / "unrecorded").read_text() == "unrecorded"


def test_the_cache_and_s3_mend_each_other_and_are_both_freed(context, add_version, content, s3_server):
    bucket = s3_server.model_copy(update={"url": f"{s3_server.url}/{secrets.token_hex(4)}"})
    context = replace(context, settings=context.settings.model_copy(update={"storage": bucket}))
    add_version(context, "a", "x", "y", "z")
    store = DatasetStore(context)
    recorded = store.remote.hashes()
    store.commit("a", 2, content("x", "unrecorded"))
    assert len(collect_garbage(context.settings).items) == 1
    assert store.remote.hashes() == store.cached_hashes() == recorded

    spoil(store.cached(md5("x")))
    store.remote.drop([md5("y")])
    store.cached(md5("z")).unlink()
    assert findings(context, mend=True) == [
        ("a/v1", "Files that S3 lacks", True, True),
        ("a/v1", "Files that are damaged in the cache", True, True),
    ]
    assert (store.cached(md5("x")).read_text(), store.remote.hashes()) == ("x", recorded)
    store.remote.drop([md5("z")])
    assert findings(context) == [("a/v1", "Files that are missing or damaged", False, False)]

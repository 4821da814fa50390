"""Dataset versions against DVC: each has its commit, its tag and every one of its bytes."""

import hashlib
from collections.abc import Callable, Iterator
from functools import cache, partial

from noria_core.context import Context
from noria_core.database.tables import DatasetVersion
from noria_core.errors import NoriaError
from noria_pipelines.datasets.store import DatasetStore, tag_of
from noria_pipelines.upkeep.checks.faults import Fault

_RESTORE = "Restore a backup, or delete the dataset."


def check_datasets(context: Context) -> Iterator[Fault]:
    store = DatasetStore(context)
    with context.lock("datasets"):
        versions, tags = context.all(context.select(DatasetVersion)), store.tags()
        commits = store.commits_among([one.revision for one in versions])
        for version in versions:
            if version.revision not in commits:
                yield Fault(_tag(version), "Its commit is not in the DVC repository.", _RESTORE)
            elif tags.get(_tag(version)) != version.revision:
                retag = partial(store.tag, _tag(version), version.revision)
                problem = "Its tag is missing, or names another commit."
                yield Fault(_tag(version), problem, "Tag its commit again.", retag)
    # Reading takes long, so it holds no lock. A dataset that is being deleted loses its rows first.
    copies = _Copies(store)
    for version in (one for one in versions if one.revision in commits):
        faults = list(copies.faults_of(version))
        if faults and context.first(context.select(DatasetVersion).filter_by(id=version.id)):
            yield from faults


def _tag(version: DatasetVersion) -> str:
    return tag_of(version.dataset.code, version.number)


class _Copies:
    """Each file is in the cache, in the remote, or in both. Versions share files, which are read once."""

    def __init__(self, store: DatasetStore) -> None:
        self._store, self._remote = store, store.remote
        self._in_remote = self._remote.hashes() if self._remote else set()
        self._is_whole: Callable[[str], bool | None] = cache(self._compare)

    def faults_of(self, version: DatasetVersion) -> Iterator[Fault]:
        hashes = self._hashes_of(version)
        absent = [md5 for md5 in hashes if md5 not in self._in_remote]
        if lost := [md5 for md5 in absent if not self._is_whole(md5)]:
            problem = (
                f"Files that are missing or damaged: {len(lost):,}, such as {self._store.cached(lost[0])}."
            )
            yield Fault(_tag(version), problem, _RESTORE)
        if spoilt := [md5 for md5 in hashes if md5 in self._in_remote and self._is_whole(md5) is False]:
            problem = f"Files that are damaged in the cache: {len(spoilt):,}."
            yield Fault(_tag(version), problem, "Fetch them from S3.", partial(self._fetch, spoilt))
        if self._remote and (unsent := [md5 for md5 in absent if self._is_whole(md5)]):
            problem = f"Files that S3 lacks: {len(unsent):,}."
            yield Fault(_tag(version), problem, "Send them to S3.", partial(self._send, unsent))

    def _hashes_of(self, version: DatasetVersion) -> list[str]:
        listing = self._store.listing_of(version.dataset.code, version.revision)
        try:
            return [*self._store.listed_in(listing), listing]
        except NoriaError:
            # A listing that only S3 has, and that cannot be read from there, is as good as lost.
            if self._is_whole(listing) is None:
                self._in_remote.discard(listing)
            return [listing]

    def _compare(self, md5: str) -> bool | None:
        """None if the cache lacks it."""
        try:
            with self._store.cached(md5).open("rb") as file:
                return hashlib.file_digest(file, "md5").hexdigest() == md5.removesuffix(".dir")
        except FileNotFoundError:
            return None

    def _fetch(self, hashes: list[str]) -> None:
        for md5 in hashes:
            self._store.cached(md5).unlink(missing_ok=True)
            self._store.blob(md5)

    def _send(self, hashes: list[str]) -> None:
        assert self._remote
        # The listing is last, because DVC takes it as proof that its files are there.
        self._remote.put({md5: self._store.cached(md5) for md5 in hashes})

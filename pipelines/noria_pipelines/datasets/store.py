"""A workspace's DVC repository. A dataset is one tracked folder, and each version is a tagged commit."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

from noria_core.context import Context
from noria_core.errors import NoriaError
from noria_core.files import staged_folder, write_atomically
from noria_pipelines.datasets.remote import Remote

# The user's own git settings, such as hooks and signing, must not apply here.
_GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Noria",
    "GIT_AUTHOR_EMAIL": "noria@localhost",
    "GIT_COMMITTER_NAME": "Noria",
    "GIT_COMMITTER_EMAIL": "noria@localhost",
}
_DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"


def dataset_codes(workspace: Path) -> list[str]:
    return sorted(file.stem for file in (workspace / "datasets").glob("?*.dvc"))


def tag_of(code: str, number: int) -> str:
    return f"{code}/v{number}"


class DatasetStore:
    def __init__(self, context: Context) -> None:
        """`context` is in the workspace that owns the datasets."""
        self._context, self._root = context, context.folder / "datasets"
        self._cache = self._root / ".dvc" / "cache"

    def commit(self, code: str, number: int, content: Path) -> str:
        """Move `content` in as a version, and return its commit.

        The caller holds a lock, because a second DVC writer fails rather than waits.
        """
        from dvc.repo import Repo

        if not self._root.exists():
            self._create()
        self._recover()
        tracked = self._root / code
        shutil.rmtree(tracked, ignore_errors=True)
        shutil.move(content, tracked)
        with Repo(str(self._root), config=self._config()) as repository:
            repository.scm_context.quiet = True
            repository.add(str(tracked))
        _git(self._root, "add", "--", f"{code}.dvc", ".gitignore")
        message = f"{code} version {number}"
        _git(self._root, "commit", "--allow-empty", "--message", message)
        # The tagged commit holds this dataset alone, or it would keep the bytes of others that are deleted.
        entries = _git(self._root, "ls-tree", "HEAD", "--", ".dvc", ".gitignore", f"{code}.dvc")
        tree = _git(self._root, "mktree", text=entries)
        revision = _git(self._root, "commit-tree", tree, "-p", "HEAD", "-m", message)
        # A tag is already there only if an earlier try died before the database recorded it.
        self.tag(tag_of(code, number), revision)
        # DVC's cache holds the bytes now; a checkout beside it would double them.
        shutil.rmtree(tracked)
        self._push(code)
        return revision

    def fetch(self, code: str, revision: str, names: Sequence[str], destination: Path) -> None:
        """Copy files or folders of a version into `destination`."""
        # DVC's own file system would first build an index, which takes longer than copying most versions.
        folders = tuple(f"{name}/" for name in names)
        for path, md5 in self._files_in(self.listing_of(code, revision)).items():
            if f"{path}/".startswith(folders):
                (destination / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.blob(md5), destination / path)

    def blob(self, md5: str) -> Path:
        """Where DVC's cache keeps the file with this hash, for as long as any version holds it.

        One that the cache lacks is fetched from the remote.
        """
        file = self.cached(md5)
        if self.remote and not file.exists():
            self.remote.restore(self._cache, file)
        return file

    def cached(self, md5: str) -> Path:
        return self._cache / "files" / "md5" / md5[:2] / md5[2:]

    def cached_hashes(self) -> set[str]:
        return {file.parent.name + file.name for file in self._cache.glob("files/md5/??/*")}

    def listing_of(self, code: str, revision: str) -> str:
        """The hash of the file in which DVC lists a version's files."""
        return str(re.findall(r"md5: (\S+)", _git(self._root, "show", f"{revision}:{code}.dvc"))[0])

    def listed_in(self, listing: str) -> list[str]:
        return list(self._files_in(listing).values())

    def tags(self) -> dict[str, str]:
        """Each one's commit."""
        lines = self._lines("for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/tags")
        return {words[0]: words[1] for words in map(str.split, lines)}

    def tag(self, tag: str, revision: str) -> None:
        _git(self._root, "tag", "--force", tag, revision)

    def commits_among(self, revisions: Sequence[str]) -> set[str]:
        lines = self._lines("cat-file", "--batch-check", text="".join(f"{one}\n" for one in revisions))
        return {words[0] for words in map(str.split, lines) if words[1] == "commit"}

    def begun(self) -> list[float]:
        """When the repository was made, if it was."""
        return list(map(float, self._lines("log", "--max-parents=0", "--format=%ct")))

    def checkouts(self) -> list[Path]:
        """Unless a version is being committed, a killed writer has left them."""
        return list(self._root.glob("[!.]*/"))

    def forget(self, tags: Collection[str], hashes: Collection[str], latest: Mapping[str, str]) -> None:
        """Drop these tags and files. `latest` has the commit of each dataset that stays.

        The caller holds the lock. The cache goes last, so a try that fails is found and made again.
        """
        for folder in self.checkouts():
            shutil.rmtree(folder)
        self._recover()
        for code in set(dataset_codes(self._context.folder)) - latest.keys():
            _git(self._root, "rm", "--", f"{code}.dvc")
        for code, revision in latest.items():
            _git(self._root, "checkout", revision, "--", f"{code}.dvc")
        _git(self._root, "commit", "--allow-empty", "--message", "Forget what was never recorded")
        _git(self._root, "update-ref", "--stdin", text="".join(f"delete refs/tags/{tag}\n" for tag in tags))
        if self.remote:
            self.remote.drop(hashes)
        for md5 in hashes:
            self.cached(md5).unlink()

    def remove(self, code: str) -> None:
        """Drop a dataset's versions, and free the bytes that no other needs. The caller holds the lock."""
        from dvc.repo import Repo

        if not self._root.exists():
            return
        self._recover()
        if tags := _git(self._root, "tag", "--list", f"{code}/v*").split():
            _git(self._root, "tag", "--delete", *tags)
        _git(self._root, "rm", "--ignore-unmatch", "--", f"{code}.dvc")
        _git(self._root, "commit", "--allow-empty", "--message", f"Delete {code}")
        reached = self.remote.reached() if self.remote else nullcontext()
        with reached, Repo(str(self._root), config=self._config(self.remote)) as repository:
            repository.gc(workspace=True, all_tags=True, force=True, cloud=bool(self.remote))

    @cached_property
    def remote(self) -> Remote | None:
        """Named for the first commit too, or deleting here would sweep out another installation's files."""
        if not ((bucket := self._context.settings.storage) and self._root.exists()):
            return None
        first = _git(self._root, "rev-list", "--max-parents=0", "HEAD")
        return Remote(bucket, f"{self._context.workspace}-{first[:8]}")

    def _files_in(self, listing: str) -> dict[str, str]:
        """Each one's hash, by its path."""
        content = file.read_bytes() if (file := self.blob(listing)).exists() else b""
        if f"{hashlib.md5(content).hexdigest()}.dir" != listing:
            raise NoriaError(f"{file} is missing or damaged")
        return {entry["relpath"]: entry["md5"] for entry in json.loads(content)}

    def _lines(self, *arguments: str, text: str = "") -> list[str]:
        return _git(self._root, *arguments, text=text).splitlines() if self._root.exists() else []

    def _push(self, code: str) -> None:
        """A remote that is new gets the earlier versions too."""
        from dvc.repo import Repo

        remote, filled = self.remote, self._root / ".dvc" / "tmp" / "filled"
        is_filled = remote and filled.exists() and filled.read_text(encoding="utf-8") == remote.url
        # If this push fails, or the setting is off for a while, the next one makes up for it.
        filled.unlink(missing_ok=True)
        if not remote:
            return
        with remote.reached(), Repo(str(self._root), config=self._config(remote)) as repository:
            repository.push([str(self._root / f"{code}.dvc")] if is_filled else None, all_tags=not is_filled)
        write_atomically(filled, remote.url)

    def _config(self, remote: Remote | None = None) -> dict[str, Any]:
        # By default DVC keeps its indexes in /var/tmp, outside the home folder.
        core = {"site_cache_dir": str(self._root / ".dvc" / "tmp" / "site")}
        return (
            {"core": core | {"remote": "s3"}, "remote": {"s3": remote.config()}} if remote else {"core": core}
        )

    def _recover(self) -> None:
        """Undo what a writer left that was killed or met a full disk: git and DVC would refuse for ever."""
        git = self._root / ".git"
        for lock in (*git.glob("*.lock"), *git.glob("refs/**/*.lock"), self._root / ".dvc/tmp/rwlock"):
            lock.unlink(missing_ok=True)
        _git(self._root, "reset", "--hard")
        for name in _git(self._root, "ls-files", "--others", "--", ":(glob)?*.dvc").split():
            (self._root / name).unlink()

    def _create(self) -> None:
        with staged_folder(self._root) as draft:
            _git(draft, "init", "--initial-branch", "main")
            (draft / ".dvc").mkdir()
            (draft / ".dvc" / "config").write_text(_DVC_CONFIG)
            (draft / ".dvc" / ".gitignore").write_text("/config.local\n/tmp\n/cache\n")
            _git(draft, "add", ".dvc")
            _git(draft, "commit", "--message", "Start the repository")


def _git(repository: Path, *arguments: str, text: str = "") -> str:
    environment = {"PATH": os.environ.get("PATH", os.defpath), **_GIT_ENVIRONMENT}
    done = subprocess.run(
        ["git", *arguments], cwd=repository, env=environment, input=text, capture_output=True, text=True
    )
    if done.returncode:
        raise NoriaError(f"git {arguments[0]} failed in {repository}: {done.stderr.strip()}")
    return done.stdout.strip()

"""A workspace's DVC repository. A dataset is one tracked folder, and each version is a tagged commit."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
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


class DatasetStore:
    def __init__(self, context: Context) -> None:
        """`context` is in the workspace that owns the datasets."""
        self._context, self._root = context, context.folder / "datasets"

    def commit(self, code: str, number: int, content: Path) -> str:
        """Move `content` in as a version, and return its commit.

        The caller holds a lock, because a second DVC writer fails rather than waits.
        """
        from dvc.repo import Repo

        if not self._root.exists():
            self._create()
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
        _git(self._root, "tag", "--force", f"{code}/v{number}", revision)
        # DVC's cache holds the bytes now; a checkout beside it would double them.
        shutil.rmtree(tracked)
        self._push(code)
        return revision

    def fetch(self, code: str, revision: str, names: Sequence[str], destination: Path) -> None:
        """Copy files or folders of a version into `destination`."""
        from dvc.api import DVCFileSystem
        from dvc.repo import Repo

        if self._remote:
            # DVC would take a folder whose listing it lacks for an empty one.
            self.blob(re.findall(r"md5: (\S+)", _git(self._root, "show", f"{revision}:{code}.dvc"))[0])
        # Given only a path, DVC opens the repository twice, once without these settings.
        with Repo(str(self._root), rev=revision, config=self._config()) as repository:
            version = DVCFileSystem(repo=repository)
            for name in names:
                # `get` would read brackets and stars in a file's name as a pattern.
                for path in version.find(f"/{code}/{name}"):
                    file = destination / path.removeprefix(f"/{code}/")
                    file.parent.mkdir(parents=True, exist_ok=True)
                    if self._remote:
                        self.blob(version.info(path)["dvc_info"]["md5"])
                    version.get_file(path, str(file))

    def blob(self, md5: str) -> Path:
        """Where DVC's cache keeps the file with this hash, for as long as any version holds it.

        One that the cache lacks is fetched from the remote.
        """
        cache = self._root / ".dvc" / "cache"
        file = cache / "files" / "md5" / md5[:2] / md5[2:]
        if self._remote and not file.exists():
            self._remote.restore(cache, file)
        return file

    def remove(self, code: str) -> None:
        """Drop a dataset's versions, and free the bytes that no other needs. The caller holds the lock."""
        from dvc.repo import Repo

        if not self._root.exists():
            return
        if tags := _git(self._root, "tag", "--list", f"{code}/v*").split():
            _git(self._root, "tag", "--delete", *tags)
        _git(self._root, "rm", "--ignore-unmatch", "--", f"{code}.dvc")
        _git(self._root, "commit", "--allow-empty", "--message", f"Delete {code}")
        reached = self._remote.reached() if self._remote else nullcontext()
        with reached, Repo(str(self._root), config=self._config(self._remote)) as repository:
            repository.gc(workspace=True, all_tags=True, force=True, cloud=bool(self._remote))

    @cached_property
    def _remote(self) -> Remote | None:
        """Named for the first commit too, or deleting here would sweep out another installation's files."""
        if not ((bucket := self._context.settings.storage) and self._root.exists()):
            return None
        first = _git(self._root, "rev-list", "--max-parents=0", "HEAD")
        return Remote(bucket, f"{self._context.workspace}-{first[:8]}")

    def _push(self, code: str) -> None:
        """A remote that is new gets the earlier versions too."""
        from dvc.repo import Repo

        remote, filled = self._remote, self._root / ".dvc" / "tmp" / "filled"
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

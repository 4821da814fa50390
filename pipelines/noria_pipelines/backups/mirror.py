"""A still picture of the home's files, made of hard links. What is deleted or replaced later stays in it."""

import errno
import os
import re
import shutil
import stat
from pathlib import Path

from noria_core.errors import NoriaError
from noria_core.removal import remove

_LEFT_OUT = re.compile(
    r"""
    # Made again when they are needed, or no part of the installation's state.
      run | logs | environments | node | backups | before-move | lost\+found
    | upgrade | \.upgrade\.[^/]+ | \.restoring | stored-in
    | noria-[^/]+\.tar\.gz | label-studio/(venv|installed|cache|config) | airflow/(parsing-logs|bundles)
    | bentoml/\.[^/]+ | dags/(.+/)?__pycache__ | workspaces/\.[^/]+
    | workspaces/[^/]+/(embeddings|job-environments)
    | workspaces/[^/]+/datasets/(\.dvc/tmp|\.git/.+\.lock)
    | (airflow|mlflow|bentoml|label-studio|label-studio/data)/[^/]+\.lock
    # The databases are saved by other means, each with its stamp.
    | (noria\.db|airflow/airflow\.db|mlflow/mlflow\.db|label-studio/data/label_studio\.sqlite3)(-\w+)?
    | (airflow|mlflow|label-studio/data)/migrated[^/]*
    | (gateway/predictions/[^/]+/log|workspaces/[^/]+/shelves/[^/]+/shelf)\.db-\w+
    # It holds the gateway's address, so a restored lane would join the old installation.
    | workspaces/[^/]+/jobs/lane-\d+-[\w-]+/spec\.json
    """,
    re.VERBOSE | re.DOTALL,
)
CHANGING_DATABASES = ("gateway/predictions/*/log.db", "workspaces/*/shelves/*/shelf.db")
"""SQLite changes these in place, so a link to one is no copy."""
# People and their scripts write here. A link could lead to the secrets, and a fault must not stop a backup.
_USERS_OWN = re.compile(r"workspaces/[^/]+/(jobs|inbox)/.+", re.DOTALL)
_USERS_FAULTS = (errno.EACCES, errno.ELOOP, errno.ENAMETOOLONG, errno.ENOTDIR)
_DEEPEST, _LONGEST = 100, 2000
_NO_LINK = (errno.EXDEV, errno.EPERM, errno.EMLINK, errno.EOPNOTSUPP, errno.ENOENT)


class Mirror:
    def __init__(self, root: Path, target: Path, but: list[Path]) -> None:
        self._root, self._target = root, target
        self._but = [path.stat() for path in but if path.exists()]
        """Not by name, since a link may lead to the home, or to one of these."""
        self.left_out: list[str] = []
        """What could not be read, among the files of jobs, inboxes and DAGs."""

    def update(self) -> None:
        """After the first time this only lists the folders and links what has changed, so it is quick."""
        self.left_out = []
        self._folder(os.open(self._root, os.O_DIRECTORY), "")

    def _folder(self, folder: int, inside: str) -> None:
        """Through descriptors, so that a job cannot swap a folder for a link on the way."""
        try:
            (target := self._target / inside).mkdir(0o700, exist_ok=True)
            held = {entry.name: entry for entry in os.scandir(target)}
            # In this order git's packs come after the loose objects that they replace.
            for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
                earlier = held.get(entry.name)
                if _is_link_to(earlier, entry) or self._take(folder, entry, inside + entry.name, earlier):
                    held.pop(entry.name, None)
            remove(*(target / name for name in held))
        finally:
            os.close(folder)

    def _take(self, folder: int, entry: os.DirEntry[str], path: str, held: os.DirEntry[str] | None) -> bool:
        if _LEFT_OUT.fullmatch(path):
            return False
        follow = not _USERS_OWN.fullmatch(path)
        try:
            return self._bring(folder, entry, path, held, follow)
        except OSError as error:
            if error.errno == errno.ENOENT and not entry.is_symlink():
                return False
            if (follow and not path.startswith("dags/")) or error.errno not in (*_USERS_FAULTS, errno.ENOENT):
                raise NoriaError(f"{self._root / path} cannot be copied: {error.strerror}.") from error
        self.left_out.append(path)
        return False

    def _bring(
        self, folder: int, entry: os.DirEntry[str], path: str, held: os.DirEntry[str] | None, follow: bool
    ) -> bool:
        if path.count("/") > _DEEPEST or len(os.fsencode(path)) > _LONGEST:
            raise OSError(errno.ENAMETOOLONG, "it lies too deep")
        found, target = entry.stat(follow_symlinks=follow), self._target / path
        if any(os.path.samestat(found, one) for one in self._but):
            return False
        if held and _is_copy_of(held.stat(follow_symlinks=False), found):
            return True
        is_folder, flags = stat.S_ISDIR(found.st_mode), 0 if follow else os.O_NOFOLLOW
        if held and not (is_folder and held.is_dir(follow_symlinks=False)):
            remove(target)
        if is_folder:
            self._folder(os.open(entry.name, os.O_DIRECTORY | flags, dir_fd=folder), f"{path}/")
        elif stat.S_ISREG(found.st_mode):
            _link_or_copy(os.open(entry.name, os.O_NONBLOCK | flags, dir_fd=folder), target)
        return is_folder or stat.S_ISREG(found.st_mode)


def _is_link_to(held: os.DirEntry[str] | None, entry: os.DirEntry[str]) -> bool:
    return held is not None and held.inode() == entry.inode() and held.is_file(follow_symlinks=False)


def _is_copy_of(held: os.stat_result, found: os.stat_result) -> bool:
    """On one disk, a file of that size and time may be another that took its place in the same instant."""
    are_apart = held.st_dev != found.st_dev and stat.S_ISREG(held.st_mode) and stat.S_ISREG(found.st_mode)
    return are_apart and (held.st_size, held.st_mtime_ns) == (found.st_size, found.st_mtime_ns)


def _link_or_copy(file: int, target: Path) -> None:
    """No link reaches another disk, another user's file, or one that was replaced since it was opened."""
    with os.fdopen(file, "rb") as source:
        try:
            return os.link(f"/proc/self/fd/{file}", target, src_dir_fd=file, follow_symlinks=True)
        except OSError as error:
            if error.errno not in _NO_LINK:
                raise
        found = os.fstat(file)
        with target.open("xb") as copy:
            shutil.copyfileobj(source, copy)
    target.chmod(stat.S_IMODE(found.st_mode) | stat.S_IRUSR)
    os.utime(target, ns=(found.st_atime_ns, found.st_mtime_ns))
    return None

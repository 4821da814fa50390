"""Removes what a job wrote, at any depth and with any permissions, and follows no link."""

import subprocess
from pathlib import Path


def remove(*paths: Path) -> None:
    for path in paths:
        if path.is_symlink() or not path.is_dir():
            path.unlink(missing_ok=True)
        # shutil.rmtree recurses, and a job can nest folders deeper than Python's stack.
        elif subprocess.run(["rm", "-rf", "--", path], capture_output=True, check=False).returncode:
            open_up(path)
            subprocess.run(["rm", "-rf", "--", path], capture_output=True, check=False)


def keep_regular(*folders: Path) -> None:
    """Leave only files and folders: no link, pipe or socket."""
    words = ["find", *map(str, folders), "!", "-type", "f", "!", "-type", "d", "-delete"]
    subprocess.run(words, capture_output=True, check=False)


def open_up(folder: Path) -> None:
    """Give its owner back every right. Nothing may still write in it."""
    subprocess.run(["chmod", "-R", "u+rwX,ug-s", "--", folder], capture_output=True, check=False)

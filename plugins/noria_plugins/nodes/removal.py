"""Removes what a job wrote, at any depth and with any permissions, and follows no link."""

import subprocess
from pathlib import Path


def remove(*paths: Path) -> None:
    for path in paths:
        if path.is_symlink() or not path.is_dir():
            path.unlink(missing_ok=True)
        # shutil.rmtree recurses, and a job can nest folders deeper than Python's stack.
        elif subprocess.run(["rm", "-rf", "--", path], capture_output=True, check=False).returncode:
            subprocess.run(["chmod", "-R", "u+rwX", "--", path], capture_output=True, check=False)
            subprocess.run(["rm", "-rf", "--", path], capture_output=True, check=False)

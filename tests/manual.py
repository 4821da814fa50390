"""Runs the commands of a page of the manual, as a reader would type them."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
_PARTS = re.compile(r"^##+ (?P<heading>.*?)$|^```(?P<language>\w*)\n(?P<code>.*?)^```$", re.M | re.S)


class Page:
    def __init__(self, name, folder, **variables):
        """`folder` stands for the clone, and has its `data`."""
        self.folder, self.variables, self.blocks = folder, variables, []
        if not (folder / "data").exists():
            (folder / "data").symlink_to(ROOT / "data")
        heading = None
        for part in _PARTS.finditer((ROOT / "docs" / name).read_text(encoding="utf-8")):
            heading = part["heading"] or heading
            if part["code"]:
                self.blocks.append((heading, part["language"], part["code"]))
        self.unrun = {heading for heading, language, _ in self.blocks if language == "sh"}

    def run(self, heading, **variables):
        """What the commands under this heading print. Each must succeed."""
        self.unrun.remove(heading)
        script = "".join(code for *place, code in self.blocks if place == [heading, "sh"])
        given = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "no_proxy": "*"}
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=self.folder,
            env=os.environ
            | {name: str(value) for name, value in (given | self.variables | variables).items()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=1800,
        )
        assert done.returncode == 0, f"{heading}:\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def files(self):
        """The blocks whose first line is a comment that names a file."""
        named = (re.match(r"# (\S+\.\w+)\n(.*)", code, re.S) for _, _, code in self.blocks)
        return {found[1]: found[2] for found in named if found}

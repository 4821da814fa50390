"""Python's garbage collector, set for programs that import large libraries.

`python -m noria_core.collector MODULE ...` runs another tool's command with the same setting.
"""

import atexit
import gc
import runpy
import sys


def collect_rarely() -> None:
    """Imports build millions of lasting objects, which the default setting scans over and over."""
    gc.set_threshold(50_000)
    # The interpreter would scan them all again while it exits, which takes up to a second.
    atexit.register(gc.freeze)


def module_command(module: str) -> list[str]:
    """What takes the place of `python -P -m module`."""
    return [sys.executable, "-P", "-m", "noria_core.collector", module]


if __name__ == "__main__":
    collect_rarely()
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)

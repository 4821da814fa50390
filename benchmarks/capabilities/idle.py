"""What capabilities cost an installation that has none: `noria up`, idle memory and imports."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure, at_most
from benchmarks.stack import memory_gb, timed
from noria.services import ports
from noria_core.settings import load_settings

# As measured before there were capabilities, and how much those figures vary between runs.
UP_S, UP_SPREAD = 21, 1.15
MEMORY_GB, MEMORY_SPREAD = 2.07, 1.05

_SERVICES = "noria.portal.application, noria_serving.gateway, noria_serving.lane.worker"
_COUNT = f"""
import sys, {_SERVICES}
from importlib.metadata import entry_points
groups = {{point.module.rpartition(".")[0] for point in entry_points(group="noria.capabilities")}}
print(len(groups & sys.modules.keys()))
"""


def measure(data: Path, scratch: Path) -> Iterator[Figure]:
    os.environ.update(NORIA_HOME=str(scratch / "home"), NORIA_PORT=str(ports.find_free()))
    try:
        timed("up")
        timed("down")
        yield at_most("later `noria up` with none installed, s", timed("up"), UP_S * UP_SPREAD)
        time.sleep(30)
        memory = memory_gb(load_settings().paths)
        yield at_most("idle memory with none installed (PSS), GB", memory, MEMORY_GB * MEMORY_SPREAD)
    finally:
        timed("down")
    count = subprocess.run([sys.executable, "-c", _COUNT], check=True, capture_output=True, text=True)
    yield at_most("groups of cards that the services import", int(count.stdout.split()[-1]), 0)

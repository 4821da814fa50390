"""A real node on this machine, with a home of its own."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from noria.services import processes
from noria_core.home import Home
from noria_plugins.nodes import family

NORIA = Path(sys.executable).with_name("noria")


class JoinedNode:
    def __init__(self, folder, command, **variables):
        self._home = Home(folder)
        environment = {key: value for key, value in os.environ.items() if not key.startswith("NORIA_")}
        environment |= {"NORIA_HOME": str(self._home.root), "NORIA_CPUS": "1", **variables}
        self.worker = subprocess.Popen([NORIA, *command], env=environment)

    def unplug(self):
        self.worker.kill()
        self.worker.wait()
        family.send(processes.of_home(self._home), signal.SIGKILL)

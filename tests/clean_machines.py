"""A user with nothing of Noria's: no checkout on the path, no cache and no settings."""

import json
import os
import subprocess
from contextlib import contextmanager


class Shell:
    """`prefix` holds the words that enter another namespace."""

    def __init__(self, folder, programs, variables, prefix=()):
        folder.mkdir(exist_ok=True)
        self.folder, self._prefix = folder, prefix
        path = f"{programs}:/usr/local/bin:/usr/bin:/bin:/usr/sbin"
        self.variables = variables | {"HOME": str(folder), "PATH": path, "LANG": "C.UTF-8"}

    def run(self, *words, status=0):
        with self.start(*words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            output, errors = process.communicate()
        assert process.returncode == status, f"{words}\n{output}\n{errors}"
        return errors if status else output

    def json(self, *words):
        return json.loads(self.run("noria", *words, "--json"))

    @contextmanager
    def start(self, *words, **streams):
        command = [*self._prefix, *map(str, words)]
        with subprocess.Popen(
            command, cwd=self.folder, env=self.variables, stdin=subprocess.DEVNULL, text=True, **streams
        ) as process:
            try:
                yield process
            finally:
                process.terminate()


def network_settings():
    """What this machine needs to reach its package index and the hub, and a port that is free."""
    starts = ("PIP_", "UV_", "HF_", "SSL_", "REQUESTS_CA_", "NORIA_PORT")
    return {
        name: value
        for name, value in os.environ.items()
        if name.startswith(starts) or name.lower().endswith("_proxy")
    }

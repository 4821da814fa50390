"""The engine for trusted work: a plain process, with the rights of whoever runs the node."""

import os
import sys
from pathlib import Path

from noria_core.environments.building import use
from noria_core.sandbox import inherited
from noria_core.sandbox.hosts import Command
from noria_plugins.engines import Run


class SubprocessEngine:
    def problem(self) -> str | None:
        return None

    def prepare(self, run: Run) -> Command:
        if run.launch.environment:
            use(run, run.launch.environment)
        first, *rest = run.launch.command
        variables = inherited.for_trusted() | dict(run.variables)
        # Where a model's environment is found.
        variables["NORIA_HOME"] = str(run.home.root)
        variables["PATH"] = f"{Path(sys.executable).parent}:{variables.get('PATH', os.defpath)}"
        return Command([sys.executable if first == "python" else first, *rest], variables, run.files.root)

    def clean(self, run: Run) -> None:
        pass

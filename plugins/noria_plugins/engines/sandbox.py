"""The engine for users' scripts: bubblewrap shows a script its own job, and little else."""

import subprocess
import sys
from pathlib import Path

from noria_plugins.engines import Command, Run, confinement
from noria_plugins.engines.bubblewrap import ISOLATION, sandboxed
from noria_plugins.engines.environments import environment_for


class SandboxEngine:
    def problem(self) -> str | None:
        trial = ["bwrap", *ISOLATION, "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "true"]
        try:
            tried = subprocess.run(trial, capture_output=True, text=True, check=False)
        except FileNotFoundError:
            return "bubblewrap is not installed"
        return f"bubblewrap cannot make a sandbox ({tried.stderr.strip()})" if tried.returncode else None

    def prepare(self, run: Run) -> Command:
        environment = environment_for(run)
        python = environment / "bin" / "python" if environment else Path(sys.executable)
        confinement.make_working_directory(run)
        first, *rest = run.launch.command
        return sandboxed(
            run,
            [str(python) if first == "python" else first, *rest],
            confinement.variables(run),
            python=python,
            folder=run.files.work,
            temporary=confinement.temporary_folder(run, "script"),
            readable=confinement.readable(run) + ([environment] if environment else []),
            writable=confinement.writable(run),
            devices=[*run.gpus.files, *confinement.network_devices(run)],
        )

    def clean(self, run: Run) -> None:
        confinement.tidy(run)

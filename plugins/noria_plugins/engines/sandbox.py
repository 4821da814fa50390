"""The engine for users' scripts: bubblewrap shows a script its own job, and little else."""

from noria_core.sandbox.bubblewrap import problem, sandboxed
from noria_core.sandbox.hosts import Command, temporary_folder
from noria_plugins.engines import Run, confinement
from noria_plugins.engines.environments import python_for


class SandboxEngine:
    def problem(self) -> str | None:
        return problem()

    def prepare(self, run: Run) -> Command:
        python, packages = python_for(run)
        confinement.make_working_directory(run)
        first, *rest = run.launch.command
        return sandboxed(
            run,
            [str(python) if first == "python" else first, *rest],
            confinement.variables(run),
            python=python,
            folder=run.files.work,
            temporary=temporary_folder(run, "script"),
            readable=confinement.readable(run) + packages,
            writable=confinement.writable(run),
            devices=[*run.gpus.files, *confinement.network_devices(run)],
        )

    def clean(self, run: Run) -> None:
        confinement.tidy(run)

"""The first thing in every supervised process: clear up, set up, then become the program."""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

from noria.services import processes
from noria.services.program import Setup, load_programs
from noria_core.files import write_atomically
from noria_core.home import Home


def launch(home: Home, name: str) -> None:
    program = next(program for program in load_programs(home) if program.name == name)
    # A killed program leaves its workers behind, and they may still hold its port.
    processes.end(lambda: processes.of_program(home, name), patience=2)
    processes.start_session(home, name)
    marks = processes.marks(home, name)
    os.chdir(program.folder)
    for setup in program.setups:
        _set_up(setup, marks)
    os.execve(program.command[0], program.command, program.environment | marks)


def _set_up(setup: Setup, marks: dict[str, str]) -> None:
    with Path(f"{setup.stamp}.lock").open("w") as lock:
        # Airflow's four programs share one migration.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if setup.is_done():
            return
        Path(setup.stamp).unlink(missing_ok=True)
        print(f"{setup.title}.", flush=True)
        for command in setup.commands:
            if code := subprocess.call(command, env=setup.environment | marks):
                sys.exit(f"{setup.title} failed with exit code {code}.")
        write_atomically(Path(setup.stamp), setup.version)


if __name__ == "__main__":
    launch(Home(Path(os.environ["NORIA_HOME"])), sys.argv[1])

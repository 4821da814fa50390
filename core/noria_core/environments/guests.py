"""A guest is a script in an environment, with no network, no credentials and only the files it is shown."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from noria_core.environments.building import use
from noria_core.environments.hosting import Child, hosting
from noria_core.environments.records import Environment
from noria_core.errors import NoriaError
from noria_core.privacy import QUIET_ENVIRONMENT
from noria_core.removal import keep_regular, open_up
from noria_core.sandbox import inherited
from noria_core.sandbox.bubblewrap import sandboxed
from noria_core.sandbox.hosts import HOME, Command, Host, temporary_folder


class GuestFailed(NoriaError):
    """Its message is a cause to put in a sentence, such as the last line of the script's traceback."""

    def __init__(self, cause: str, output: str = "") -> None:
        super().__init__(cause)
        self.output = output


def run_guest(
    environment: Environment,
    script: Path,
    arguments: Sequence[str | Path] = (),
    *,
    inputs: Iterable[Path] = (),
    outputs: Path,
    timeout_s: float = 1800,
) -> str:
    """Run `python script arguments` in `outputs`, and return the end of what it printed.

    It sees `inputs` and `outputs` at their absolute paths. It leaves only regular files, all untrusted.
    """
    outputs = outputs.absolute()
    outputs.mkdir(parents=True, exist_ok=True)
    with hosting() as host:
        shown = [path.absolute() for path in inputs]
        child = Child(guest_command(host, environment, script, arguments, shown, outputs))
        status = child.wait(timeout_s)
    open_up(outputs)
    keep_regular(outputs)
    if status is None:
        raise GuestFailed(f"it took more than {timeout_s:g} seconds", child.output)
    if status:
        raise GuestFailed(child.last_words(), child.output)
    return child.output


def guest_command(
    host: Host,
    environment: Environment,
    script: Path,
    arguments: Sequence[str | Path],
    readable: Sequence[Path],
    outputs: Path | None = None,
) -> Command:
    python, folders = use(host, environment)
    temporary = temporary_folder(host, f"guest-{os.urandom(4).hex()}")
    # Where it lies, its neighbours would be imported in place of packages of the same names.
    (temporary / "noria_guest.py").write_bytes(script.read_bytes())
    return sandboxed(
        host,
        [str(python), "/tmp/noria_guest.py", *map(str, arguments)],
        {"HOME": HOME, "PYTHONUNBUFFERED": "1", **QUIET_ENVIRONMENT, **inherited.for_guests()},
        python=python,
        folder=outputs or Path("/tmp"),
        temporary=temporary,
        readable=[*readable, *folders],
        writable=[outputs] if outputs else [],
        network=False,
    )

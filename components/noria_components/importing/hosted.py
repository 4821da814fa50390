"""Brings a source to a guest, and words what goes wrong there as a refusal."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from noria_components.importing.protocol import Request
from noria_components.runtime.guest.process import Declined
from noria_core.environments.guests import GuestFailed
from noria_core.errors import Refusal

SCRIPTS = Path(__file__).with_name("scripts")


def staged(request: Request, parts: Mapping[str, Path], code: bool = False) -> Path:
    """A folder of copies under these names, so that the guest sees none of the source's neighbours.

    With `code`, the modules that came beside the model are there too.
    """
    folder = request.scratch / "staged"
    folder.mkdir()
    modules = {file.name: file for file in request.beside("*.py")} if code else {}
    for name, part in {**modules, **parts}.items():
        if part.is_dir():
            shutil.copytree(part, folder / name)
        else:
            shutil.copyfile(part, folder / name)
    return folder


def files_of(folder: Path) -> dict[str, Path]:
    return {file.name: file for file in folder.iterdir()}


@contextmanager
def refusing(request: Request, failure: str, fix: str) -> Iterator[None]:
    try:
        yield
    except (GuestFailed, Declined) as error:
        cause = cause_in(request, error)
        # A script's own refusals start so, and need no guess at what would help.
        fix = "" if cause.startswith("it ") else f" {fix}"
        raise Refusal(f"{request.name} {failure}: {cause}.{fix}") from error


def cause_in(request: Request, error: GuestFailed | Declined) -> str:
    cause = error.cause if isinstance(error, Declined) else str(error)
    return re.sub(rf"{re.escape(str(request.scratch))}/(staged/)?", "", cause).rstrip(".")

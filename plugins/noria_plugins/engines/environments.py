"""A script's requirements, installed over Noria's own packages, once for each workspace and node."""

import hashlib
import re
import sys
from pathlib import Path

from noria_core import cache
from noria_core.environments import pip
from noria_core.environments.building import use
from noria_core.jobs.folders import JOB_ENVIRONMENTS
from noria_core.jobs.regular import read_regular, regular_files
from noria_plugins.engines import Run, confinement

_REQUIREMENTS = "requirements.txt"


def python_for(run: Run) -> tuple[Path, list[Path]]:
    """And the folders that it needs. A named environment takes the place of its requirements."""
    if run.launch.environment:
        return use(run, run.launch.environment)
    if not (requirements := read_regular(run.job.inputs / _REQUIREMENTS, 1 << 20)) or requirements.isspace():
        return Path(sys.executable), []
    whole = _names_inputs(requirements.decode(errors="replace"), run.job.inputs)
    digest = hashlib.sha256(f"{sys.version} {sys.prefix}\n".encode() + requirements)
    for name, file in regular_files(run.job.inputs) if whole else ():
        digest.update(ascii(name).encode() + hashlib.sha256(file.read()).digest())
    folder = run.workspace / JOB_ENVIRONMENTS / digest.hexdigest()[:20]
    run.held.enter_context(cache.cached(folder, lambda: _build(run, folder, whole)))
    cache.sweep(folder.parent)
    return folder / "bin" / "python", [folder]


def _names_inputs(requirements: str, inputs: Path) -> bool:
    """Whether it points to other files of the job, which then belong to the environment too."""
    words = re.split(r"[\s=\[\]@]+|file:|^-\w", re.sub(r"(^|\s)#.*", " ", requirements), flags=re.MULTILINE)
    present = {".", *(entry.name for entry in inputs.iterdir())}
    return any(word.split("/")[0] in present for word in words)


def _build(run: Run, folder: Path, whole: bool) -> None:
    """pip runs the packages' code, so it runs in the sandbox, and nothing is written here after it."""
    pip.layer(folder)
    source = folder / "source"
    if whole:
        confinement.copy_inputs(run, source)
    else:
        source.mkdir()
        (source / _REQUIREMENTS).write_bytes((run.job.inputs / _REQUIREMENTS).read_bytes())
    pip.install(run, folder, ["-r", _REQUIREMENTS], start=source)

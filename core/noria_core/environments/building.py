"""Pins an environment's packages, and builds it once on each node."""

import functools
import hashlib
import json
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Sequence
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from noria_core import cache
from noria_core.environments import pip
from noria_core.environments.hosting import hosting
from noria_core.environments.records import OWN, Environment, requirements_in
from noria_core.errors import NoriaError, Refusal
from noria_core.jobs.regular import read_regular
from noria_core.model_folders import environment_of
from noria_core.sandbox.bubblewrap import folders_of
from noria_core.sandbox.hosts import Host

_PINS = Path(__file__).with_name("pins")
_LONGEST_REPORT = 1 << 26


def built_in_names() -> list[str]:
    return [OWN.name, *sorted(file.stem for file in _PINS.glob("*.txt"))]


def built_in(name: str) -> Environment:
    """One whose pins come with Noria."""
    if name == OWN.name:
        return OWN
    pins = requirements_in(_PINS / f"{name}.txt")
    return Environment(name=name, requirements=pins, standalone=True, pinned=True)


def pin(environment: Environment) -> Environment:
    """With the exact release of each package that it adds, so that every node builds the same."""
    if environment.pinned:
        return environment
    pins = {} if environment.standalone else _met_by_noria(environment.requirements)
    if not is_norias(environment):
        with hosting() as host:
            try:
                pins |= _resolved(host, environment)
            except NoriaError as error:
                raise Refusal(_cannot_build(environment, error)) from error
    requirements = [f"{name}=={release}" for name, release in sorted(pins.items())]
    return Environment.checked(dict(environment) | {"requirements": requirements, "pinned": True})


def ensure(environment: Environment, holder: Path | None = None) -> Path:
    """Its Python, built if need be, and kept while `holder` exists. Run that only in a sandbox."""
    with hosting() as host:
        python, _ = use(host, environment)
        if holder and not is_norias(environment):
            cache.keep(python.parents[1], holder)
        return python


def ensure_for(folder: Path) -> None:
    """Before the gateway loads a model, which cannot wait for a build. It is kept as long as the folder."""
    if environment := environment_of(folder):
        ensure(environment, folder)


def use(host: Host, environment: Environment) -> tuple[Path, list[Path]]:
    """Its Python, and the folders that a sandbox must show. They stay until the host lets go."""
    if is_norias(environment):
        return Path(sys.executable), []
    base = _interpreter(environment)
    # Named by what is asked for, never by what a build says of itself: workspaces share the folder.
    asked = [
        sys.prefix if base == Path(sys.executable) else str(base),
        sys.version_info[:2],
        environment.model_dump(exclude={"name"}),
    ]
    folder = host.home.environments / hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:20]
    alone = ["--no-deps"] * environment.pinned
    try:
        host.held.enter_context(cache.cached(folder, lambda: _install(host, environment, folder, alone)))
    except NoriaError as error:
        raise NoriaError(_cannot_build(environment, error)) from error
    cache.sweep(folder.parent)
    return folder / "bin" / "python", [folder, *folders_of(base)]


def clashes_with_noria(requirements: Sequence[str]) -> bool:
    """Whether one asks for another release of a package that Noria has."""
    return any(_installed(Requirement(one.name)) and not _installed(one) for one in _wanted(requirements))


def has_other_python(release: str) -> bool:
    return _python_of(release) not in (None, Path(sys.executable))


def _cannot_build(environment: Environment, error: NoriaError) -> str:
    return f'The environment "{environment.name}" cannot be built, because {str(error).rstrip(".")}.'


def is_norias(environment: Environment) -> bool:
    wanted = _wanted(environment.requirements)
    return not environment.standalone and all(not one.extras and _installed(one) for one in wanted)


def _met_by_noria(requirements: Sequence[str]) -> dict[str, str]:
    """Pinned too, so that a model keeps these releases when Noria's change."""
    found = {canonicalize_name(one.name): _installed(one) for one in _wanted(requirements)}
    return {name: release.partition("+")[0] for name, release in found.items() if release}


def _wanted(requirements: Sequence[str]) -> list[Requirement]:
    try:
        parsed = [Requirement(line) for line in requirements]
    except InvalidRequirement as error:
        cause, line = str(error).splitlines()[:2]
        raise Refusal(f"The requirement {line.strip()!r} is wrong: {cause}.") from error
    return [one for one in parsed if not one.marker or one.marker.evaluate()]


def _installed(requirement: Requirement) -> str | None:
    try:
        release = metadata.version(requirement.name)
    except metadata.PackageNotFoundError:
        return None
    return release if requirement.specifier.contains(release, prereleases=True) else None


def _resolved(host: Host, environment: Environment) -> dict[str, str]:
    folder = host.scratch / "trial"
    folder.mkdir()
    # Another Python's environment starts with a setuptools of its own, which must not decide the pins.
    anew = ["--ignore-installed"] * environment.standalone
    _install(host, environment, folder, ["--dry-run", "--report", "report.json", *anew])
    try:
        report = json.loads(read_regular(folder / "report.json", _LONGEST_REPORT) or b'{"install": []}')
        packages = [one["metadata"] for one in report["install"]]
        return {canonicalize_name(one["name"]): str(one["version"]) for one in packages}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise NoriaError("pip's report cannot be read") from error


def _install(host: Host, environment: Environment, folder: Path, options: Sequence[str]) -> None:
    base, words = _interpreter(environment), []
    shown = folders_of(base)
    if base != Path(sys.executable):
        _make_with(base, folder)
        pip.install(host, folder, ["pip>=22.2"], start=folder, readable=shown)
    elif environment.standalone:
        _make_bare(folder)
        words = [sys.executable, "-m", "pip", "--python", str(folder / "bin" / "python")]
    else:
        pip.layer(folder)
    if environment.requirements:
        arguments = [*options, "--", *environment.requirements]
        pip.install(host, folder, arguments, start=folder, pip=words, readable=shown)


def _make_bare(folder: Path) -> None:
    """With nothing of Noria's but what `noria.job` needs."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    for name in ("noria", "noria_core"):
        if spec := find_spec(name):
            (packages / name).symlink_to(Path(str(spec.origin)).parent)


def _make_with(python: Path, folder: Path) -> None:
    made = subprocess.run([python, "-I", "-m", "venv", folder], capture_output=True, text=True, check=False)
    if made.returncode:
        cause = re.sub(r"\s+", " ", made.stdout + made.stderr)[:200]
        raise NoriaError(f"{python} cannot make a virtual environment ({cause.strip()})")


def _interpreter(environment: Environment) -> Path:
    if found := _python_of(environment.python):
        return found
    raise Refusal(
        f'The environment "{environment.name}" needs Python {environment.python}, and this node has no '
        f"working python{environment.python} on its PATH. Ask its operator to install one."
    )


def _python_of(release: str | None) -> Path | None:
    if release in (None, sysconfig.get_python_version()):
        return Path(sys.executable)
    command = shutil.which(f"python{release}")
    return _behind(command) if command else None


@functools.cache
def _behind(command: str) -> Path | None:
    """pyenv's commands are scripts, which start the real one."""
    words = [command, "-I", "-c", "import sys; print(sys.executable)"]
    answer = subprocess.run(words, capture_output=True, text=True, check=False)
    return None if answer.returncode else Path(answer.stdout.strip()).resolve()

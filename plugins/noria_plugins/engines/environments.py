"""A script's requirements, installed over Noria's own packages, once for each workspace and node."""

import ast
import hashlib
import re
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from noria_core.errors import NoriaError
from noria_core.jobs.transfer import read_regular, regular_files
from noria_plugins.engines import Run, confinement, inherited
from noria_plugins.engines.bubblewrap import command_folders, package_folders, sandboxed
from noria_plugins.nodes import cache

FOLDER = "job-environments"
_REQUIREMENTS = "requirements.txt"
# These would put the packages, or pip's own files, where the sandbox cannot write.
_NOT_FOR_THE_SANDBOX = {
    "user",
    "target",
    "prefix",
    "root",
    "src",
    "python",
    "cache-dir",
    "log",
    "config-file",
}


def environment_for(run: Run) -> Path | None:
    if not (requirements := read_regular(run.job.inputs / _REQUIREMENTS, 1 << 20)) or requirements.isspace():
        return None
    whole = _names_inputs(requirements.decode(errors="replace"), run.job.inputs)
    digest = hashlib.sha256(f"{sys.version} {sys.prefix}\n".encode() + requirements)
    for name, file in regular_files(run.job.inputs) if whole else ():
        digest.update(ascii(name).encode() + hashlib.sha256(file.read()).digest())
    folder = run.workspace / FOLDER / digest.hexdigest()[:20]
    run.held.enter_context(cache.cached(folder, lambda: _build(run, folder, whole)))
    cache.sweep(folder.parent)
    return folder


def _names_inputs(requirements: str, inputs: Path) -> bool:
    """Whether it points to other files of the job, which then belong to the environment too."""
    words = re.split(r"[\s=\[\]@]+|file:|^-\w", re.sub(r"(^|\s)#.*", " ", requirements), flags=re.MULTILINE)
    present = {".", *(entry.name for entry in inputs.iterdir())}
    return any(word.split("/")[0] in present for word in words)


def _build(run: Run, folder: Path, whole: bool) -> None:
    """pip runs the packages' code, so it runs in the sandbox, and nothing is written here after it."""
    _layer(folder)
    source = folder / "source"
    if whole:
        confinement.copy_inputs(run, source)
    else:
        source.mkdir()
        (source / _REQUIREMENTS).write_bytes((run.job.inputs / _REQUIREMENTS).read_bytes())
    options, temporary = _pip_options(), confinement.temporary_folder(run, "pip")
    lines = (f"{name} = {' '.join(value.split())}\n" for name, value in options.items())
    (temporary / "pip.conf").write_text("[global]\n" + "".join(lines), encoding="utf-8")
    python = folder / "bin" / "python"
    quiet = ("--no-input", "--no-cache-dir", "--disable-pip-version-check", "--root-user-action=ignore")
    command = sandboxed(
        run,
        [str(python), "-I", "-m", "pip", "install", *quiet, "--progress-bar=off", "-r", _REQUIREMENTS],
        {"HOME": confinement.HOME, "PIP_CONFIG_FILE": "/tmp/pip.conf", **inherited.open_proxies()},
        python=python,
        folder=source,
        temporary=temporary,
        readable=_local_paths(options),
        writable=[folder],
    )
    status, output = run.step("installing its requirements", command)
    if status:
        causes = re.findall(r"^error: (.*)", output, re.IGNORECASE | re.MULTILINE)
        cause = causes[-1] if causes else output.strip().rpartition("\n")[2]
        raise NoriaError(f"pip could not install its requirements: {cause}")


def _layer(folder: Path) -> None:
    """A virtual environment that sees Noria's packages after its own, and has their commands."""
    venv.create(folder, symlinks=True)
    packages = sysconfig.get_path("purelib", "venv", {"base": str(folder)})
    lines = (f"import site; site.addsitedir({path!a})\n" for path in package_folders())
    Path(packages, "noria.pth").write_text("".join(lines), encoding="ascii")
    for script in (script for commands in reversed(command_folders()) for script in commands.iterdir()):
        text, copy = read_regular(script, 1 << 14) or b"", folder / "bin" / script.name
        # Where the path is too long for `#!`, installers put it on the second line, for sh.
        starts_python = re.match(rb"#!(/bin/sh\n'''exec' )?[^\n]*python", text)
        if starts_python and len(text) < 1 << 14 and not copy.exists():
            copy.write_bytes(b"#!/usr/bin/env python\n" + text.partition(b"\n")[2])
            copy.chmod(0o755)


def _pip_options() -> dict[str, str]:
    """The operator's, from pip's files and variables, in pip's order of precedence."""
    listing = subprocess.run(
        [sys.executable, "-m", "pip", "config", "list"], capture_output=True, text=True, check=False
    )
    if listing.returncode:
        raise NoriaError(f"pip's configuration on this node cannot be read: {listing.stderr.strip()}")
    found = re.findall(r"^(global|install|:env:)\.([\w-]+)=(.*)$", listing.stdout, re.MULTILINE)
    found.sort(key=lambda option: ("global", "install", ":env:").index(option[0]))
    options = {name: ast.literal_eval(value) for _, name, value in found if name not in _NOT_FOR_THE_SANDBOX}
    return {name: value for name, value in options.items() if name != "proxy" or "@" not in value}


def _local_paths(options: dict[str, str]) -> Iterator[Path]:
    for name, value in options.items():
        for word in value.split():
            path = Path(unquote(urlsplit(word).path) if word.startswith("file:") else word)
            # An index's pages point to files beside it.
            yield path.parent if name.endswith("index-url") and path.name == "simple" else path

"""Virtual environments, and pip as the operator has set it up. It runs packages' code, so in a sandbox."""

import ast
import os
import re
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from noria_core.bundles import installed_bundle
from noria_core.errors import NoriaError
from noria_core.jobs.regular import read_regular
from noria_core.sandbox import inherited
from noria_core.sandbox.bubblewrap import command_folders, package_folders, sandboxed
from noria_core.sandbox.hosts import HOME, Host, temporary_folder

_QUIET = ("--no-input", "--no-cache-dir", "--disable-pip-version-check", "--progress-bar=off")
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


def install(
    host: Host,
    folder: Path,
    arguments: Sequence[str],
    *,
    start: Path,
    pip: Sequence[str] = (),
    readable: Iterable[Path] = (),
) -> None:
    """`pip install` into `folder`, from within `start`. Whatever is in `folder` afterwards is untrusted."""
    options, temporary = _pip_options(), temporary_folder(host, f"pip-{os.urandom(4).hex()}")
    lines = (f"{name} = {' '.join(value.split())}\n" for name, value in options.items())
    (temporary / "pip.conf").write_text("[global]\n" + "".join(lines), encoding="utf-8")
    python = folder / "bin" / "python"
    variables = {"HOME": HOME, "PIP_CONFIG_FILE": "/tmp/pip.conf", "PIP_ROOT_USER_ACTION": "ignore"}
    command = sandboxed(
        host,
        [*(pip or (str(python), "-I", "-m", "pip")), "install", *_QUIET, *arguments],
        variables | inherited.open_proxies(),
        python=python,
        folder=start,
        temporary=temporary,
        readable=[*_local_paths(options), *readable],
        writable=[folder],
    )
    status, output = host.step("installing its requirements", command)
    if status:
        causes = re.findall(r"^error: (.*)", output, re.IGNORECASE | re.MULTILINE)
        named = [cause for cause in causes if not cause.startswith("ResolutionImpossible")]
        cause = named[-1] if named else output.strip().rpartition("\n")[2]
        raise NoriaError(f"pip could not install its requirements: {cause}")


def layer(folder: Path) -> None:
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
    """The operator's, from pip's files and variables, in pip's order. A bundle replaces the indexes."""
    listing = subprocess.run(
        [sys.executable, "-m", "pip", "config", "list"], capture_output=True, text=True, check=False
    )
    if listing.returncode:
        raise NoriaError(f"pip's configuration on this node cannot be read: {listing.stderr.strip()}")
    found = re.findall(r"^(global|install|:env:)\.([\w-]+)=(.*)$", listing.stdout, re.MULTILINE)
    found.sort(key=lambda option: ("global", "install", ":env:").index(option[0]))
    options = {name: ast.literal_eval(value) for _, name, value in found if name not in _NOT_FOR_THE_SANDBOX}
    if bundle := installed_bundle():
        links = " ".join([*bundle.wheel_links(), options.get("find-links", "")])
        options |= {"no-index": "true", "find-links": links}
    return {name: value for name, value in options.items() if name != "proxy" or "@" not in value}


def _local_paths(options: dict[str, str]) -> Iterator[Path]:
    for name, value in options.items():
        for word in value.split():
            path = Path(unquote(urlsplit(word).path) if word.startswith("file:") else word)
            # An index's pages point to files beside it.
            yield path.parent if name.endswith("index-url") and path.name == "simple" else path

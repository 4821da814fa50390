"""Installs Noria from the bundle that this file lies in, or upgrades it. It needs no network.

python3 install.py /opt/noria
"""

# A bundle's copy runs before anything is installed: standard library only, and any Python 3 must parse it.
from __future__ import annotations

import argparse
import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from contextlib import suppress
from pathlib import Path

# What an upgrade replaces. Whatever else lies in the folder stays.
_PARTS = ("bundle", "pyvenv.cfg", "bin", "include", "lib", "lib64")
_PREVIOUS = ".previous"
_UNPACKED = ".unpacked-"


class Refused(Exception):
    """Nothing was changed."""


def this_platform() -> str:
    return f"Python {sys.version_info[0]}.{sys.version_info[1]} on {platform.system()} {platform.machine()}"


def install(bundle: Path, target: Path) -> str:
    """Returns the release. If it fails, what was installed before is put back."""
    try:
        manifest = json.loads((bundle / "bundle.json").read_bytes())
    except (OSError, ValueError) as error:
        raise Refused(f"{bundle} has no readable bundle.json. Copy the whole bundle again.") from error
    if manifest["platform"] != this_platform():
        raise Refused(
            f"This bundle is for {manifest['platform']}, and this is {this_platform()}. "
            "Run it with that Python, or make the bundle on a machine like this one."
        )
    _require_replaceable(target)
    _require_whole(bundle, manifest["files"])
    previous = _set_aside(target)
    try:
        _fill(bundle, target, manifest["packages"])
    except BaseException:
        _put_back(previous)
        raise
    # Renamed first, so that a half-removed one is never put back.
    previous.rename(target / f"{_UNPACKED}previous")
    _remove(*target.glob(f"{_UNPACKED}*"))
    return str(manifest["release"])


def _require_replaceable(target: Path) -> None:
    is_norias = (target / "pyvenv.cfg").exists() and (target / "bin/noria").exists()
    is_free = not target.exists() or (target.is_dir() and not any(target.iterdir()))
    if not (is_free or is_norias or (target / _PREVIOUS).is_dir()):
        raise Refused(f"{target} is there already, and is no installation of Noria. Name a new folder.")
    if running := _processes_from(target):
        raise Refused(
            f"Noria still runs from {target}, as the processes {running[:5]}. Stop it first: "
            "`noria down`, or on a node, suspend it and stop `noria node join`."
        )


def _processes_from(target: Path) -> list[int]:
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if file.read_bytes().startswith(bytes(target / "bin") + b"/"):
                found.append(int(file.parent.name))
    return found


def _require_whole(bundle: Path, files: dict[str, str]) -> None:
    print("Checking the bundle", file=sys.stderr)
    for name, checksum in files.items():
        with suppress(FileNotFoundError), (bundle / name).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() == checksum:
                continue
        raise Refused(f"{bundle / name} is missing or damaged. Copy it again.")


def _set_aside(target: Path) -> Path:
    """If a killed attempt has set a part aside already, that is the one to keep."""
    previous = target / _PREVIOUS
    previous.mkdir(parents=True, exist_ok=True)
    _remove(*target.glob(f"{_UNPACKED}*"))
    for name in _PARTS:
        if os.path.lexists(previous / name):
            _remove(target / name)
        elif os.path.lexists(target / name):
            (target / name).rename(previous / name)
    return previous


def _put_back(previous: Path) -> None:
    _remove(*(previous.parent / name for name in _PARTS))
    for part in list(previous.iterdir()):
        part.rename(previous.parent / part.name)
    # After a first attempt it stays, and tells the next one whose folder this is.
    if (previous.parent / "bin/noria").exists():
        previous.rmdir()


def _fill(bundle: Path, target: Path, packages: list[str]) -> None:
    print(f"Installing {len(packages)} packages in {target}", file=sys.stderr)
    wheels = bundle / "wheels/noria"
    venv.create(target, symlinks=True)
    # On the target's own disk, where uv links the files into place and need not copy them.
    with tempfile.TemporaryDirectory(dir=target, prefix=_UNPACKED) as scratch:
        options = ["--quiet", "--no-config", "--offline", "--no-index", "--no-deps", "--compile-bytecode"]
        places = ["--python", str(target), "--find-links", wheels.as_uri(), "--cache-dir", f"{scratch}/cache"]
        subprocess.run(
            [_unpack_uv(wheels, Path(scratch)), "pip", "install", *options, *places, *packages],
            env={name: value for name, value in os.environ.items() if not name.startswith("UV_")},
            check=True,
        )
    (target / "bundle").symlink_to(bundle)


def _unpack_uv(wheels: Path, folder: Path) -> str:
    with zipfile.ZipFile(next(wheels.glob("uv-*.whl"))) as wheel:
        program = wheel.extract(next(one for one in wheel.namelist() if one.endswith("/scripts/uv")), folder)
    Path(program).chmod(0o700)
    return program


def _remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Install or upgrade Noria from this bundle.")
    parser.add_argument("folder", type=Path, help="The virtual environment to make, or to replace.")
    bundle, target = Path(__file__).resolve().parent, parser.parse_args().folder.resolve()
    try:
        release = install(bundle, target)
    except Refused as refusal:
        parser.exit(2, f"{refusal}\n")
    except OSError as error:
        parser.exit(1, f"Noria was not installed: {error}. What was installed before is unchanged.\n")
    except subprocess.CalledProcessError:
        parser.exit(
            1, "Noria was not installed, for the reason above. What was installed before is unchanged.\n"
        )
    print(f"Installed Noria {release}. Its command is {target}/bin/noria. Keep {bundle} where it is.")


if __name__ == "__main__":
    main()

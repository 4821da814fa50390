"""What a sandboxed process sees of the machine, as bubblewrap's arguments."""

import os
import site
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from noria_core.errors import NoriaError
from noria_core.sandbox import inherited
from noria_core.sandbox.hosts import Command, Host

ISOLATION = (
    *("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
    *("--cap-drop", "ALL", "--die-with-parent", "--new-session"),
)
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/sys")
_ETC = (
    *("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "os-release", "localtime", "fonts"),
    *("passwd", "group", "nsswitch.conf", "hosts", "resolv.conf", "services", "protocols", "mime.types"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "pki/ca-trust", "pki/tls/certs"),
    *("pki/tls/cert.pem", "crypto-policies", "nccl.conf", "libibverbs.d"),
)
_OF_A_PYTHON = ("bin", "lib", "lib64", "include", "ssl", "pyvenv.cfg")
_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


def problem() -> str | None:
    """Why this machine can make no sandbox, if it cannot."""
    trial = ["bwrap", *ISOLATION, "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "true"]
    try:
        tried = subprocess.run(trial, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        return "bubblewrap is not installed"
    return f"bubblewrap cannot make a sandbox ({tried.stderr.strip()})" if tried.returncode else None


def sandboxed(
    host: Host,
    words: Sequence[str],
    variables: Mapping[str, str],
    *,
    python: Path,
    folder: Path,
    temporary: Path,
    readable: Iterable[Path],
    writable: Iterable[Path],
    devices: Iterable[str] = (),
    network: bool = True,
) -> Command:
    paths = inherited.named(*inherited.CERTIFICATES, "LD_LIBRARY_PATH", "PYTHONPATH")
    inside = {**paths, **variables}
    inside["PATH"] = ":".join(map(str, [python.parent, *command_folders(), inside.get("PATH", _SYSTEM_PATH)]))
    if base := _user_base():
        # Python would look for it in the sandbox's own home.
        inside["PYTHONUSERBASE"] = str(base)
    named = [value for name, value in paths.items() if name != "PYTHONPATH"]
    machine = [*_system(), *_python(), *(Path(path) for value in named for path in value.split(":"))]
    settings = _variables_file(host, inside)
    arguments = [
        *("bwrap", *ISOLATION, "--proc", "/proc", "--dev", "/dev", "--bind", str(temporary), "/tmp"),
        *(() if network else ("--unshare-net",)),
        *(word for file in devices for word in ("--dev-bind-try", file, file)),
        *_mounts([*machine, *readable], list(writable), hidden={host.home.root, Path.home().resolve()}),
        *("--remount-ro", "/dev", "--tmpfs", "/dev/shm", "--remount-ro", "/", "--chdir", str(folder)),
        *("--args", str(settings), "--", *words),
    ]
    outside = {"PATH": os.environ.get("PATH", _SYSTEM_PATH), **host.marks}
    return Command(arguments, outside, Path("/"), wrappers=("bwrap",), descriptors=(settings,))


def command_folders() -> list[Path]:
    """Where the commands of Noria's packages are, such as torchrun."""
    base = _user_base()
    return [Path(sys.executable).parent, *([base / "bin"] if base and (base / "bin").is_dir() else [])]


def package_folders() -> list[str]:
    folders = [*site.getsitepackages(), *[site.getusersitepackages()] * bool(site.ENABLE_USER_SITE)]
    return [folder for folder in folders if Path(folder).is_dir()]


def _user_base() -> Path | None:
    """Where `pip install --user` has put packages that this Python sees."""
    return Path(site.getuserbase()) if site.getusersitepackages() in package_folders() else None


def _variables_file(host: Host, variables: Mapping[str, str]) -> int:
    """Anyone can read a command line, and a user's LD_PRELOAD must not reach bubblewrap itself."""
    # A NUL ends an argument here, so what follows it would be an option.
    if wrong := [name for name, value in variables.items() if "\0" in name + value]:
        raise NoriaError(f"the variable {wrong[0]!r} holds a NUL")
    file = host.held.enter_context(os.fdopen(os.memfd_create("variables"), "w+b"))
    file.writelines(os.fsencode(f"--setenv\0{name}\0{value}\0") for name, value in variables.items())
    file.seek(0)
    return file.fileno()


def _system() -> list[Path]:
    return [*map(Path, _SYSTEM), *(Path("/etc", name) for name in _ETC), *Path("/etc").glob("python3*")]


def folders_of(python: Path) -> list[Path]:
    """What an interpreter needs to start. Its links are followed, so no user may have made it."""
    return [prefix / name for prefix in _prefixes(python) for name in _OF_A_PYTHON]


def _prefixes(executable: Path) -> set[Path]:
    prefixes = {executable.parents[1], executable.resolve().parents[1]}
    # uv links a virtual environment to a folder that is a link itself.
    while executable.is_symlink():
        executable = executable.parent / executable.readlink()
        prefixes.add(executable.parents[1])
    return prefixes


def _python() -> Iterator[Path]:
    prefixes = {Path(sys.prefix), Path(sys.base_prefix), *_prefixes(Path(sys.executable))}
    yield from (prefix / name for prefix in prefixes for name in _OF_A_PYTHON)
    yield from map(Path, package_folders())
    yield from command_folders()[1:]
    # An editable install adds a folder of its checkout to the path. Only the code in it is shown.
    for folder in map(Path, sys.path):
        if folder.is_absolute() and not any(folder.is_relative_to(prefix / "lib") for prefix in prefixes):
            yield from (marker.parent for marker in folder.glob("*/__init__.py"))
            yield from folder.glob("*.py")


def _mounts(readable: list[Path], writable: list[Path], hidden: set[Path]) -> Iterator[str]:
    """Outer ones first. A hidden folder that lies in a shown one is covered by an empty folder."""
    shown = {Path(os.path.normpath(p)) for p in readable if p.is_absolute() and p.exists()}
    shown = {path for path in shown if path.resolve() not in hidden and path not in (Path("/"), Path("/tmp"))}
    kinds = dict.fromkeys(shown, "--ro-bind") | dict.fromkeys(writable, "--bind")
    for path in shown:
        source = path.resolve()
        covers = (path / each.relative_to(source) for each in hidden if each.is_relative_to(source))
        kinds.update((cover, "--tmpfs") for cover in covers if cover.is_dir())
    for path, kind in sorted(kinds.items()):
        outer = next((kinds[parent] for parent in path.parents if parent in kinds), None)
        if kind == "--tmpfs":
            yield from (kind, str(path))
        elif kind != outer:
            yield from (kind, str(path), str(path))
    yield from (word for path in kinds if kinds[path] == "--tmpfs" for word in ("--remount-ro", str(path)))

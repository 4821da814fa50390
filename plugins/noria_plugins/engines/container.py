"""The engine for a named image, with podman or Docker. It never pulls."""

import hashlib
import json
import os
import resource
import shutil
import subprocess
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from noria_core.errors import NoriaError
from noria_core.sandbox.hosts import Command, temporary_folder
from noria_plugins.engines import Run, confinement
from noria_plugins.nodes.family import mark_of

_PACKAGES = "/opt/noria"
_WRAPPERS = ("podman", "conmon", "crun", "podman-init", "docker", "docker-init")


class ContainerEngine:
    def problem(self) -> str | None:
        return None if _tool() else "it has neither podman nor a Docker engine"

    def prepare(self, run: Run) -> Command:
        tool = _tool()
        assert tool
        image, own = _inspect(tool, run.launch.image or "")
        confinement.make_working_directory(run)
        variables = confinement.variables(run)
        path = variables.get("PYTHONPATH") or own.get("PYTHONPATH")
        variables["PYTHONPATH"] = f"{path}:{_PACKAGES}" if path else _PACKAGES
        words = [
            *(tool, "run", "--name", _name(run), "--pull=never", "--init", "--log-driver=none"),
            *("--network=host", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--read-only"),
            *("--security-opt=label=disable", "--entrypoint=", f"--shm-size={run.launch.slot.memory_mb}m"),
            *(_for_podman() if tool == "podman" else _for_docker(run)),
            *_mounts(run),
            *(f"--device={device}" for device in run.gpus.cdi or run.gpus.files),
            *(f"--device={device}" for device in confinement.network_devices(run)),
            f"--env-file={_variables_file(run, variables)}",
            *("--workdir", str(run.files.work), image, *run.launch.command),
        ]
        _started(run).touch()
        return Command(words, os.environ, Path("/"), _WRAPPERS)

    def clean(self, run: Run) -> None:
        if (tool := _tool()) and _started(run).exists():
            while _exists(tool, _name(run)):
                if _ask(tool, "rm", "--force", "--volumes", _name(run)).returncode:
                    time.sleep(1)
        confinement.tidy(run)


def _tool() -> str | None:
    if shutil.which("podman"):
        return "podman"
    has_engine = "DOCKER_HOST" in os.environ or os.access("/var/run/docker.sock", os.W_OK)
    return "docker" if has_engine and shutil.which("docker") else None


def _ask(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(words, capture_output=True, text=True, check=False)


def _inspect(tool: str, name: str) -> tuple[str, dict[str, str]]:
    """The image's id and its variables. It runs by id, because podman takes some names for paths."""
    answer = _ask(tool, "image", "inspect", "--", name)
    if answer.returncode:
        cause = answer.stderr.strip().rpartition("\n")[2]
        raise NoriaError(f'the image "{name}" is not on this node, whose operator must pull it ({cause})')
    image = json.loads(answer.stdout)[0]
    return image["Id"], dict(line.partition("=")[::2] for line in image["Config"].get("Env") or ())


def _exists(tool: str, name: str) -> bool:
    """While the tool does not answer, the container may still run."""
    answer = _ask(tool, "ps", "--all", "--quiet", f"--filter=name={name}")
    return bool(answer.returncode or answer.stdout.strip())


def _name(run: Run) -> str:
    return f"noria-{run.launch.grant}-{hashlib.sha256(bytes(run.scratch)).hexdigest()[:12]}"


def _started(run: Run) -> Path:
    return run.scratch / "container"


def _variables_file(run: Run, variables: dict[str, str]) -> Path:
    """Anyone can read a command line, and the tool's own environment must not be the user's to set."""
    for name, value in variables.items():
        if {"\n", "\r", "\0"} & {*name, *value}:
            raise NoriaError(
                f"the variable {name!r} holds a line break or a NUL, which a container cannot get"
            )
    file = run.scratch / "variables"
    file.touch(0o600)
    file.write_bytes(b"".join(os.fsencode(f"{name}={value}\n") for name, value in variables.items()))
    return file


def _for_podman() -> list[str]:
    """The container stays among the keeper's descendants and in its groups, so the same limits hold."""
    options = ["--cgroups=disabled", "--stop-timeout=0", "--http-proxy=false", _user()]
    # Left alone, podman raises these two, which a service may not be allowed to do.
    files, processes = (
        resource.getrlimit(kind)[1] for kind in (resource.RLIMIT_NOFILE, resource.RLIMIT_NPROC)
    )
    most = int(Path("/proc/sys/kernel/pid_max").read_bytes())
    options += [f"--ulimit=nofile={files}", f"--ulimit=nproc={processes if 0 < processes < most else most}"]
    return [*options, "--userns=keep-id"] if os.getuid() else options


def _for_docker(run: Run) -> list[str]:
    slot, mark = run.launch.slot, mark_of(os.getpid())
    size = f"{max(slot.memory_mb, 6)}m"
    cpus = min(slot.cpus, os.cpu_count() or 1)
    return [f"--cpus={cpus}", f"--memory={size}", f"--memory-swap={size}", f"--ulimit=locks={mark}", _user()]


def _user() -> str:
    return f"--user={os.getuid()}:{os.getgid()}"


def _mounts(run: Run) -> Iterator[str]:
    yield f"--volume={temporary_folder(run, 'script')}:/tmp"
    yield from (f"--volume={path}:{path}:ro" for path in confinement.readable(run))
    yield from (f"--volume={path}:{path}" for path in confinement.writable(run))
    for package in ("noria", "noria_core"):
        spec = find_spec(package)
        assert spec
        assert spec.origin
        yield f"--volume={Path(spec.origin).parent}:{_PACKAGES}/{package}:ro"

"""What every machine with Noria needs."""

import os
import platform
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement

from noria_components.checkup.findings import Check, Finding, cause_of
from noria_core.bundles import installed_bundle
from noria_core.errors import Refusal
from noria_core.sandbox import bubblewrap
from noria_core.settings import Settings

_LEAST_FREE_GIB = 2


def home(check: Check, settings: Settings) -> Finding:
    root = settings.paths.root
    try:
        settings.paths.check_format()
        tempfile.TemporaryFile(dir=_nearest(root)).close()
    except Refusal:
        return check.failed(f"a newer release wrote {root}", "Upgrade Noria, or set NORIA_HOME elsewhere.")
    except OSError as error:
        mend = "Run Noria as the folder's owner, or set NORIA_HOME to a folder that you can write to."
        return check.failed(f"{root} cannot be written to: {error.strerror}", mend)
    if not root.exists():
        return check.absent(f"`noria up` will make {root}")
    if settings.paths.secrets_file.exists() and root.stat().st_mode & 0o077:
        return check.failed(f"other users can open {root}", f"Run: chmod 700 {shlex.quote(str(root))}")
    return check.passed(str(root))


def _nearest(folder: Path) -> Path:
    return next(one for one in (folder, *folder.parents) if one.exists())


def disk(check: Check, settings: Settings) -> Finding:
    folders = {"NORIA_HOME": _nearest(settings.paths.root), "TMPDIR": Path(tempfile.gettempdir())}
    free = {name: shutil.disk_usage(folder).free / 2**30 for name, folder in folders.items()}
    detail = ", and ".join(f"{free[name]:.1f} GiB are free in {folder}" for name, folder in folders.items())
    if full := [name for name in folders if free[name] < _LEAST_FREE_GIB]:
        return check.failed(
            detail, f"Make {_LEAST_FREE_GIB} GiB free, or point {' and '.join(full)} at a larger disk."
        )
    return check.passed(detail)


def versions(check: Check, settings: Settings) -> Finding:
    if (bundle := installed_bundle()) and not os.access(bundle.manifest, os.R_OK):
        mend = "Put it back where Noria's user can read it, or run its install.py where it lies now."
        return check.failed(f"Noria was installed from {bundle.root}, which cannot be read", mend)
    extras = [""]
    extras += ["cluster"] if settings.redis_url or os.path.exists(settings.paths.node_file) else []  # noqa: PTH110
    extras += ["s3"] if settings.storage else []
    wanted = [
        requirement
        for requirement in map(Requirement, metadata.requires("noria") or ())
        if not requirement.marker or any(requirement.marker.evaluate({"extra": one}) for one in extras)
    ]
    if unmet := dict(_unmet(wanted)):
        return check.failed("; ".join(unmet.values()), f"Run: pip install {shlex.join(unmet)}")
    release = f"Noria {metadata.version('noria')} on Python {platform.python_version()}"
    return check.passed(f"{release} has the {len(wanted)} packages that it asks for")


def _unmet(requirements: list[Requirement]) -> Iterator[tuple[str, str]]:
    for wanted in requirements:
        wanted.marker = None
        try:
            if not wanted.specifier.contains(found := metadata.version(wanted.name), prereleases=True):
                yield str(wanted), f"{wanted.name} is {found}, and not {wanted.specifier}"
        except metadata.PackageNotFoundError:
            # Another build may stand in, as onnxruntime-gpu does.
            if not find_spec(wanted.name):
                yield str(wanted), f"{wanted.name} is missing"


def sandbox(check: Check, settings: Settings) -> Finding:
    if problem := bubblewrap.problem():
        return check.failed(
            f"{problem}, so scripts and models that execute code are refused",
            "Run `apt install bubblewrap`, and allow user namespaces: see sysctl user.max_user_namespaces "
            "and kernel.apparmor_restrict_unprivileged_userns, or the container's seccomp profile.",
        )
    return check.passed("bubblewrap makes one")


def broker(check: Check, url: str, mend: str) -> Finding:
    """The address stays out of the report, because it holds the password."""
    from noria_plugins.nodes import broker

    try:
        with broker.connect(url) as client:
            client.ping()
    except broker.FAILURES as error:
        return check.failed(cause_of(error), mend)
    return check.passed("it answers")

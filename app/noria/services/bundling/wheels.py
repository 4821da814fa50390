"""The wheels of a bundle: Noria's own, those of the packages beside it, and any set of pins."""

import json
import math
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import metadata, resources
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from noria_pipelines.packaging.wheel import pack_wheel

PACKAGES = (
    *("noria", "noria_dags", "noria_plugins", "noria_serving"),
    *("noria_pipelines", "noria_components", "noria_core"),
)
_OF_THE_RELEASE = ("METADATA", "entry_points.txt", "licenses")
_MOST_PIPS, _FOR_ONE_PIP = 6, 20


def write_own(folder: Path) -> None:
    """From the files that run, because what they were installed from may be gone, or have changed."""
    noria = metadata.distribution("noria")
    contents = {
        f"{package}/{file.relative_to(root)}": file.read_bytes()
        for package in PACKAGES
        for root in [Path(str(resources.files(package)))]
        for file in sorted(root.rglob("*"))
        if file.is_file() and file.parent.name != "__pycache__"
    }
    about = f"noria-{noria.version}.dist-info"
    for path in noria.files or ():
        if path.parts[0] == about and path.parts[1] in _OF_THE_RELEASE:
            contents[str(path)] = path.read_binary()
    pack_wheel(folder / f"noria-{noria.version}-py3-none-any.whl", about, contents)


def beside_noria() -> list[str]:
    """Every other package of this environment, as it is installed: so extras and extensions too."""
    installed = {canonicalize_name(one.name): one for one in reversed(list(metadata.distributions()))}
    needs = (line for one in installed.values() for line in one.requires or ())
    # Some are needed only by other patch releases of this Python, which the bundle may meet.
    elsewhere = {
        f"{one.name}{one.specifier}"
        for one in applying(line for line in needs if "python_full_version" in line)
        if canonicalize_name(one.name) not in installed
    }
    return [*(_origin(one) for name, one in sorted(installed.items()) if name != "noria"), *sorted(elsewhere)]


def applying(lines: Iterable[str]) -> Iterator[Requirement]:
    """Those that hold on this platform, for the first or the last patch release of its Python."""
    ends = [{"python_full_version": f"{sysconfig.get_python_version()}.{patch}"} for patch in (0, 99)]
    for one in map(Requirement, lines):
        if not one.marker or any(map(one.marker.evaluate, ends)):
            one.marker = None
            yield one


def _origin(package: metadata.Distribution) -> str:
    if not (text := package.read_text("direct_url.json")):
        return f"{package.name}=={package.version}"
    direct = json.loads(text)
    url = direct["url"]
    if source := direct.get("vcs_info"):
        url = f"{source['vcs']}+{url}@{source['commit_id']}"
    inside = f"#subdirectory={direct['subdirectory']}" if "subdirectory" in direct else ""
    return f"{package.name} @ {url}{inside}"


def fetch(requirements: list[str], folder: Path) -> bool:
    """By pip as it is set up here. It builds a wheel where only source is published, and says what failed."""
    options = ["--quiet", "--no-input", "--disable-pip-version-check", "--no-deps"]
    pip = [sys.executable, "-P", "-m", "pip", "wheel", *options, "--wheel-dir", str(folder), "--"]
    # One pip fetches one file at a time.
    count = min(_MOST_PIPS, math.ceil(len(requirements) / _FOR_ONE_PIP))
    commands = [[*pip, *requirements[first::count]] for first in range(count)]
    with ThreadPoolExecutor(_MOST_PIPS) as pool:
        return not any(pool.map(partial(subprocess.call, stdout=subprocess.DEVNULL), commands))


def pins_in(folder: Path) -> list[str]:
    return sorted("{}=={}".format(*parse_wheel_filename(file.name)) for file in folder.glob("*.whl"))

"""A model folder as a wheel, for calling it in-process."""

import hashlib
import re
from base64 import urlsafe_b64encode
from importlib.metadata import requires
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from packaging.requirements import Requirement

from noria_components.runtime import Manifest, load_model
from noria_core.model_folders import MANIFEST_FILE
from noria_pipelines.packaging.names import package_name
from noria_pipelines.packaging.shipping import releases_for, runtime_as, wrapper_for

_WHEEL = "Wheel-Version: 1.0\nGenerator: noria\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_wheel(file: Path, name: str, version: int, model_folder: Path) -> None:
    """All of it lies in one package, the runtime too, so that no two wheels share a file."""
    manifest, package = load_model(model_folder).manifest, package_name(name)
    runtime, about = f"{package}._runtime", f"{package}-{version}.dist-info"
    contents = runtime_as(runtime) | {
        f"{package}/__init__.py": wrapper_for(runtime, "wheel_model") + b'\n\n__version__ = "%d"\n' % version,
        f"{package}/py.typed": b"",
        **{
            f"{package}/model/{part}": (model_folder / part).read_bytes()
            for part in (MANIFEST_FILE, *manifest.files)
        },
        f"{about}/METADATA": _metadata(name, version, manifest).encode(),
    }
    pack_wheel(file, about, contents)


def pack_wheel(file: Path, about: str, files: dict[str, bytes]) -> None:
    """A wheel of pure Python. `about` is its dist-info folder, whose METADATA is among the files."""
    contents = files | {f"{about}/WHEEL": _WHEEL.encode()}
    record = [f"{path},sha256={_digest(content)},{len(content)}\n" for path, content in contents.items()]
    contents[f"{about}/RECORD"] = "".join([*record, f"{about}/RECORD,,\n"]).encode()
    with ZipFile(file, "w") as wheel:
        for path, content in contents.items():
            entry = ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, ZIP_DEFLATED)


def _metadata(name: str, version: int, manifest: Manifest) -> str:
    """Requirements are lower bounds. With pins, wheels of two releases could not share an environment."""
    package = package_name(name)
    floors = {
        part: re.sub(r"^(\d+\.\d+).*", r"\1", release) for part, release in releases_for(manifest).items()
    }
    lines = [
        "Metadata-Version: 2.1",
        f"Name: {package.replace('_', '-')}",
        f"Version: {version}",
        f"Summary: Version {version} of the model {name}.",
        # PyPI refuses this classifier, so the weights cannot be uploaded by mistake.
        "Classifier: Private :: Do Not Upload",
        "Requires-Python: >=3.11",
        *(f"Requires-Dist: {part}>={floor}{_ceiling(part)}" for part, floor in floors.items()),
        "Description-Content-Type: text/markdown",
        f"\n```python\nfrom {package} import EXAMPLE, predict\n\npredict([EXAMPLE])\n```\n",
    ]
    return "\n".join(lines)


def _ceiling(package: str) -> str:
    """Where Noria itself excludes later releases with `<`, its runtime is known to break on them."""
    own = (one for one in map(Requirement, requires("noria") or ()) if one.name == package)
    return "".join(f",{bound}" for one in own for bound in one.specifier if bound.operator == "<")


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()

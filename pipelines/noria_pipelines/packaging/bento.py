"""A model folder as a Bento: in the home's BentoML store, or zipped to be taken away."""

import filecmp
import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock

from noria_components.runtime import Manifest, load_model
from noria_components.runtime.model import checked_manifest
from noria_core.collector import module_command
from noria_core.errors import NoriaError
from noria_core.files import staged_folder, write_atomically
from noria_core.home import Home
from noria_core.privacy import QUIET_ENVIRONMENT
from noria_core.records import Record
from noria_pipelines.packaging.shipping import pinned_requirements, ship_runtime

BUILD_TIMEOUT_S = 300

_TAG_NAME = re.compile(r"[a-z0-9]([a-z0-9_.-]{0,61}[a-z0-9])?")
_MODEL_FOLDER = "src/model"
_BUILD_FILE = "bentofile.yaml"
_README = """# Version {version} of {name}

In this folder, with Python 3.11 or later:

```sh
pip install -r env/python/requirements.txt
bentoml serve .
curl http://127.0.0.1:3000/predict -H "Content-Type: application/json" -d @src/example.json
```

Or as a container:

```sh
docker build -f env/docker/Dockerfile -t {image} .
docker run --rm -p 127.0.0.1:3000:3000 {image}
```

It checks no keys, and sets no limits on requests.
"""


class BuiltBento(Record):
    tag: str
    model_folder: Path


def build_bento(home: Home, name: str, version: int, model_folder: Path) -> BuiltBento:
    """Build the Bento unless the store already has it whole. This needs no network.

    The tag ends in a hash of the model, so other weights under the same number never replace it.
    """
    manifest = checked_manifest(model_folder)
    tag_name, tag_version = _tag_name(name), _tag_version(version, manifest)
    store = home.service("bentoml")
    bento = store / "bentos" / tag_name / tag_version
    store.mkdir(parents=True, exist_ok=True)
    with FileLock(store / "build.lock"):
        if not _holds(bento / _MODEL_FOLDER, model_folder):
            # BentoML writes straight into its store, where a build that is killed would stay half done.
            with tempfile.TemporaryDirectory(dir=store, prefix=".build.") as scratch:
                built = _build_in(Path(scratch), name, version, model_folder, manifest)
                write_atomically(bento.with_name("latest"), tag_version)
                with staged_folder(bento) as draft:
                    built.replace(draft)
        # Or `noria gc` could take an old one for garbage before it is listed.
        bento.touch()
    return BuiltBento(tag=f"{tag_name}:{tag_version}", model_folder=bento / _MODEL_FOLDER)


def zip_bento(file: Path, name: str, version: int, model_folder: Path) -> None:
    """Unpacked, it is also the container's build context. `bentoml import` takes it as it is."""
    manifest = load_model(model_folder).manifest
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        built = _build_in(Path(scratch), name, version, model_folder, manifest)
        Path(shutil.make_archive(str(Path(scratch, "bento")), "zip", built)).replace(file)


def _build_in(scratch: Path, name: str, version: int, model_folder: Path, manifest: Manifest) -> Path:
    context, tag_version = scratch / "context", _tag_version(version, manifest)
    shutil.copytree(model_folder, context / Path(_MODEL_FOLDER).name)
    ship_runtime(context, "bento_service", "service.py")
    (context / "example.json").write_text(json.dumps({"rows": [manifest.example]}), encoding="utf-8")
    (context / _BUILD_FILE).write_text(json.dumps(_bentofile(name, version, manifest)), encoding="utf-8")
    return _build(context, scratch, tag_version) / _tag_name(name) / tag_version


def _tag_version(version: int, manifest: Manifest) -> str:
    return f"{version}-{_digest(manifest.model_dump_json())}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def _tag_name(name: str) -> str:
    """BentoML wants at most 63 characters, with a letter or digit at each end."""
    if _TAG_NAME.fullmatch(name):
        return name
    return f"{re.sub('[^a-z0-9]+', '-', name)[:50]}-{_digest(name)}".lstrip("-")


def _holds(stored: Path, model_folder: Path) -> bool:
    names = [file.name for file in model_folder.iterdir() if file.is_file()]
    same, _, _ = filecmp.cmpfiles(model_folder, stored, names, shallow=False)
    return len(same) == len(names)


def _bentofile(name: str, version: int, manifest: Manifest) -> dict[str, object]:
    image = f"{'-'.join(re.findall('[a-z0-9]+', name))}:{version}"
    return {
        "service": "service:NoriaModel",
        "name": _tag_name(name),
        "description": _README.format(name=name, version=version, image=image),
        "labels": {"noria.model": name, "noria.version": str(version)},
        # Locking would ask a package index, and the releases are pinned already.
        "python": {
            "packages": pinned_requirements(manifest),
            "lock_packages": False,
            "pack_git_packages": False,
        },
        "docker": {"system_packages": ["libgomp1"]},
        "envs": [{"name": "BENTOML_DO_NOT_TRACK", "value": "True"}],
    }


def _build(context: Path, bentoml_home: Path, version: str) -> Path:
    """In a process of its own, because a build imports the service and changes the working directory."""
    # BentoML does not look for its build file under a hidden folder such as ~/.local, so it is named.
    options = ["--quiet", "--bentofile", _BUILD_FILE, "--version", version]
    build = subprocess.run(
        [*module_command("bentoml"), "build", *options],
        env=os.environ | QUIET_ENVIRONMENT | {"BENTOML_HOME": str(bentoml_home)},
        cwd=context,
        capture_output=True,
        text=True,
        timeout=BUILD_TIMEOUT_S,
    )
    if build.returncode:
        raise NoriaError(f"BentoML could not build the model: {(build.stdout + build.stderr)[-1000:]}")
    return bentoml_home / "bentos"

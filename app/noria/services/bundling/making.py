"""Decides what goes into a bundle, and gathers it."""

import shutil
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from packaging.utils import canonicalize_name

from noria.services import label_studio
from noria.services.bundling import installer, wheels
from noria_components.embeddings.store import published
from noria_components.pretrained import Needs, needs_of
from noria_core.bundles import Bundle, installed_bundle
from noria_core.environments import building
from noria_core.environments.records import OWN, Environment, requirements_in
from noria_core.errors import NoriaError, Refusal
from noria_core.files import sha256_of, staged_folder
from noria_core.records import Record
from noria_core.settings import Service

Tell = Callable[[str], None]


class Summary(Record):
    release: str
    platform: str
    environments: list[str]
    weights: list[str]
    size_mb: int


class _Manifest(Summary):
    """Its one reader is the installer that is written with it, so it needs no format version."""

    packages: list[str]
    files: dict[str, str]


def make_bundle(
    folder: Path, weights: Sequence[str], environments: Sequence[Path], without: Sequence[str], tell: Tell
) -> Summary:
    """An earlier bundle in `folder` is replaced once the new one is whole."""
    folder = folder.resolve()
    _require_possible(folder)
    pins = _shipped_pins(without)
    asked = [_environment_in(file) for file in environments]
    needs = [needs_of(name) for name in dict.fromkeys(weights)]
    try:
        with staged_folder(folder) as draft:
            bundle = Bundle(draft)
            _copy_weights(bundle, needs, tell)
            own = wheels.beside_noria()
            pins |= _added_pins([*asked, *(one.environment for one in needs if one.environment)], own, tell)
            _gather_wheels(bundle, pins, own, tell)
            shutil.copyfile(installer.__file__, draft / "install.py")
            return _write_manifest(bundle, list(pins), list(dict.fromkeys(weights)))
    except OSError as error:
        raise Refusal(f"{folder} cannot be written: {error.strerror or error}.") from error


def _require_possible(folder: Path) -> None:
    if installed_bundle():
        raise Refusal("This Noria came from a bundle. Copy that one, or make a new one where the network is.")
    if sys.prefix == sys.base_prefix:
        raise Refusal("A bundle copies all of Noria's environment, so install Noria in a virtual one first.")
    if not folder.exists():
        return
    parts = {"bundle.json", "install.py", "wheels", "weights"}
    found = {one.name for one in folder.iterdir()} if folder.is_dir() else {folder.name}
    if found and not ("bundle.json" in found and found <= parts):
        raise Refusal(f"{folder} is there already, and holds more than a bundle. Name a new folder.")
    if Path.cwd().is_relative_to(folder):
        raise Refusal("A bundle is replaced as a whole, so it cannot be the current folder.")


def _shipped_pins(without: Sequence[str]) -> dict[str, list[str]]:
    shipped = {str(Service.LABEL_STUDIO): requirements_in(label_studio.PINS)}
    shipped |= {
        one: building.built_in(one).requirements for one in building.built_in_names() if one != OWN.name
    }
    if unknown := [name for name in without if name not in shipped]:
        raise Refusal(f'"{unknown[0]}" cannot be left out. --without takes: {", ".join(shipped)}.')
    return {
        name: list(map(str, wheels.applying(pins))) for name, pins in shipped.items() if name not in without
    }


def _environment_in(file: Path) -> Environment:
    requirements = requirements_in(file)
    standalone = building.clashes_with_noria(requirements)
    return Environment(
        name=file.stem[:80] or "requirements", requirements=requirements, standalone=standalone
    )


def _added_pins(environments: list[Environment], own: list[str], tell: Tell) -> dict[str, list[str]]:
    """Chosen as a node would choose them, less what Noria's own wheels already hold."""
    held = {
        f"{canonicalize_name(name)}=={release}" for name, _, release in (one.partition("==") for one in own)
    }
    added: dict[str, list[str]] = {}
    for number, environment in enumerate(environments, 1):
        if environment.pinned:
            added[environment.name] = list(map(str, wheels.applying(environment.requirements)))
        else:
            tell(f"Choosing the releases of {environment.name}")
            pins = building.pin(environment).requirements
            # Numbered, because files in different folders may have one name.
            added[f"{number}-{environment.name}"] = [one for one in pins if one not in held]
    return added


def _copy_weights(bundle: Bundle, needs: list[Needs], tell: Tell) -> None:
    for repository in (one for need in needs for one in need.repositories):
        target = bundle.weights / repository.name
        if missing := [name for name in repository.sources if not (target / name).exists()]:
            tell(f"Fetching {repository.name}")
            source = published(repository)
            for name in missing:
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source / name, target / name)


def _gather_wheels(bundle: Bundle, pins: dict[str, list[str]], own: list[str], tell: Tell) -> None:
    """Noria's come last: they take longest, and the others are likelier to be missing for a platform."""
    for name, requirements in {**pins, OWN.name: own}.items():
        tell(f"Fetching {len(requirements)} wheels for {name}")
        bundle.wheels(name).mkdir(parents=True)
        if not wheels.fetch(requirements, bundle.wheels(name)):
            is_optional = name != OWN.name and name in (Service.LABEL_STUDIO, *building.built_in_names())
            leave = f", or leave it out with --without {name}" if is_optional else ""
            raise NoriaError(
                f"The wheels for {name} could not be fetched, for the reason that pip gives above. "
                f"Check the network and pip's index{leave}."
            )
    wheels.write_own(bundle.wheels(OWN.name))


def _write_manifest(bundle: Bundle, environments: list[str], weights: list[str]) -> Summary:
    files = sorted(file for file in bundle.root.rglob("*") if file.is_file())
    summary = Summary(
        release=version("noria"),
        platform=installer.this_platform(),
        environments=[OWN.name, *environments],
        weights=weights,
        size_mb=sum(file.stat().st_size for file in files) >> 20,
    )
    manifest = _Manifest(
        **dict(summary),
        packages=wheels.pins_in(bundle.wheels(OWN.name)),
        files={str(file.relative_to(bundle.root)): sha256_of(file) for file in files},
    )
    bundle.manifest.write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
    return summary

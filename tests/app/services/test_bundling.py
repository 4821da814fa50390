"""Bundles of a few small wheels, made by the real pip from a local index and installed by the real uv."""

import json
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from uv import find_uv_bin

from noria.services import label_studio
from noria.services.bundling import making, wheels
from noria.services.doctor import basics
from noria_components.checkup.findings import Check
from noria_components.classifying import sounds
from noria_components.embeddings.encoders import ENGLISH, PHOTOS
from noria_components.embeddings.store import published
from noria_components.neural.weights import published_as
from noria_components.ocr import finding
from noria_components.pretrained import needs_of
from noria_core.environments import building
from noria_core.environments.records import Environment
from noria_core.errors import NoriaError, Refusal
from noria_core.files import sha256_of
from noria_core.settings import load_settings
from tests.indexes import add_wheel, local_index

ROOT = Path(__file__).parents[3]
BUILT_IN = ["mediapipe", "opencv4", "tensorflow"]


@pytest.fixture
def index(tmp_path, monkeypatch):
    """Noria is one of its packages here, beside acorn and uv. Label Studio is beech."""
    folder = local_index(tmp_path, monkeypatch)
    (tmp_path / "pip.conf").write_text(f"[global]\nno-index = true\nfind-links = {folder}\n")
    add_wheel(folder, "beech", 1, "")
    add_wheel(folder, "uv", 1, "")
    with zipfile.ZipFile(folder / "uv-1-py3-none-any.whl", "a") as wheel:
        wheel.writestr("uv-1.data/scripts/uv", f'#!/bin/sh\nexec "{find_uv_bin()}" "$@"\n')
    (pins := tmp_path / "studio.txt").write_text("beech==1\nabsent==1 ; sys_platform == 'win32'\n")
    monkeypatch.setattr(label_studio, "PINS", pins)
    monkeypatch.setattr(wheels, "PACKAGES", ("noria_dags",))
    monkeypatch.setattr(wheels, "beside_noria", lambda: ["acorn==1", "uv==1"])
    return folder


def make(folder, weights=(), environments=(), without=("label-studio", *BUILT_IN)):
    return making.make_bundle(folder, weights, environments, without, print)


def install(bundle, target):
    return subprocess.run(
        [sys.executable, "-I", bundle / "install.py", target], capture_output=True, text=True
    )


def kind_in(target):
    script = "import acorn, noria_dags; print(acorn.KIND)"
    return subprocess.check_output([target / "bin/python", "-c", script], text=True).strip()


def edit_manifest(bundle, **changes):
    file = bundle / "bundle.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def test_an_upgrade_replaces_the_packages_and_one_that_cannot_be_made_changes_nothing(index, tmp_path):
    bundle, target = tmp_path / "a bundle, 1", tmp_path / "opt noria"
    make(bundle)
    assert install(bundle, target).returncode == 0
    assert (kind_in(target), (target / "bundle").readlink()) == ("oak", bundle)
    (target / "notes.txt").write_text("The operator's.")

    def refused(status, cause):
        ended = install(bundle, target)
        assert (ended.returncode, cause in ended.stderr, kind_in(target)) == (status, True, "oak"), (
            ended.stderr
        )

    # The same release with other content, as two builds of one clone have.
    add_wheel(index, "acorn", 1, "KIND = 'elm'")
    made = make(bundle)
    with subprocess.Popen([target / "bin/python", "-c", "input()"], stdin=subprocess.PIPE) as running:
        refused(2, f"as the processes [{running.pid}]")
        running.communicate(b"\n")
    edit_manifest(bundle, platform="Python 3.99 on Linux riscv64")
    refused(2, "This bundle is for Python 3.99")
    edit_manifest(bundle, platform=made.platform)
    wheel = bundle / "wheels/noria/acorn-1-py3-none-any.whl"
    whole, files = wheel.read_bytes(), json.loads((bundle / "bundle.json").read_text())["files"]
    wheel.write_bytes(whole[:-9])
    refused(2, f"{wheel} is missing or damaged")
    edit_manifest(bundle, files={str(wheel): sha256_of(wheel)})
    refused(1, "What was installed before is unchanged")

    wheel.write_bytes(whole)
    edit_manifest(bundle, files=files)
    # As a killed attempt leaves it.
    (target / ".previous").mkdir()
    (target / "bin").rename(target / ".previous/bin")
    assert install(bundle, target).returncode == 0
    assert kind_in(target) == "elm"
    assert (list(target.glob(".*/")), (target / "notes.txt").read_text()) == ([], "The operator's.")
    assert "is no installation of Noria" in install(bundle, index).stderr


def test_what_came_from_a_bundle_takes_its_packages_and_weights_from_there(index, tmp_path, monkeypatch):
    (source := tmp_path / "hub" / ENGLISH.name).mkdir(parents=True)
    for name in ENGLISH.sources:
        (source / name).write_text(name)
    monkeypatch.setenv("NORIA_ENCODERS", str(tmp_path / "hub"))
    add_wheel(index, "cedar", 2, "", "acorn", "beech")
    (asked := tmp_path / "trees.txt").write_text("cedar\n")
    bundle = tmp_path / "my bundle, 100%"
    made = make(bundle, [ENGLISH.name], [asked], BUILT_IN)
    assert made.environments == ["noria", "label-studio", "1-trees"]
    assert wheels.pins_in(bundle / "wheels/1-trees") == ["beech==1", "cedar==2"]

    for file in index.iterdir():
        file.unlink()
    monkeypatch.delenv("NORIA_ENCODERS")
    (prefix := tmp_path / "prefix").mkdir()
    (prefix / "bundle").symlink_to(bundle)
    monkeypatch.setattr("noria_core.bundles.sys", type("sys", (), {"prefix": str(prefix)}))
    assert building.pin(Environment(name="trees", requirements=["cedar"])).requirements == (
        "acorn==1",
        "beech==1",
        "cedar==2",
    )
    for command in label_studio._installation(prefix, "").commands:
        subprocess.run(command, cwd=prefix, check=True)
    assert list(prefix.glob("venv/lib/*/site-packages/beech.py"))
    assert (published(ENGLISH) / "config.json").read_text() == "config.json"
    with pytest.raises(Refusal, match=f"lacks the weights of {PHOTOS.name}"):
        published(PHOTOS)
    with pytest.raises(Refusal, match="came from a bundle"):
        make(tmp_path / "copy")
    bundle.rename(tmp_path / "moved")
    found = basics.versions(Check(subject="installation", name="versions"), load_settings())
    assert (found.outcome, str(bundle) in found.detail) == ("failed", True)


def test_a_wheel_that_cannot_be_had_leaves_the_earlier_bundle(index, tmp_path):
    (bundle := tmp_path / "out/bundle").mkdir(parents=True)
    (bundle / "bundle.json").write_text("earlier")
    with pytest.raises(NoriaError, match="leave it out with --without opencv4"):
        make(bundle, without=["label-studio", "mediapipe", "tensorflow"])
    assert [one.name for one in bundle.parent.rglob("*")] == ["bundle", "bundle.json"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"without": ["noria"]}, "--without takes: label-studio, mediapipe, opencv4, tensorflow"),
        ({"weights": ["sentimental"]}, 'Closest: "sentiment"'),
        ({"weights": ["../../etc"]}, "No weights are known"),
        ({"environments": [Path("absent.txt")]}, "absent.txt cannot be read"),
    ],
)
def test_a_wrong_name_is_refused_before_anything_is_fetched(index, tmp_path, options, cause):
    with pytest.raises(Refusal, match=cause):
        make(tmp_path / "out/bundle", **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("held", [["notes.txt"], ["bundle.json", "notes.txt"], ["weights"]])
def test_a_folder_with_other_things_in_it_is_not_replaced(index, tmp_path, held):
    (folder := tmp_path / "mine").mkdir()
    for name in held:
        (folder / name).touch()
    with pytest.raises(Refusal, match="holds more than a bundle"):
        make(folder)


def test_norias_wheel_holds_every_package_and_its_entry_points(tmp_path):
    wheels.write_own(tmp_path)
    names = zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    about = f"noria-{metadata.version('noria')}.dist-info"
    packages = {Path(one).name for one in build["targets"]["wheel"]["packages"]}
    assert {name.partition("/")[0] for name in names} == {*packages, about}
    assert {f"{about}/entry_points.txt", "noria/services/label_studio_site/requirements.txt"} <= set(names)
    assert [name for name in names if name.endswith((".pyc", "direct_url.json"))] == []


def test_the_packages_beside_noria_are_named_as_they_were_installed(tmp_path, monkeypatch):
    def installed(name, *needs, direct=None):
        (about := tmp_path / f"{name}-1.dist-info").mkdir()
        (about / "METADATA").write_text("\nRequires-Dist: ".join([f"Name: {name}\nVersion: 1", *needs]))
        if direct:
            (about / "direct_url.json").write_text(json.dumps(direct))
        return metadata.PathDistribution(about)

    older = f"python_full_version < '3.{sys.version_info.minor}.1'"
    found = [
        installed("noria"),
        installed("acorn", f"shim>=4; {older}", "relic; python_full_version < '3.8'", "opt; extra == 'x'"),
        installed("kinds", direct={"url": "file:///kinds", "vcs_info": {"vcs": "git", "commit_id": "a1"}}),
    ]
    monkeypatch.setattr(metadata, "distributions", lambda: found)
    assert wheels.beside_noria() == ["acorn==1", "kinds @ git+file:///kinds@a1", "shim>=4"]


def test_kinds_capabilities_and_networks_name_what_they_fetch():
    def named(name):
        return [one.name for one in needs_of(name).repositories]

    assert published_as(sounds.NETWORK).name in named("audio-classification")
    assert named("ocr") == [published_as(finding.BACKBONE).name]
    assert named("adult-content") == named("image-classification") == named("resnet")
    assert named("vit") == ["facebook/dinov2-small"]
    assert (named("document-text"), named("resnet50")) == ([], ["timm/resnet50.a1_in1k"])
    assert needs_of("body-key-points").environment.name == "mediapipe"

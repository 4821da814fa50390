"""The sandbox's view of the machine, and a script's requirements. pip reaches no index."""

import os
import zipfile
from pathlib import Path

import pytest

from noria_core.nodes.records import Outcome
from tests.waiting import eventually

CHECK = "import acorn, noria.job, sys; print(acorn.KIND, sys.prefix)"


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    """The operator's pip configuration, which names a local folder with one wheel that needs numpy."""
    (folder := tmp_path / "wheels").mkdir()
    about = "Metadata-Version: 2.1\nName: acorn\nVersion: 1\nRequires-Dist: numpy"
    with zipfile.ZipFile(folder / "acorn-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("acorn.py", "KIND = 'oak'")
        wheel.writestr("acorn-1.dist-info/METADATA", about)
        wheel.writestr(
            "acorn-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"
        )
        wheel.writestr("acorn-1.dist-info/RECORD", "")
    (tmp_path / "pip.conf").write_text(f"[install]\nno-index = true\nfind-links = {folder}\n")
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    return folder


def test_a_home_inside_a_shown_folder_stays_hidden(make_rig, monkeypatch, tmp_path):
    for name, text in {"library": "shown", "user/.netrc": "hush", "noria/secrets.json": "hush"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    given = {"LD_LIBRARY_PATH": tmp_path, "HOME": tmp_path / "user", "HF_TOKEN": "hush"}
    for name, value in (given | {"https_proxy": "http://me:hush@127.0.0.1:1"}).items():
        monkeypatch.setenv(name, str(value))
    rig, checkout = make_rig(home=tmp_path / "noria"), Path(__file__).parents[3]
    files = f"library user/.netrc noria/secrets.json /proc/*/environ /etc/shadow {checkout}/pyproject.toml"
    script = f"touch ../outputs/made /dev/shm/made || exit; grep CapEff /proc/self/status; cd {tmp_path}"
    assert rig.run(f"{script}; cat {files}; ! touch library", engine="sandbox").outcome is Outcome.SUCCEEDED
    assert "CapEff:\t0000000000000000\nshown" in rig.log()
    assert not any(text in rig.log() for text in ("hush", "token-", "root:", "[project]"))


def test_files_in_shared_memory_count_when_memory_is_watched(make_rig):
    script = "head -c 60000000 /dev/zero > /dev/shm/big; sleep 600"
    assert (
        "its share is 50 MB"
        in make_rig(cgroups=False).run(script, {"memory_mb": 50}, engine="sandbox").reason
    )


def test_without_bubblewrap_a_script_does_not_run(make_rig, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    rig = make_rig()
    assert "sandbox" not in rig.report().offer.engines
    assert rig.run(["/bin/true"], engine="sandbox").reason.endswith("bubblewrap is not installed")


def test_requirements_are_installed_once_over_norias_packages(wheels, rig):
    for key in ("job", "second"):
        rig.give({"requirements.txt": "acorn  # from the wheels\n", "train.py": key}, key)
    assert rig.run(["python", "-c", CHECK], engine="sandbox").outcome is Outcome.SUCCEEDED, rig.log()
    (environment,) = rig.workspace.glob("job-environments/[!.]*")
    assert "already satisfied: numpy" in rig.log()
    assert rig.log().endswith(f"oak {environment}\n")
    script = f"""mkdir -p own/torch/distributed; cd own; touch torch/__init__.py
        echo 'def main(): {CHECK}' > torch/distributed/run.py
        PYTHONPATH=. torchrun; ! touch {environment}/x"""
    assert rig.run(script, engine="sandbox", key="second").outcome is Outcome.SUCCEEDED
    assert rig.log().startswith(f"oak {environment}\n")


def test_an_install_can_be_stopped_and_a_failed_one_names_its_cause(wheels, rig):
    # pip blocks when it opens this pipe.
    os.mkfifo(wheels / "slow.txt")
    rig.give({"requirements.txt": f"-r {wheels}/slow.txt"})
    grant = rig.start(["true"], engine="sandbox")
    rig.until(grant, lambda shard: shard.reason == "installing its requirements")
    rig.stop(grant)
    assert rig.ended(grant).outcome is Outcome.YIELDED
    eventually(lambda: not rig.processes(), 0.1, 120)
    rig.give({"requirements.txt": "-r more.txt", "more.txt": "acorn>1"})
    shard = rig.run(["true"], engine="sandbox")
    assert shard.outcome is Outcome.FAILED
    assert (
        shard.reason == "pip could not install its requirements: No matching distribution found for acorn>1"
    )

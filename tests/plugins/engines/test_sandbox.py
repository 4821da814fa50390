"""The sandbox's view of the machine, and a script's requirements. pip reaches no index."""

import os
import site
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from noria_core.environments.records import Environment
from noria_core.nodes.records import Outcome
from noria_core.sandbox.bubblewrap import sandboxed
from tests.indexes import local_index
from tests.waiting import eventually

CHECK = "import acorn, noria.job, sys; print(acorn.KIND, sys.prefix)"


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    return local_index(tmp_path, monkeypatch)


def test_a_home_inside_a_shown_folder_stays_hidden(make_rig, monkeypatch, tmp_path):
    for name, text in {"library": "shown", "user/.netrc": "hush", "noria/secrets.json": "hush"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    given = {
        "LD_LIBRARY_PATH": tmp_path,
        "HOME": tmp_path / "user",
        "HF_TOKEN": "hush",
        "PIP_INDEX_URL": "hush",
    }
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


def test_a_named_environment_takes_the_place_of_requirements(wheels, rig):
    rig.give({"requirements.txt": "nothing-like-it"})
    alone = Environment(name="woods", requirements=["acorn==1"], standalone=True, pinned=True)
    assert rig.run(["python", "-c", CHECK + "; import numpy"], engine="sandbox", environment=alone).reason
    assert f"oak {rig.node_home.environments}" in rig.log()
    assert "No module named 'numpy'" in rig.log()
    (wheels / "acorn-1-py3-none-any.whl").unlink()
    later = alone.model_copy(update={"requirements": ("acorn==2",)})
    assert (
        'The environment "woods" cannot be built' in rig.run(["true"], key="lane", environment=later).reason
    )


def test_an_install_can_be_stopped_and_a_failed_one_names_its_cause(wheels, rig, monkeypatch):
    monkeypatch.setenv("https_proxy", "http://me:hush@127.0.0.1:1")
    # pip blocks when it opens this pipe.
    os.mkfifo(wheels / "slow.txt")
    rig.give({"requirements.txt": f"-r {wheels}/slow.txt"})
    grant = rig.start(["true"], engine="sandbox")
    rig.until(grant, lambda shard: shard.reason == "installing its requirements")
    keeper = rig.keeper()
    (pip,) = eventually(lambda: [one for one in keeper.children(True) if one.name() == "python"], 0.05)
    assert ("PIP_CONFIG_FILE" in pip.environ(), "https_proxy" in pip.environ()) == (True, False)
    rig.stop(grant)
    assert rig.ended(grant).outcome is Outcome.YIELDED
    eventually(lambda: not rig.processes(), 0.1, 120)
    rig.give({"requirements.txt": "-r more.txt", "more.txt": "acorn>1"})
    shard = rig.run(["true"], engine="sandbox")
    assert shard.outcome is Outcome.FAILED
    assert (
        shard.reason == "pip could not install its requirements: No matching distribution found for acorn>1"
    )


def test_what_a_script_saves_in_its_working_directory_joins_its_outputs(rig):
    rig.give({"same": "input", "changed": "input"})
    script = """mkdir -p models .cache a/__pycache__ a/b; ln -s same link; echo mine > ../outputs/both
        for name in changed both models/best .cache/x a/__pycache__/x a/b/new; do echo $RUN > $name; done"""
    outputs = rig.job().shard(0).outputs
    for run in ("first", "second"):
        assert rig.run(script, engine="sandbox", variables={"RUN": run}).outcome is Outcome.SUCCEEDED
        files = [file for file in outputs.rglob("[!.]*") if not file.is_dir()]
        found = {str(file.relative_to(outputs)): file.read_text().strip() for file in files}
        assert found == {"both": "mine"} | dict.fromkeys(["changed", "work/models/best", "a/b/new"], run)
    rig.run("echo own > ../outputs/changed; echo third > changed", engine="sandbox")
    assert (outputs / "changed").read_text() == "own\n"


def test_a_scripts_variables_are_on_no_command_line(rig, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    script = 'echo "ready $KEY $HF_HUB_OFFLINE."; sleep 600'
    rig.ready(rig.start(script, engine="sandbox", variables={"KEY": "hush\nnow"}))
    (wrapper,) = rig.keeper().children()
    assert rig.log() == "ready hush\nnow .\n"
    assert (wrapper.name(), "hush" in str([wrapper.cmdline(), wrapper.environ()])) == ("bwrap", False)
    assert "NUL" in rig.run(["true"], engine="sandbox", key="other", variables={"KEY": "a\0b"}).reason


def test_what_pip_installed_for_the_user_is_found(rig, tmp_path, monkeypatch):
    base, python = tmp_path / "local", Path(sys.executable).resolve()
    packages = base / "lib" / "python{}.{}".format(*sys.version_info) / "site-packages"
    for folder in (packages, base / "bin", tmp_path / "tmp"):
        folder.mkdir(parents=True)
    (packages / "acorn.py").write_text("print('oak')")
    (base / "bin" / "acorn").write_text(f"#!{python}\nimport acorn")
    (base / "bin" / "acorn").chmod(0o755)
    for name, value in {"ENABLE_USER_SITE": True, "USER_BASE": str(base), "USER_SITE": str(packages)}.items():
        monkeypatch.setattr(site, name, value)
    with ExitStack() as held:
        run = SimpleNamespace(home=rig.node_home, marks={}, held=held)
        places = {"folder": Path("/tmp"), "temporary": tmp_path / "tmp", "readable": [], "writable": []}
        command = sandboxed(run, ["acorn"], {"HOME": "/tmp"}, python=python, **places)
        assert subprocess.check_output(command.words, pass_fds=command.descriptors) == b"oak\n"

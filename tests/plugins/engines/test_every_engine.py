"""What holds whichever engine runs a shard, and for the two that confine it."""

import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from pathlib import Path

import pytest

from noria.services import processes
from noria_core.extensions import extension_names
from noria_core.jobs.folders import dataset_folder
from noria_core.nodes.records import Outcome
from tests.rigs import FAMILY

IMAGE = "localhost/noria-test"
ENGINES = extension_names("engines")
CONFINING = ["sandbox", "container"]
SCRIPT = """
import os, sys
from noria import job
from noria_core.jobs.protocol import Shard
shard = Shard.current()
seen = (shard.inputs / "note").read_text() + (job.dataset("iris") / "rows").read_text()
for folder in (shard.outputs, shard.checkpoint, shard.job.shared):
    (folder / "seen").write_text(seen + os.environ["COLOUR"])
job.report(2, 4)
print("to the log", file=sys.stderr)
sys.exit(3)
"""


def _root_files():
    """A shell, a few tools, and as much of this Python as `noria.job` needs, each with its libraries."""
    code = "import noria.job, sys; print(*(getattr(m, '__file__', '') for m in sys.modules.values()))"
    used = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    library = Path(sysconfig.get_path("stdlib"))
    modules = {file for file in map(Path, used.split()) if file.is_relative_to(library)}
    yield from ((file, file) for file in {*modules, library / "encodings" / "ascii.py"})
    names = ("sleep", "setsid", "env", "cat", "ls", "ln", "mkfifo", "touch", "sh")
    programs = {Path(shutil.which(name)): Path("/bin", name) for name in names}
    python = Path(sys.executable).resolve()
    programs[python] = python.with_name("python")
    yield from programs.items()
    listing = subprocess.run(["ldd", *programs, *modules], capture_output=True, text=True).stdout
    yield from ((Path(path), Path(path)) for path in set(re.findall(r"(/\S+) \(0x", listing)))


@pytest.fixture(scope="module")
def image():
    """Imported into a store of the test's own, so nothing is pulled and nothing is left."""
    if not shutil.which("podman"):
        pytest.skip("podman is not installed.")
    # podman refuses a long path for its state.
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        conf, root = Path(folder, "storage.conf"), Path(folder, "root.tar")
        options = '[storage.options.overlay]\nskip_mount_home = "true"'
        conf.write_text(
            f'[storage]\ndriver = "overlay"\ngraphroot = "{folder}/g"\nrunroot = "{folder}/r"\n{options}'
        )
        patch.setenv("CONTAINERS_STORAGE_CONF", str(conf))
        with tarfile.open(root, "w", dereference=True) as archive:
            for source, name in _root_files():
                archive.add(source, name)
        path = f"ENV PATH={Path(sys.executable).resolve().parent}:/bin"
        subprocess.run(["podman", "import", "--quiet", "--change", path, root, IMAGE], check=True)
        yield IMAGE
        left = subprocess.run(["podman", "ps", "--all", "--quiet"], capture_output=True, check=True).stdout
    assert not left


@pytest.fixture(scope="module")
def runnable(image):
    trial = ["podman", "run", "--rm", "--network=host", "--cgroups=disabled", image, "ls"]
    if (tried := subprocess.run(trial, capture_output=True, text=True)).returncode:
        pytest.skip(f"podman runs no container on this machine: {tried.stderr}")
    return image


@pytest.fixture
def engine(request):
    image = request.getfixturevalue("runnable") if request.param == "container" else None
    return {"engine": request.param, "image": image}


@pytest.mark.parametrize("engine", ENGINES, indirect=True)
def test_a_script_reads_and_writes_its_folders_through_the_protocol(engine, rig):
    rig.give({"note": "a "})
    dataset_folder(rig.workspace, "c1").mkdir(parents=True)
    (dataset_folder(rig.workspace, "c1") / "rows").write_text("b ")
    shard = rig.run(["python", "-c", SCRIPT], datasets={"iris": "c1"}, variables={"COLOUR": "c"}, **engine)
    assert shard.reason == "it exited with status 3", rig.log()
    assert (shard.progress.step, "to the log" in rig.log()) == (2, True)
    for folder in (rig.job().shard(0).outputs, rig.job().checkpoint(0), rig.job().shared):
        assert (folder / "seen").read_text() == "a b c"


@pytest.mark.parametrize("engine", ENGINES, indirect=True)
def test_a_script_that_never_listens_gets_sigterm_and_time_to_act_on_it(engine, rig):
    grant = rig.ready(rig.start(f"trap 'sleep 0.2; echo saved; exit 0' TERM; {FAMILY}", **engine))
    family = rig.sleepers(3)
    rig.stop(grant)
    assert (rig.ended(grant).outcome, "saved" in rig.log()) == (Outcome.YIELDED, True)
    assert processes.wait_for(family, 0) == []


@pytest.mark.parametrize("engine", ENGINES, indirect=True)
def test_memory_is_limited(engine, rig):
    hoard = "import time; held = b'x' * (150 << 20); time.sleep(600)"
    assert re.search("memory.* 100 MB", rig.run(["python", "-c", hoard], {"memory_mb": 100}, **engine).reason)


@pytest.mark.parametrize("engine", CONFINING, indirect=True)
def test_a_confined_script_sees_only_its_own_job_and_leaves_no_links(engine, rig):
    rig.give({"note": "mine"})
    rig.give({"note": "hush"}, key="other")
    rig.node_home.secrets_file.write_text("hush")
    script = f"""cat note ../../../other/inputs/note {rig.node_home.secrets_file} {__file__}
        echo changed > note; echo changed > ../../inputs/note; touch $HOME/cache && echo has a home
        ln -s {rig.node_home.secrets_file} ../progress.json; ln -s /etc ../outputs/link
        mkfifo ../../shared/pipe ../../checkpoints/0/pipe; touch ../outputs/kept; {FAMILY}"""
    grant = rig.ready(rig.start(script, **engine))
    family = rig.sleepers(3)
    rig.keeper().kill()
    assert "SIGKILL" in rig.ended(grant).reason
    assert processes.wait_for(family, 0) == []
    assert (rig.log()[:4], "hush" in rig.log(), "has a home" in rig.log()) == ("mine", False, True)
    assert (rig.job().inputs / "note").read_text() == "mine"
    assert sorted(file.name for file in rig.job().shard(0).outputs.glob("[!.]*")) == ["kept", "note"]
    assert not [path for path in rig.job().root.rglob("*") if path.is_symlink() or path.is_fifo()]


def test_an_image_that_the_node_lacks_is_named(image, rig):
    reason = rig.run(["true"], engine="container", image="localhost/absent").reason
    assert reason.startswith('the image "localhost/absent" is not on this node')

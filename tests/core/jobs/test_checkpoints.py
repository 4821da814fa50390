import shutil
import signal
import subprocess
import sys

import pytest

from noria_core.errors import Refusal
from noria_core.jobs.checkpoints import latest, writing

KILLED = """
import os, pathlib, sys
from noria_core.jobs.checkpoints import writing

with writing(pathlib.Path(sys.argv[1]), None) as draft:
    (draft / "state").write_text("half")
    os.kill(os.getpid(), 9)
"""


def save(folder, text):
    with writing(folder, None) as draft:
        (draft / "deep").mkdir()
        (draft / "deep" / "state").write_text(text)
    return latest(folder)


def resumed(folder):
    return (latest(folder).files / "deep" / "state").read_text()


def test_the_latest_is_resumed_and_only_the_one_before_is_kept_with_it(tmp_path):
    assert latest(tmp_path / "none") is None
    made = [save(tmp_path, str(step)).root for step in range(12)]
    assert resumed(tmp_path) == "11"
    assert sorted(tmp_path.iterdir()) == made[-2:]


def test_a_kill_while_saving_leaves_the_earlier_one_and_the_next_save_clears_up(tmp_path):
    save(tmp_path, "first")
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path]).returncode == -signal.SIGKILL
    assert resumed(tmp_path) == "first"
    save(tmp_path, "second")
    assert sorted(file.read_text() for file in tmp_path.rglob("state")) == ["first", "second"]


def fail(draft):
    (draft / "state").write_text("half")
    raise OSError("no space left")


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (fail, "no space"),
        (lambda draft: None, "empty"),
        (lambda draft: (draft / "a").symlink_to("b"), "link"),
    ],
)
def test_a_save_that_goes_wrong_changes_nothing(tmp_path, write, cause):
    first = save(tmp_path, "first")
    with pytest.raises((OSError, Refusal), match=cause), writing(tmp_path, None) as draft:
        write(draft)
    assert list(tmp_path.iterdir()) == [first.root]


@pytest.mark.parametrize(
    "damage",
    [
        lambda one: shutil.rmtree(one.files / "deep"),
        lambda one: (one.files / "deep" / "state").write_text("sec"),
        lambda one: one.manifest.unlink(),
        lambda one: one.manifest.write_text('{"si'),
    ],
)
def test_one_that_arrived_in_part_is_passed_over_and_does_not_displace_a_whole_one(tmp_path, damage):
    save(tmp_path, "first")
    damage(save(tmp_path, "second"))
    assert resumed(tmp_path) == "first"
    save(tmp_path, "third")
    assert sorted(file.read_text() for file in tmp_path.rglob("state")) == ["first", "third"]


def test_two_machines_that_go_on_from_one_checkpoint_never_use_the_same_name(tmp_path):
    save(tmp_path / "a", "first")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    assert save(tmp_path / "a", "here").root.name != save(tmp_path / "b", "there").root.name

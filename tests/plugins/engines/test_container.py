"""What the container engine asks of podman. A script stands in for it, so no container runs."""

import os

from noria_core.nodes.records import Outcome

PODMAN = """#!/bin/sh
cd "$(dirname "$0")"
case $1 in
image) echo '[{"Id": "f00d", "Config": {"Env": ["PYTHONPATH=/app"]}}]' ;;
run) touch container; printf '%s\\n' "$@"
    for word; do case $word in --env-file=*) cp -p "${word#*=}" variables ;; esac; done; exit 137 ;;
ps) find . -name container ;;
rm) test -e refused && rm container || touch refused ;;
esac
"""


def test_an_image_runs_by_its_id_with_the_jobs_folders_and_is_removed(make_rig, tmp_path, monkeypatch):
    (tmp_path / "podman").write_text(PODMAN)
    (tmp_path / "podman").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    rig = make_rig()
    shard = rig.run(["python", "train.py"], engine="container", image="mine:1", variables={"KEY": "hush"})
    words, job = rig.log().partition("\n\n")[0].splitlines(), rig.job()
    assert (shard.outcome, shard.reason) == (Outcome.FAILED, "it was killed by SIGKILL")
    assert words[-3:] == ["f00d", "python", "train.py"]
    assert {"--pull=never", "--cap-drop=ALL"} <= set(words)
    variables = tmp_path / "variables"
    assert {"KEY=hush", "PYTHONPATH=/app:/opt/noria"} <= set(variables.read_text().splitlines())
    assert ("hush" in rig.log(), variables.stat().st_mode & 0o77) == (False, 0)
    inside = {word.split(":", 1)[1] for word in words if word.startswith("--volume=")}
    folders = {f"{job.inputs}:ro", *map(str, (job.shard(0).root, job.checkpoint(0), job.shared))}
    assert inside == folders | {"/tmp", "/opt/noria/noria:ro", "/opt/noria/noria_core:ro"}
    assert ((tmp_path / "refused").exists(), (tmp_path / "container").exists()) == (True, False)
    shard = rig.run(["true"], engine="container", image="mine:1", variables={"KEY": "two\nlines"})
    assert "'KEY' holds a line break" in shard.reason

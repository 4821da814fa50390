"""A job runs as one plain process, and then under torchrun as two shards that share no disk."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from noria_core.jobs.records import Progress
from tests.shards import launch, meeting, prepare, running

pytestmark = pytest.mark.xdist_group("distributed")
MEMBER = Path(__file__).with_name("member.py")


def seen(shard):
    return json.loads((shard.outputs / "seen.json").read_text())


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    disks, place = [tmp_path_factory.mktemp("node") for _ in range(2)], meeting()
    shard, variables = prepare(disks[0], launch(gathering=meeting()))
    with running(variables, "python", MEMBER, "first"):
        pass
    alone = seen(shard)
    shards, variables = zip(
        *(prepare(disk, launch(number, 2, gathering=place)) for number, disk in enumerate(disks)), strict=True
    )
    with (
        running(variables[0], "torchrun", MEMBER, "second"),
        running(variables[1], "torchrun", MEMBER, "second"),
    ):
        pass
    return SimpleNamespace(alone=alone, shards=shards, pair=[seen(one) for one in shards], port=place.port)


@pytest.mark.parametrize("sharded", [False, True])
@pytest.mark.parametrize(
    ("split", "rows"),
    # A process without items works on two, which must not count.
    [("even", [4, 3]), ("uneven", [2, 5]), ("first empty", [2, 7]), ("last empty", [7, 2])],
)
def test_loss_and_gradient_are_those_of_one_process_on_the_whole_batch(run, split, rows, sharded):
    for member, taken in zip(run.pair, rows, strict=True):
        result = member["gradients"][split][sharded]
        assert result["rows"] == [taken]
        assert result["found"] == pytest.approx(result["alone"], abs=1e-12)


@pytest.mark.parametrize(("optimizer", "starts"), [("adam", [2, 4, 6]), ("sgd", [0, 2])])
def test_a_checkpoint_resumes_at_another_size_whether_sharded_or_not(run, optimizer, starts):
    for member in run.pair:
        assert [result["from"] for result in member[optimizer]] == starts
        for result in member[optimizer]:
            assert result["found"] == pytest.approx(result["alone"], abs=1e-9)


def test_only_the_first_shard_holds_a_checkpoint(run):
    assert [any(shard.checkpoint.glob("*")) for shard in run.shards] == [True, False]


def test_one_notice_stops_all_at_the_same_step_and_none_counts_as_finished(run):
    assert [member["suspended"] for member in run.pair] == [3, 3]
    assert [shard.files.notice.exists() for shard in run.shards] == [False, True]
    assert [shard.files.heard.exists() for shard in run.shards] == [True, True]


def test_all_agree_on_the_measured_speeds_and_measuring_leaves_no_trace(run):
    first, second = (member["measured"] for member in run.pair)
    assert first["speeds"] == second["speeds"]
    # The second sleeps for a hundredth of a second an item, however fast the machine is.
    assert 0 < first["speeds"][1] <= 100
    assert first["untouched"] == second["untouched"] == [True] * 3


def test_efficiency_is_a_metric(run):
    progress = Progress.model_validate_json(run.shards[0].files.progress.read_bytes())
    assert progress.metrics["efficiency"] == run.pair[0]["measured"]["efficiency"] > 0


def test_nothing_listens_beyond_the_nodes_own_address(run):
    for member in (run.alone, *run.pair):
        assert {host for host, _ in member["listening"]} == {"127.0.0.1"}
    assert ["127.0.0.1", run.port] in run.pair[0]["listening"]


def test_mistakes_are_refused(run):
    causes = ["lengths [7, 6]", "lengths [0, 0]", "sample=(inputs, targets)", "sharded=True"]
    assert all(cause in said for cause, said in zip(causes, run.alone["refusals"], strict=True))

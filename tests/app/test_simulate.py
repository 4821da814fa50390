import json
import random
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from noria.cli.simulate import group
from noria_core.errors import Refusal
from noria_plugins.scheduler.deciding.placement import LeastWaste
from noria_plugins.scheduler.decision import Snapshot
from noria_plugins.scheduler.policies import ResponseTime
from noria_plugins.simulator.packing import place_each
from tests.plugins.policies.world import NOW, ask, node, waits

JOBS = "job_id,submission_time,duration,num_gpu\n"
NODES = "sn,cpu_milli,memory_mib,gpu\na,8000,1000,2\nb,1000,1000,2\n"
PODS = "cpu_milli,memory_mib,num_gpu,gpu_milli\n"


@pytest.fixture
def simulate(tmp_path):
    def run(command, *tables, options=""):
        files = [tmp_path / f"{number}.csv" for number in range(len(tables))]
        for file, table in zip(files, tables, strict=True):
            file.write_text(table, encoding="utf-8")
        words = [command, *map(str, files), *options.split(), "--json"]
        return json.loads(CliRunner().invoke(group, words, catch_exceptions=False).stdout)

    return run


@pytest.mark.parametrize(
    ("policy", "figures"),
    [("strict-fifo", (400 / 3, 130, 50)), ("greedy-fifo", (90, 90, 50)), ("response-time", (90, 90, 50))],
)
def test_a_queue_is_replayed(simulate, policy, figures):
    found = simulate(
        "queue", JOBS + "c,20,30,1\na,0,100,4\nb,10,50,8\n", options=f"--nodes 1 --policy {policy}"
    )
    assert (found["mean_completion_s"], found["max_wait_s"], found["utilisation_pct"]) == pytest.approx(
        figures
    )


def test_a_preemption_costs_a_minute(simulate):
    found = simulate("queue", JOBS + "a,0,20000,16\nb,10000,100,1\n", options="--nodes 2")
    assert (found["preemptions"], found["mean_completion_s"], found["max_wait_s"]) == (
        1,
        (20_160 + 100) / 2,
        100,
    )


def test_a_trace_from_a_spreadsheet_gives_the_same_figures(simulate):
    saved = "\ufeffJobs\r\n\r\nSubmission Time;Duration;NUM_GPU\r\n0;1.000,5;8\r\n\r\n10;50;8\r\n"
    clean = JOBS + "a,0,1000.5,8\nb,10,50,8\n"
    assert simulate("queue", saved, options="--nodes 1") == simulate("queue", clean, options="--nodes 1")


@pytest.mark.parametrize("placement", ["least-waste", "first-fit", "best-fit"])
def test_pods_are_packed_within_cores_and_cards(simulate, placement):
    found = simulate("pack", NODES, PODS + '"1,000",1,1,400\n', options=f"--placement {placement}")
    assert (found["pods"], found["placed"], found["allocated_pct"]) == (13, 5, 50)


@pytest.mark.parametrize(
    ("tables", "options", "message"),
    [
        ([JOBS + "a,0,5,9\n"], "--nodes 1", 'line 2: num_gpu holds "9". It must be from 1 to 8'),
        ([JOBS + "a,0,5,1\nb,0,,1\n"], "--nodes 1", "line 3: duration is empty"),
        ([JOBS + "a,0,-5,1\n"], "--nodes 1", 'duration holds "-5"'),
        ([JOBS + "a,0,5,1.5\n"], "--nodes 1", "a whole number"),
        ([JOBS + "a,0,1.500,1\n"], "--nodes 1", "--decimal"),
        (["submission_time,num_gpu\n0,1\n"], "--nodes 1", 'no column "duration"'),
        ([JOBS + "a,0,5,1\n"], "--nodes 1 --policy best", "Choose from"),
        ([NODES, PODS + "1,1,0,0\n"], "", "No pod"),
        ([NODES, PODS + "1,1,1,0\n"], "", "from 1 to 1000"),
        (["cpu_milli,memory_mib,gpu\n1,1,0\n", PODS + "1,1,1,1\n"], "", "No node"),
        ([NODES, PODS + "1,1,1,1\n"], "--placement any", "Choose from"),
    ],
)
def test_a_bad_trace_is_refused(simulate, tables, options, message):
    with pytest.raises(Refusal, match=message):
        simulate("queue" if len(tables) == 1 else "pack", *tables, options=options)


def test_packing_places_each_pod_where_the_policy_would():
    rng = random.Random(0)
    machines = [node(str(number), rng.choice((1, 2, 4)), rng.choice((8, 16))) for number in range(8)]
    pods = [ask(rng.choice((0, 0.2, 0.45, 0.8, 1, 2)), rng.randint(1, 4)) for _ in range(60)]
    running = []
    for pod, places in zip(pods, place_each(machines, pods, LeastWaste()), strict=True):
        claim = waits(len(running), pod)
        assert (
            ResponseTime().decide(Snapshot(machines, [claim], running), NOW).grants.get(claim.id, ())
            == places
        )
        running += [replace(claim, places=places)] if places else []
    assert 10 < len(running) < 60

import pytest

from noria_core.nodes.fit import granted_memory_mb, never_fits, share_milli
from noria_core.nodes.resources import Ask, Card, Machine

T4 = Card(0, "Tesla T4", 16_000, foreign_mb=15_000)
MACHINES = [
    Machine("gpus", 4000, 8000, 100, (T4, T4._replace(number=1))),
    Machine("large", 16_000, 64_000, 500, (Card(0, "A100", 40_000),), level=2),
]


@pytest.mark.parametrize(
    ("asked", "copies", "short"),
    [
        ({"gpus": 2, "gpu_milli": 1000, "gpu_memory_mb": 16_000}, 1, None),
        ({"gpus": 1, "gpu_memory_mb": 8000}, 9, None),
        ({"gpus": 1, "gpu_memory_mb": 8000}, 10, "shards that start together: 10 asked, room for 9"),
        ({"gpus": 3, "gpu_milli": 1000}, 1, "GPUs: 3 asked, 2 on the largest node"),
        ({"gpus": 2, "gpu_model": "a100"}, 1, "a100 GPUs: 2 asked, 1 on the largest node"),
        ({"gpus": 1, "gpu_model": "H100"}, 1, "GPU model: H100 asked, the nodes have A100, Tesla T4"),
        (
            {"gpus": 1, "gpu_memory_mb": 50_000},
            1,
            "GPU memory: 50,000 MB asked, 40,000 MB on the largest card",
        ),
        ({"disk_mb": 501}, 1, "disk: 501 MB asked, 500 MB on the largest node"),
        (
            {"cpu_milli": 16_500, "level": 3},
            1,
            "level: 3 asked, 2 on the highest node; cores: 16.5 asked, 16 on the largest node",
        ),
        (
            {"gpus": 2, "gpu_milli": 1000, "cpu_milli": 8000},
            1,
            "cores: 8 asked, 4 on the largest node that has the rest (GPUs: 2)",
        ),
    ],
)
def test_a_request_is_told_what_is_short(asked, copies, short):
    assert never_fits(MACHINES, Ask(**{"cpu_milli": 100, "memory_mb": 1, **asked}), copies) == short


def test_nothing_fits_on_no_nodes():
    assert never_fits([], Ask(1, 1)) == "nodes: the cluster has none"


@pytest.mark.parametrize(
    ("milli", "memory_mb", "share", "limit_mb"),
    [(1000, 0, 1000, 16_000), (500, 1000, 500, 8000), (0, 4001, 251, 4001), (250, 8000, 500, 8000)],
)
def test_a_share_is_the_larger_of_the_fraction_and_the_memory(milli, memory_mb, share, limit_mb):
    ask = Ask(1, 1, gpus=1, gpu_milli=milli, gpu_memory_mb=memory_mb)
    assert (share_milli(T4, ask), granted_memory_mb(T4, ask, share)) == (share, limit_mb)

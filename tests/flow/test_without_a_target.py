"""A kind that has its own training, on the real services."""

from tests.samples import blobs, saved
from tests.teams import ask


def test_clusters_are_served_and_a_worse_version_is_held_back(team, tmp_path):
    file = saved(blobs(), tmp_path / "blobs.csv")
    first = team.json("run", file, "--kind", "clustering", "--clusters", 3, "--budget", 1)
    rows = [{"x": x, "y": y} for x, y in ((0, 0), (20, 0), (0, 20), (1, 19))]
    labels = [one["label"] for one in ask(first["endpoint"], first["api_key"], *rows).json()["predictions"]]
    assert (len(set(labels)), labels[2]) == (3, labels[3])

    second = team.wait(team.start(None, dataset="blobs", clusters=2, budget=1))
    assert (second.verdict.promoted, second.verdict.rival) == (False, 1)
    shown = team.client.models.version("blobs", 2)
    assert (len(shown["diagnostics"]["clusters"]), shown["leaderboard"][1]["model"]) == (2, "k-means")

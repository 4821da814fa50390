import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score, silhouette_score

from noria_components.clustering import training
from noria_components.clustering.separation import Judge
from noria_components.kinds.clusters import CLUSTERING
from noria_components.points.patches import patches
from noria_components.training.evaluation import rows_of
from noria_core.errors import Refusal
from tests.samples import combinations
from tests.sheets import scores_on
from tests.unsupervised import checked, train

KIND = CLUSTERING.name


def subscribers(count=400, seed=0):
    """Three groups of different sizes. The plan follows the group, and the colour follows nothing."""
    random = np.random.default_rng(seed)
    group = random.choice(3, count, p=[0.55, 0.3, 0.15])
    frame = pd.DataFrame(
        {
            "minutes": np.array([100, 600, 100])[group] + random.normal(0, 40, count),
            "gb": np.array([5, 5, 40])[group] + random.normal(0, 2, count),
            "income": np.array([30_000, 50_000, 70_000])[group] + random.normal(0, 3000, count),
            "plan": np.array(["basic", "talk", "stream"])[group],
            "colour": random.choice(["red", "blue"], count),
        }
    )
    frame.loc[random.random(count) < 0.1, "minutes"] = None
    return frame, group


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(tmp_path_factory.mktemp("groups"), subscribers()[0], KIND, plots=True, sensitive=("income",))


def test_it_finds_how_many_groups_there_are_and_assigns_new_rows_by_size(trained):
    frame, group = subscribers(seed=1)
    answers = trained.answers(frame)
    assert (answers["label"] == (group + 1).astype(str)).mean() > 0.98
    assert answers.to_dict("records")[:40] == [trained.model.predict([row])[0] for row in rows_of(frame[:40])]
    assert trained.result.test.loss < -0.5 < trained.result.baseline.loss
    sheet = CLUSTERING.evaluate(trained.model, trained.table, trained.items, trained.spec)
    assert scores_on(sheet) == trained.result.test


def test_a_profile_says_what_sets_a_cluster_apart_and_nothing_of_a_sensitive_column(trained):
    clusters = trained.diagnostics.clusters
    streamers = {trait.column: trait for trait in clusters[2].traits}
    assert sum(one.rows for one in clusters) == trained.result.train_rows
    assert streamers["gb"].inside == pytest.approx(40, abs=1)
    assert streamers["plan"].spelt.startswith("plan = stream: 100% (1")
    assert {trait.column for one in clusters for trait in one.traits} == {"minutes", "gb", "plan"}
    assert (trained.outputs / "plots/clusters.png").exists()


def test_a_given_count_holds_and_a_stray_row_gets_no_cluster_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_MOST_SAMPLE", 200)
    frame = subscribers()[0]
    frame.loc[::50, "gb"] = 1e9
    trained = train(tmp_path, frame, KIND, clusters=5)
    assert trained.model.manifest.classes == ("1", "2", "3", "4", "5")
    assert sum(one.rows for one in trained.diagnostics.clusters) == pytest.approx(
        trained.result.train_rows, abs=2
    )
    assert min(one.share for one in trained.diagnostics.clusters) >= 5 / 200


def test_dbscan_wins_on_curved_clusters_and_calls_a_far_row_noise(tmp_path):
    (known, _), (new, truth) = (make_moons(500, noise=0.05, random_state=seed) for seed in (0, 1))
    trained = train(tmp_path, pd.DataFrame(known, columns=["x", "y"]), KIND)
    assert trained.result.members[0].algorithm == "dbscan"
    assert adjusted_rand_score(truth, trained.answers(pd.DataFrame(new, columns=["x", "y"]))["label"]) > 0.9
    assert trained.model.predict([{"x": 9, "y": 9}])[0]["label"] == "noise"


def test_rows_that_make_no_clusters_are_refused(tmp_path):
    frame = pd.DataFrame({"a": [0.0] * 58 + [1.0] * 2})
    assert "too few different rows" in checked(frame, KIND, clusters=3)[2].problems[-1].message
    with pytest.raises(Refusal, match="do not fall into two clusters"):
        train(tmp_path, frame, KIND, trials=1)


def test_the_silhouette_is_scikit_learns_and_every_patch_hides_its_rows_among_five():
    points = np.random.default_rng(0).normal(size=(200, 3))
    clusters = (points[:, 0] > 0) + (points[:, 1] > 0) * 2
    assert Judge(points)(clusters)["silhouette"] == pytest.approx(silhouette_score(points, clusters))
    assert sorted(np.concatenate(patches(points))) == list(range(200))
    assert min(map(len, patches(points))) >= 5


def test_each_of_a_few_rows_in_many_copies_can_be_a_cluster(tmp_path):
    frame = combinations()
    answers = train(tmp_path, frame, KIND, clusters=6).answers(frame.drop_duplicates())
    assert sorted(answers["label"]) == list("123456")
    assert answers["distance"].max() == 0

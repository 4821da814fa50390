import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from noria_components.recommendation import neighbours
from noria_components.recommendation.evaluation import MOST_POPULAR, Exam, evaluate
from noria_components.recommendation.interactions import Interactions
from noria_components.runtime.recommendation.ranking import Mix, Ranker
from noria_components.runtime.recommendation.topics import Topics
from noria_components.tables.roles import settle_goal
from noria_components.validation.contract import infer_contract
from noria_core.errors import Refusal
from tests.components.recommendation.conftest import split, train
from tests.purchases import purchases
from tests.unsupervised import checked


def messages(frame, severity="error", **options):
    return " ".join(
        one.message
        for one in checked(frame, "recommendation", **options)[2].problems
        if one.severity == severity
    )


@pytest.mark.parametrize("algorithm", ["item-knn", "ease"])
def test_without_topics_or_times_each_algorithm_beats_the_popular_list(tmp_path, algorithm):
    frame = purchases().drop(columns=["tags", "time"])
    result = train(tmp_path, frame, algorithm).result
    assert result.test.value > 1.5 * result.baseline.value
    assert "--time" in messages(frame, "warning")


def test_the_scores_come_from_a_fit_that_never_saw_the_test_rows(trained, tmp_path):
    frame = purchases()
    is_test = (trained.items["split"] == "test").to_numpy()
    assert frame["time"][is_test].min() > frame["time"][~is_test].max()
    other = train(
        tmp_path,
        frame.assign(商品=frame["商品"].where(~is_test, frame["商品"].to_numpy()[::-1]), tags=frame["tags"]),
    )
    same = {
        name: (one.outputs / "model" / name).read_bytes()
        for one in [trained]
        for name in ("tested.npz", "latest.npz")
    }
    assert [name for name in same if same[name] == (other.outputs / "model" / name).read_bytes()] == [
        "tested.npz"
    ]


def test_an_older_model_meets_later_rows_with_all_that_it_learned(trained, monkeypatch):
    later = purchases(seed=1).assign(
        user_id=lambda rows: rows["user_id"] + 300, time=lambda rows: rows["time"] + pd.Timedelta(days=99)
    )
    table, _, items = split(pd.concat([purchases(), later]).iloc[::-1])
    monkeypatch.setattr(trained.model.predictor, "_tested", b"")
    sheet = evaluate(trained.model, table, items, trained.spec)
    assert sheet.scores.value > 0.2
    assert sheet.value(np.ones(len(sheet.rows), bool)) == pytest.approx(sheet.scores.value)
    assert set(items["split"].iloc[sheet.rows]) == {"test"}


def test_ndcg_counts_the_later_likes_that_the_user_had_not_seen():
    taken = np.array([0, 1, 2, 3, 0, 4, 5, 6])
    liked, rows = taken != 5, np.arange(len(taken))
    data = Interactions(None, rows, rows * 0, taken, liked, rows * 1.0, ["u"], list("abcdefg"), 1)
    fit = {
        "neighbours": None,
        "strengths": None,
        "likes": np.array([9, 8, 7, 6, 4, 5]),
        "heat": None,
        "half_life": 1,
    }
    # Known are 0 to 3. The list is 5, which is not liked, and 4. The model has never met 6.
    scores = (
        Exam.of(data, 1, len(taken))
        .sheet(Ranker(fit, Mix(weights={}, memory=1), Topics([])), MOST_POPULAR)
        .scores
    )
    assert scores.values == pytest.approx({"ndcg_at_10": 1 / (np.log2(3) + 1), "recall_at_10": 0.5})


def test_ease_is_the_ridge_regression_and_items_beyond_its_head_keep_neighbours(monkeypatch):
    monkeypatch.setattr(neighbours, "_HEAD", 5)
    likes = (np.random.default_rng(0).random((200, 6)) < [0.9, 0.8, 0.7, 0.6, 0.5, 0.1]).astype(np.float32)
    fit, found = neighbours.ease(sparse.csr_array(likes), 10), np.zeros((6, 6))
    np.add.at(found, (np.arange(6)[:, None], fit["neighbours"]), fit["strengths"])
    others = likes[:, 1:5]
    ridge = np.linalg.solve(others.T @ others + 10 * np.eye(4), others.T @ likes[:, 0])
    assert found[:5, 0] == pytest.approx([0, *ridge], abs=1e-4)
    assert (found[5] > 0).tolist() == [True] * 5 + [False]


def test_a_low_rating_hides_an_item_and_is_no_like(tmp_path):
    frame = purchases().assign(stars=lambda rows: np.where(rows["商品"] == "tea-00", 1, 5))
    model, user = train(tmp_path, frame).model, int(frame.query("stars == 1")["user_id"].iloc[0])
    top, own = (
        [one["id"] for one in answer["items"]]
        for answer in model.predict([{"count": 100}, {"user_id": user, "count": 100}])
    )
    assert (top[-1], "tea-00" in own) == ("tea-00", False)


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda rows: rows.rename(columns={"user_id": "who"}), {}, "with --user"),
        (lambda rows: rows.assign(sku=1), {}, 'with --item. rows.csv has "商品", "sku"'),
        (lambda rows: rows, {"user": "userid"}, 'Closest: "user_id"'),
        (lambda rows: rows, {"user": "tags", "item": "tags"}, "only one of"),
        (lambda rows: rows, {"rating": "tags"}, "not numbers"),
        (lambda rows: rows.rename(columns={"商品": "count"}), {"item": "count"}, "another meaning"),
        (lambda rows: rows.assign(商品=rows["商品"] * 50), {}, "holds no ids"),
        (lambda rows: rows.drop_duplicates("user_id"), {}, "too little"),
        (lambda rows: rows.assign(user_id=None), {}, "too little"),
    ],
)
def test_a_table_that_cannot_be_learned_from_is_told_why(change, options, cause):
    assert cause in messages(change(purchases()), **options)


def test_latest_rows_that_only_repeat_earlier_ones_are_refused(tmp_path):
    frame = purchases()
    with pytest.raises(Refusal, match="Too few users like a new item"):
        train(tmp_path, pd.concat([frame, frame.assign(time=frame["time"] + pd.Timedelta(days=99))]))


def test_it_takes_no_series_and_its_contract_expects_new_users():
    table, goal, _ = split(purchases())
    assert "to_be_in_set" not in (contract := infer_contract(table, goal))
    assert "max_value" not in contract
    with pytest.raises(Refusal, match="takes no --series"):
        settle_goal(table, goal.model_copy(update={"series": "user_id"}))

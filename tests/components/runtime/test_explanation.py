import itertools
import math

import numpy as np
import pytest

from noria_components.runtime import InputError, Model, load_model
from noria_components.runtime.explanation import Explainer
from noria_components.tables.schema import TEXT_CLASSIFICATION
from noria_components.training.evaluation import rows_of
from tests.serving.models import AGE, ROW, write_model


def total(explanation):
    return explanation["baseline"] + sum(explanation["contributions"].values())


def test_contributions_add_up_to_the_probability_over_trees_and_networks(model, customers):
    rows = rows_of(customers)[:5]
    explained = model.explain(rows)
    for answer, plain in zip(explained, model.predict(rows), strict=True):
        assert answer == plain | {"explanation": answer["explanation"]}
        assert list(answer["explanation"]["contributions"]) == [
            column.name for column in model.manifest.inputs
        ]
        assert total(answer["explanation"]) == pytest.approx(
            plain["probabilities"][plain["label"]], abs=1e-12
        )
    assert model.explain(rows[3:4]) == explained[3:4]


def test_the_columns_that_made_the_target_get_the_credit(model, customers):
    shares = [answer["explanation"]["contributions"] for answer in model.explain(rows_of(customers)[:10])]
    weight = {column: sum(abs(share[column]) for share in shares) for column in shares[0]}
    assert set(sorted(weight, key=weight.get)[-3:]) == {AGE, "tier", "comment"}


def test_the_baseline_is_the_mean_over_rows_that_are_spread_as_in_training(model):
    background = model.manifest.background
    [answer] = model.explain([model.manifest.example])
    scores = [other["probabilities"][answer["label"]] for other in model.predict(background)]
    assert answer["explanation"]["baseline"] == pytest.approx(np.mean(scores))
    ages = [row[AGE] for row in background if row[AGE] is not None]
    assert len(background) - len(ages) in (1, 2)
    assert np.mean(ages) == pytest.approx(49, abs=4)
    assert {row["tier"] for row in background} == {"1", "2", "3"}
    assert {row["comment"] for row in background} == {None}


def test_a_value_is_explained_from_the_example_when_there_is_no_background(tmp_path):
    model = load_model(write_model(tmp_path, classes=(), offset=100))
    row = model.manifest.example | {AGE: ROW[AGE]}
    [answer], [usual] = model.explain([row]), model.predict([model.manifest.example])
    assert answer["explanation"]["baseline"] == usual["value"] != answer["value"]
    assert list(answer["explanation"]["contributions"].values()) == [answer["value"] - usual["value"], 0, 0]


def test_shares_are_the_exact_shapley_values_where_columns_act_in_pairs():
    def score(x):
        return (3 * x[:, 0] + x[:, 0] * x[:, 3] - np.sin(x[:, 1] * x[:, 2] * x[:, 4])).tolist()

    features, *background = np.random.default_rng(0).normal(size=(4, 5))
    column_of, exact = np.array([0, 1, 1, 2, 3]), np.zeros(4)
    for start, order in itertools.product(background, itertools.permutations(range(4))):
        path = [np.where(np.isin(column_of, order[:taken]), features, start) for taken in range(5)]
        exact[list(order)] += np.diff(score(np.array(path))) / (len(background) * math.factorial(4))
    assert Explainer(np.array(background), [1, 2, 1, 1])(features, score)[1] == pytest.approx(exact)


def test_too_many_rows_and_other_kinds_are_refused(model, folder):
    most, example = model.manifest.explained_rows, model.manifest.example
    with pytest.raises(InputError, match=f"up to {most} rows"):
        model.explain([example] * (most + 1))
    files = {name: (folder / name).read_bytes() for name in model.manifest.files}
    texts = Model(model.manifest.model_copy(update={"kind": TEXT_CLASSIFICATION}), files)
    with pytest.raises(InputError, match=r"Only table-classification .* text-classification"):
        texts.explain([example])

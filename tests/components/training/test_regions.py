"""The general model is linear here, so it cannot follow slopes that differ by region."""

import numpy as np
import pandas as pd
import pytest

from noria_components.algorithms.additive import Additive
from noria_components.algorithms.protocol import Data
from noria_components.runtime import load_model
from noria_components.runtime.manifest import NumberStep
from noria_components.tables.checking import check_table, require_trainable
from noria_components.tables.masking import MASK
from noria_components.tables.schema import Goal
from noria_components.training import region_search
from noria_components.training.options import Options
from noria_components.training.preprocessing import Prepared
from noria_components.training.recipes import RECIPE_FILE, Recipe
from noria_components.training.records import Diagnostics
from noria_components.training.regions import MOST_REGIONS, find_regions
from noria_components.training.replay import replay
from noria_core.errors import Refusal

BY_ZONE = Options(region="zone", algorithms=("linear",))


@pytest.fixture
def zones():
    zone = np.repeat(["007", "south", "flat", "tiny", None], [260, 240, 200, 20, 10])
    x, noise = np.random.default_rng(0).normal(size=(2, len(zone)))
    # Where x hardly varies, the general slope does no harm.
    x[zone == "flat"] *= 0.01
    slope = pd.Series(zone).map({"007": 3, "south": -3}).fillna(0)
    return pd.DataFrame({"x": x, "zone": pd.array(zone, dtype="str"), "y": slope * x + 0.3 * noise})


def regions_in(outputs):
    return Diagnostics.model_validate_json((outputs / "diagnostics.json").read_bytes()).regions


def test_only_a_region_that_gains_gets_its_own_model_and_all_else_the_general_one(run, task, zones, tmp_path):
    result = run(*task(zones, options=BY_ZONE))
    found = regions_in(tmp_path).regions
    outcomes = [("007", "own"), ("south", "own"), ("flat", "no-better"), ("tiny", "small"), (None, "small")]
    assert [(one.value, one.outcome) for one in found] == outcomes
    assert sum(one.train_rows for one in found) == result.train_rows
    assert sum(one.test_rows for one in found) == result.test_rows
    assert max(found[0].test, found[0].regional, result.validation_loss) < 0.5 < 2 < found[0].general

    model = load_model(tmp_path / "model")
    cells = ["007", 7, " south ", "flat", "tiny", "unseen", None]
    values = [one["value"] for one in model.predict([{"x": 1, "zone": cell} for cell in cells])]
    assert values == pytest.approx([3, 3, -3, 0, 0, 0, 0], abs=0.9)
    (explained,) = model.explain([{"x": 1, "zone": "south"}])
    parts = explained["explanation"]
    assert parts["baseline"] + sum(parts["contributions"].values()) == pytest.approx(values[2])


def test_classes_by_a_number_are_alike_alone_in_a_batch_and_rebuilt(run, task, zones, tmp_path):
    frame = zones.assign(
        zone=zones["zone"].map({"007": 7.0, "south": 2.5, "flat": 0.0}),
        y=pd.cut(zones["y"], [-99, -1, 1, 99], labels=["low", "mid", "high"]).astype("str"),
    )
    table, items, spec = task(frame, options=BY_ZONE.model_copy(update={"metric": "accuracy"}))
    assert run(table, items, spec, trials=2).test.value > 0.8
    assert {"7", "2.5"} <= {one.value for one in regions_in(tmp_path).regions if one.outcome == "own"}

    model = load_model(tmp_path / "model")
    rows = frame.sample(frac=1, random_state=0).to_dict("records")
    assert model.predict(rows) == [model.predict([row])[0] for row in rows]
    recipe = Recipe.model_validate_json((tmp_path / RECIPE_FILE).read_bytes())
    replay(table, items, spec, recipe, tmp_path / "again")
    assert load_model(tmp_path / "again" / "model").predict(rows) == model.predict(rows)


@pytest.mark.parametrize("trouble", ["no time", "a failure"])
def test_regions_that_get_no_model_fall_back_and_say_so(run, task, zones, tmp_path, monkeypatch, trouble):
    fit = Additive.fit
    if trouble == "no time":
        monkeypatch.setattr(region_search, "_FITTING", -1)
    else:
        monkeypatch.setattr(Additive, "fit", lambda *a: fit(*a) if len(a[2].target) > 300 else 1 / 0)
    result = run(*task(zones, options=BY_ZONE, sensitive=("zone",)))
    assert 'No model could be fitted in time for 3 values of "zone".' in result.warnings
    assert load_model(tmp_path / "model").manifest.routing is None
    assert {one.value for one in regions_in(tmp_path).regions} == {MASK, None}


def regions_of(codes, folds, age=None):
    features = np.array(codes, dtype=float)[:, None]
    data = Data(features, (0,), np.arange(len(codes)), 0, folds, age=age)
    return data, find_regions("zone", [Prepared(NumberStep(column="zone"), features)], data)


def test_only_the_largest_regions_are_considered():
    _, regions = regions_of(np.repeat(np.arange(50), np.arange(1, 51)), (np.arange(9),))
    assert [one.code for one in regions] == list(range(49, 49 - MOST_REGIONS, -1))


def test_along_a_time_a_region_is_judged_on_the_general_rows_and_learns_only_from_older_ones():
    age = np.arange(600) // 60
    # The second region is new, so its rows in the older fold have nothing to learn from.
    codes = np.where((age < 3) & (np.arange(600) % 3 > 0), 1, 0)
    whole, (old, new) = regions_of(codes, (np.flatnonzero(age == 0), np.flatnonzero(age == 2)), age)
    assert (len(old.folds), len(new.folds)) == (2, 1)
    for region in (old, new):
        data = region.data(whole)
        assert data.target[data.held_out].tolist() == whole.held_out[region.places].tolist()
        assert all(data.target[data.rest(fold)].min() > data.target[fold].max() for fold in data.folds)


@pytest.mark.parametrize(
    ("goal", "region", "message"),
    [
        (Goal(target="y"), "zoen", 'and not "zoen". Choose from "x", "zone"'),
        (Goal(target="y"), "y", 'and not "y"'),
        (Goal(target="y", drop=("zone",)), "zone", 'and not "zone". Choose from "x".'),
        (Goal(kind="clustering"), "zone", "clustering takes no --region"),
        (Goal(target="zone", kind="text-classification"), "x", "text-classification takes no --region"),
    ],
)
def test_a_region_must_be_an_input_of_a_table_model(task, zones, goal, region, message):
    with pytest.raises(Refusal, match=message):
        require_trainable(check_table(task(zones)[0], goal, Options(region=region)))

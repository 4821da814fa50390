from dataclasses import replace

import numpy as np
import onnx
import pytest

from noria_components.algorithms.tree_edges import edge_rows
from noria_components.algorithms.tree_reading import read_trees
from noria_components.optimising.tables.methods import ToOnnx
from noria_components.runtime import load_model
from noria_components.runtime.arrays import load_arrays

TREES = ("lightgbm", "xgboost", "extra-trees")


def numbers(answers):
    return [[*one["probabilities"].values()] if "label" in one else one["value"] for one in answers]


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_trees_answer_the_same_on_their_thresholds_and_in_each_region(ensemble, classes):
    task = ensemble(classes, TREES, regional=classes == 3)
    [variant] = ToOnnx().variants(task)
    model = load_model(variant.folder)
    texts = [(task.folder / name).read_bytes() for name in TREES]
    texts[-1] = load_arrays(texts[-1])["trees"].tobytes()
    rows = edge_rows(model.manifest, [one for text in texts for one in read_trees(text.decode()).trees], 1500)
    answers, expected = model.predict(rows), task.model.predict(rows)
    np.testing.assert_allclose(numbers(answers), numbers(expected), rtol=1e-12)
    assert [one.get("label") for one in answers] == [one.get("label") for one in expected]
    assert [model.predict([row])[0] for row in rows[:200]] == answers[:200]
    assert {*model.manifest.files} == {"members.onnx", *["region-1.onnx"] * (classes == 3)}
    assert model.manifest.requirements == {"numpy", "pydantic", "onnxruntime"}
    onnx.checker.check_model(variant.folder / "members.onnx", full_check=True)
    assert "already" in ToOnnx().obstacle(replace(task, model=model))


def test_networks_and_heads_differ_only_by_single_precision(ensemble):
    task = ensemble(3, ("mlp", "linear", "kernel head", "linear head"))
    [variant] = ToOnnx().variants(task)
    model, rows = load_model(variant.folder), [row for row in task.train.rows() if row["age"] is not None]
    answers = model.predict(rows)
    np.testing.assert_allclose(numbers(answers), numbers(task.model.predict(rows)), atol=1e-5)
    assert [model.predict([row])[0] for row in rows] == answers


def test_a_network_reads_gaps_and_new_categories_as_before(ensemble):
    task = ensemble(2, ("mlp",))
    [variant] = ToOnnx().variants(task)
    rows = [*task.train.rows(), {"fee": None, "age": 1e200, "plan": "new"}]
    np.testing.assert_allclose(
        numbers(load_model(variant.folder).predict(rows)), numbers(task.model.predict(rows)), atol=1e-5
    )

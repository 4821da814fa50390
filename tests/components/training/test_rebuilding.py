from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from noria_components.algorithms.protocol import Data
from noria_components.kinds.tables import REGRESSION
from noria_components.training.code_version import changes, running_code
from noria_components.training.courses import fit_again, noted_fit, noted_refit
from noria_components.training.rebuilding import agreement
from noria_components.training.recipes import Course
from noria_core.extensions import load_extension

FEATURES = np.random.default_rng(0).normal(size=(120, 3))
DATA = Data(FEATURES, (0, 0, 0), FEATURES[:, 0] * FEATURES[:, 1], 0, (np.arange(30), np.arange(30, 60)))


def ringing_after(calls):
    asked = count()
    return lambda: next(asked) >= calls


@pytest.mark.parametrize("name", REGRESSION.algorithms)
def test_a_fit_that_the_clock_cut_short_is_made_again_to_the_bit(name):
    algorithm = load_extension("algorithms", name)()
    params = algorithm.starts[-1] | ({"poisson": False} if "poisson" in algorithm.starts[-1] else {})
    fit = noted_fit(algorithm, params, replace(DATA, sample=70), ringing_after(4))
    weights = noted_refit(algorithm, params, DATA, fit, ringing_after(4))
    course = Course.model_validate_json(weights.course.model_dump_json())

    again = fit_again(algorithm, params, DATA, course)
    assert (again.weights, again.scores.tolist()) == (weights, fit.scores.tolist())
    longer = fit_again(algorithm, params, DATA, course.model_copy(update={"rang_at": 7}))
    assert longer.scores.tolist() != fit.scores.tolist()


def test_agreement_counts_equal_answers_and_labels_and_measures_the_rest():
    def answers(*chances):
        return [{"label": "ab"[p > 0.5], "probabilities": {"a": 1 - p, "b": p}} for p in chances]

    found = agreement(answers(0.25, 0.25, 0.25), answers(0.25, 0.5, 0.75))
    assert list(dict(found).values()) == [3, 1, 2, 0.25, 0.5]
    assert list(dict(agreement([{"value": 1.0}], [{"value": 3.0}])).values()) == [1, 0, None, 2, 2]
    assert list(dict(agreement([{"boxes": []}], [{"boxes": []}])).values()) == [1, 1, None, None, None]


def test_the_code_names_its_libraries_and_what_has_changed():
    now = running_code()
    assert now.libraries["numpy"] == np.__version__
    then = now.model_copy(update={"source": "old", "libraries": now.libraries | {"gone": "1.0"}})
    assert changes(then, now) == {"source": ("old", now.source), "gone": ("1.0", None)}

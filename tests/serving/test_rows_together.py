import json
import math
from time import perf_counter

import orjson
import pytest

from noria_components.runtime import Model, load_model
from noria_core.errors import NoriaError
from noria_serving import frames
from noria_serving.dialects.protocol import Served
from noria_serving.lane.answering import Answerer, Question
from noria_serving.lane.loading import load_verified
from tests.kinds import HOURS, LOAD, model_of, new_rows, traffic


def answered(model, calls, code=frames.NATIVE):
    bodies = [f'{{"rows": {frame.to_json(orient="records")}}}'.encode() for frame in calls]
    questions = [Question(number, code, b"", body) for number, body in enumerate(bodies)]
    answerer = Answerer(model, Served("m", 1, model.manifest, 1000, 100_000))
    return frames.Reader().feed(answerer.answer(questions, perf_counter()))


def test_one_callers_history_never_moves_anothers_forecast():
    model, future = load_model(model_of("forecasts")), traffic(HOURS + 2, 2).drop(columns=LOAD)
    history = traffic(HOURS, 2).assign(**{LOAD: 1e6})
    (alone,), (_, beside) = answered(model, [future]), answered(model, [history, future])
    assert json.loads(beside[-1])["predictions"] == json.loads(alone[-1])["predictions"]


def test_a_shadow_is_compared_on_forecasts_and_not_on_history():
    model = load_model(model_of("forecasts"))
    ((*_, details, body),) = answered(model, [new_rows("forecasts")], frames.NATIVE | frames.WITH_GIST)
    assert orjson.loads(details)["gist"] == [one["value"] for one in orjson.loads(body)["predictions"][-4:]]


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        ({"value": 1.0, "lower": 0.0}, "has no upper"),
        ({"value": 1.0, "lower": None, "upper": 2.0}, "not a finite number"),
        (
            {"value": 1.0, "lower": 0.0, "upper": 2.0, "forecast": [{"value": math.nan}]},
            "not a finite number",
        ),
    ],
)
def test_a_version_whose_example_gets_no_whole_answer_does_not_load(monkeypatch, answer, why):
    folder = model_of("forecasts")
    monkeypatch.setattr(Model, "predict", lambda *_: [answer])
    with pytest.raises(NoriaError, match=why):
        load_verified(folder, 0)

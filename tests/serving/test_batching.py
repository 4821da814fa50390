import gzip
from types import SimpleNamespace

import orjson
import pytest

from noria_components.runtime import load_model
from noria_serving import frames
from noria_serving.dialects.protocol import Served
from noria_serving.lane import answering, batching
from noria_serving.lane.answering import Answerer, Question
from noria_serving.lane.marks import Marks
from tests.serving.models import AGE, ROW, write_model


@pytest.fixture
def lane(tmp_path, monkeypatch):
    """A batcher whose thread and clock the test moves. A batch takes `cost` seconds for each call."""
    model, marks = load_model(write_model(tmp_path)), Marks()
    lane = SimpleNamespace(now=1000.0, cost=0.0, turns=[], sent=[], model=model)

    class Timed(Answerer):
        def answer(self, questions, started):
            lane.now += lane.cost * len(questions)
            return super().answer(questions, started)

    def ask(count):
        for number in range(count):
            batcher.add(Question(number, frames.NATIVE, b"", orjson.dumps({"rows": [ROW | {AGE: number}]})))

    def batches():
        lane.sent.clear()
        while lane.turns:
            lane.turns.pop()()
        return [frames.Reader().feed(data) for data in lane.sent]

    marks.enrol()
    for module in (answering, batching):
        monkeypatch.setattr(module, "perf_counter", lambda: lane.now)
    answerer, threads = (
        Timed(model, Served("m", 1, model.manifest, 100, 10_000)),
        SimpleNamespace(submit=lane.turns.append),
    )
    lane.batcher = batcher = batching.Batcher(1, answerer, 1, threads, marks, lane.sent.append)
    lane.ask, lane.batches = ask, batches
    return lane


@pytest.mark.parametrize(("cost", "size", "slow"), [(0.0001, 64, False), (0.0048, 10, False), (0.2, 1, True)])
def test_batches_grow_to_what_the_model_answers_in_50_ms(lane, cost, size, slow):
    lane.cost = cost
    for _ in range(30):
        lane.ask(1)
        assert [len(batch) for batch in lane.batches()] == [1]
    lane.ask(90)
    batches = lane.batches()
    assert (len(batches[0]), lane.batcher.is_slow) == (size, slow)
    answers = [orjson.loads(frame[-1])["predictions"][0] for batch in batches for frame in batch]
    assert answers == lane.model.predict([ROW | {AGE: number} for number in range(90)])


def test_calls_that_have_waited_too_long_are_shed_unanswered(lane):
    lane.cost = 8
    lane.ask(6)
    assert [frame[1] for batch in lane.batches() for frame in batch] == [200] * 4 + [503] * 2


def test_compressed_calls_are_inflated_one_at_a_time(lane):
    lane.cost = 0.0001
    lane.ask(1)
    lane.batches()
    headers, body = orjson.dumps({"content-encoding": "gzip"}), gzip.compress(orjson.dumps({"rows": [ROW]}))
    for number in range(3):
        lane.batcher.add(Question(number, frames.NATIVE, headers, body))
    assert [[frame[1] for frame in batch] for batch in lane.batches()] == [[200]] * 3

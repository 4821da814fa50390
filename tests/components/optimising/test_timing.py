from itertools import count
from statistics import median
from types import SimpleNamespace

import pytest

from noria_components.optimising import timing


@pytest.mark.parametrize(("of_turns", "expected"), [(min, [4, 2]), (median, [14, 12])])
def test_both_are_timed_on_the_same_rows_and_a_disturbed_turn_does_not_count(monkeypatch, of_turns, expected):
    """By a clock of the test's own, on which two calls in three are held up for 10 ms."""
    clock, rows = SimpleNamespace(now=0.0), [{"ms": ms} for ms in (1, 2, 3, 100, 100, 100, 100)]
    monkeypatch.setattr(timing, "time", SimpleNamespace(perf_counter=lambda: clock.now))

    def model(slowness):
        turns = count()

        def predict(call):
            clock.turn = next(turns) if call[0] is rows[0] else clock.turn
            clock.now += (slowness * call[0]["ms"] + (10 if clock.turn % 3 else 0)) / 1000

        return SimpleNamespace(predict=predict)

    lengths = iter([3, 7] * 6)
    monkeypatch.setattr(timing, "_until", lambda seconds: range(next(lengths)))
    assert timing.latencies_ms([model(2), model(1)], rows, 1, of_turns) == pytest.approx(expected)

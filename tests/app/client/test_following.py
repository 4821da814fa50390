from types import SimpleNamespace

from noria.client import trainings


def test_a_run_far_back_in_the_queue_is_asked_about_less_often(monkeypatch):
    def running(step, job=None):
        return {"state": "training", "steps": {"train": step}, "job": job}

    waits = [running("deferred", {"place": place}) for place in (50, 5, 1, None)]
    statuses, pauses = iter([running(None), *waits, {"state": "trained"}]), []
    monkeypatch.setattr(trainings, "time", SimpleNamespace(monotonic=lambda: 0, sleep=pauses.append))
    assert len(list(trainings.follow(SimpleNamespace(get=lambda _: next(statuses)), 1))) == 6
    assert pauses == [1, 20, 10, 2, 2]

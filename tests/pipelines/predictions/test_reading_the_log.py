import random
from datetime import timedelta

import pytest

from noria_core.database.base import now
from noria_core.database.tables import Scene
from noria_core.errors import NotFound
from noria_core.gateway.log.records import Logging, Refused
from noria_core.gateway.log.store import BLOCK_CALLS, logs_folder
from noria_pipelines.market.gateway import logging_of
from noria_pipelines.predictions.reading import find, last_cursor, logged, refused
from noria_pipelines.predictions.records import PredictionSearch
from noria_pipelines.predictions.switch import clear_log, ensure_logging, prune_logs, set_logging
from noria_pipelines.predictions.views import describe_log, list_predictions
from noria_pipelines.scenes.removal import delete_scene
from tests.logged import log_calls, log_refusals, log_truths
from tests.people import new_workspace


@pytest.fixture
def scene(context):
    return context.add(Scene(code="price", name="Price", kind="table-regression", created_by=context.actor))


def numbers(context, scene, wanted, **how):
    return log_calls(context, scene.id, [{"n": n} for n in wanted], wanted, **how)


def read(context, scene, **how):
    return [row.inputs["n"] for row in logged(context, scene.id, **how)]


def test_every_way_to_read_agrees_across_blocks(context, scene):
    assert (read(context, scene), read(context, scene, newest=5), last_cursor(context, scene.id)) == (
        [],
        [],
        0,
    )
    old, new = range(1, 2 * BLOCK_CALLS + 50), range(2 * BLOCK_CALLS + 50, 3 * BLOCK_CALLS + 60)
    ids = numbers(context, scene, old, at=now() - timedelta(days=2)) + numbers(context, scene, new, version=2)
    log_truths(context, scene.id, {ids[n - 1]: n for n in (1, 256, 257, new[-1])})
    between = now()
    log_truths(context, scene.id, {ids[n - 1]: n for n in (2, 600)})
    assert [(row.cursor, row.request_id) for row in logged(context, scene.id)] == list(enumerate(ids, 1))
    assert read(context, scene, after=255) == list(range(256, new.stop))
    assert read(context, scene, after=last_cursor(context, scene.id)) == []
    assert read(context, scene, newest=300) == list(range(new.stop - 300, new.stop))
    assert read(context, scene, newest=2, version=1) == list(old[-2:])
    assert (
        read(context, scene, since=now() - timedelta(days=1)) == read(context, scene, version=2) == list(new)
    )
    assert read(context, scene, with_truth=True, after=1) == [2, 256, 257, 600, new[-1]]
    assert read(context, scene, with_truth=True, newest=3) == [257, 600, new[-1]]
    assert read(context, scene, truth_since=between) == [2, 600]
    for search, total, shown in (
        ({"page": 2, "page_size": 2}, len(ids), [new[-3], new[-4]]),
        ({"page": 2, "page_size": 4, "with_truth": True}, 6, [2, 1]),
        ({"page": 9, "page_size": 4, "with_truth": True}, 6, []),
        ({"q": ids[299]}, 1, [300]),
    ):
        page = list_predictions(context, "price", PredictionSearch(**search))
        assert (page.total, [row.cursor for row in page.items]) == (total, shown)


def test_a_call_is_found_by_its_id_and_only_in_its_workspace(context, scene):
    (one,) = numbers(context, scene, [5], truths=[6])
    found, (row,) = find(context, one)
    assert (found.id, row.answer, row.truth, row.truth_by) == (scene.id, {"value": 5}, 6, context.actor)
    assert [find(context, wrong) for wrong in ("", one[:-1], one[:-1] + "z", "\ud800")] == [None] * 4
    other = new_workspace(context.settings)
    assert find(other, one) is None
    with pytest.raises(NotFound):
        next(logged(other, scene.id))


def test_refusals_are_counted_by_column_and_time(context, scene):
    log_refusals(context, scene.id, "age", 3, at=now() - timedelta(hours=2))
    log_refusals(context, scene.id, "plan", 1)
    hour_ago = now() - timedelta(hours=1)
    assert refused(context, scene.id, now() - timedelta(days=1)) == Refused(
        calls=4, columns={"age": 3, "plan": 1}
    )
    assert refused(context, scene.id, since=hour_ago).columns == {"plan": 1}


def test_old_calls_go_with_their_truth_also_when_the_log_is_off(context, scene):
    (old,) = numbers(context, scene, [1], truths=[1], at=now() - timedelta(days=3))
    numbers(context, scene, [2], at=now() - timedelta(days=1))
    set_logging(context, "price", Logging(sample=0, days=2))
    prune_logs(context.settings)
    status = describe_log(context, "price")
    assert (read(context, scene), status.rows, status.truths) == ([2], 1, 0)
    assert log_truths(context, scene.id, {old: 1}).unknown == [old]
    ensure_logging(context, "price")
    assert logging_of(context.get(Scene, scene.id)) == Logging(sample=1, days=2)


def test_past_its_size_the_oldest_calls_go_with_their_files(context, scene, tmp_path):
    (file := tmp_path / "a.png").write_bytes(random.Random(0).randbytes(400_000))
    for _ in range(3):
        log_calls(context, scene.id, [{"file": file}], ["cat"])
    files = [row.inputs["file"] for row in logged(context, scene.id)]
    set_logging(context, "price", Logging(megabytes=1))
    prune_logs(context.settings)
    assert [row.cursor for row in logged(context, scene.id)] == [2, 3]
    assert (files[0].exists(), files[2].read_bytes()) == (False, file.read_bytes())


def test_clearing_reuses_no_cursor_and_a_deleted_scene_leaves_no_log(context, scene):
    numbers(context, scene, [1, 2], truths=[1])
    clear_log(context, "price")
    numbers(context, scene, [3])
    assert [(row.cursor, row.truth) for row in logged(context, scene.id)] == [(3, None)]
    delete_scene(context, "price")
    assert list(logs_folder(context.settings.paths).iterdir()) == []
    # As a gateway that still held some of its calls would.
    numbers(context, scene, [4])
    prune_logs(context.settings)
    assert list(logs_folder(context.settings.paths).iterdir()) == []

from datetime import timedelta

import pytest

from noria_core.database.base import now
from noria_core.database.tables import Listing, Scene, Training
from tests.people import new_workspace, person
from tests.tallies import count, tally

DASHBOARD = "/api/v1/workspaces/default/dashboard"


def scene(context, code, days_ago, *, trained=True, published=True):
    then = now() - timedelta(days=days_ago)
    made = context.add(
        Scene(code=code, name=code, kind="table-regression", created_by="admin", created_at=then)
    )
    if trained:
        context.add(
            Training(
                dag_run_id=code,
                created_by="admin",
                request={},
                scene_id=made.id,
                state="trained",
                model_version=1,
                created_at=then,
            )
        )
    if published:
        context.add(
            Listing(scene_id=made.id, state="published", type="api", live_version=1, published_at=then)
        )
    return made.id


def count_calls(settings, days_ago, start, totals):
    count(settings, *(tally(*one) for one in totals.items()), days_ago=days_ago, source=start)


def test_the_figures_and_their_change_count_this_workspace_alone(portal, context):
    old, new, foreign = (
        scene(context, "old", 20),
        scene(context, "new", 1),
        scene(new_workspace(portal.settings), "foreign", 1),
    )
    scene(context, "unpublished", 20, published=False)
    scene(context, "bare", 0, trained=False, published=False)
    count_calls(portal.settings, 7, "a", {old: 40})
    count_calls(portal.settings, 6, "a", {old: 5, foreign: 1000, 999: 1})
    count_calls(portal.settings, 0, "a", {new: 10})
    count_calls(portal.settings, 0, "a", {new: 30})
    count_calls(portal.settings, 0, "b", {new: 15})
    board = portal.owner.get(DASHBOARD).json()
    building, serving = board["building"], board["serving"]
    assert (building["scenes"], building["models"]) == ({"value": 4, "before": 2}, {"value": 3, "before": 2})
    assert building["publish_rate"] == {"value": pytest.approx(2 / 3), "before": 0.5}
    assert (serving["published"], serving["calls"]) == (
        {"value": 2, "before": 1},
        {"value": 50, "before": 40},
    )
    assert [(one["code"], one["week"]) for one in serving["services"]] == [
        ("new", [0] * 6 + [45]),
        ("old", [5] + [0] * 6),
    ]
    assert building["trainings"] == {"pending": 0, "training": 0, "trained": 3, "failed": 0}


@pytest.mark.parametrize(
    ("role", "parts"),
    [
        ("consumer", ["serving"]),
        ("annotator", ["labelling"]),
        ("developer", ["building", "serving", "labelling"]),
    ],
)
def test_a_role_sees_only_its_parts(portal, context, role, parts):
    board = portal.calling(person(context, role).token).get(DASHBOARD).json()
    assert [part for part in ("building", "serving", "labelling") if board[part]] == parts

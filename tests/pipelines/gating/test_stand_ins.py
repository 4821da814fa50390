"""The gate's rules for an optimised version, and for one that came without data."""

import pandas as pd
import pytest

from noria_core.database.tables import Training
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.gating.decisions import list_decisions
from noria_pipelines.gating.policy import change_policy
from noria_pipelines.gating.records import DecisionSearch
from noria_pipelines.lineage.forward import affected_by_dataset
from noria_pipelines.lineage.records import DatasetSearch
from noria_pipelines.runs.gate import judge
from tests.challengers import add_price, rows, truths
from tests.furniture import add_dataset
from tests.migrated import add_migrated
from tests.samples import saved
from tests.serving.models import PLAN


def test_a_stand_in_may_lose_what_its_request_allows_on_the_gates_own_rows(context, tmp_path):
    listing, stored = add_price(context, versions=5), rows(200)
    # Version 1 is 1,000 off, and each later one 100 more: 10 points of RMSE.
    frame = pd.DataFrame(stored).assign(y=pd.Series(truths(context, listing, 1, stored)) - 1000)
    add_dataset(context, saved(frame, tmp_path / "a.csv"), target="y", types={PLAN: "category"})
    data = get_version(context, "churn")
    first = add_migrated(context, listing, 1, data=data)
    second = add_migrated(context, listing, 2, source=first, data=data, max_loss=11)
    third = add_migrated(context, listing, 3, source=first, data=data, max_loss=21)
    fourth = add_migrated(context, listing, 4, source=third, data=data, max_loss=50)
    fifth = add_migrated(context, listing, 5, source=fourth, data=data, max_size_mb=1)
    context.update(listing, state="unpublished")

    verdict = judge(context, second, 1)
    assert (verdict.promoted, verdict.rival) == (True, 1)
    assert verdict.reason.startswith(
        "It takes the place of its source, version 1: it loses 10.00 points of rmse"
    )
    evidence = list_decisions(context, "price", DecisionSearch(version=2)).items[0].evidence
    assert (round(evidence["stand_in"]["lost"]), evidence["stand_in"]["limit"]) == (10, 11)
    # The champion stands in for the same source.
    assert judge(context, third, 2).promoted
    # Its source is not the champion, so it would have to be better.
    assert judge(context, fourth, 1).reason.startswith("It does not beat the champion, version 1,")
    # Its report saw no loss, and its request named no limit on it.
    verdict = judge(context, fifth, 4)
    assert not verdict.promoted
    assert verdict.reason == "It loses 7.69 points of rmse, and the limit is 1."

    change_policy(context, "price", {"floors": [f"{PLAN}=1:1050"]})
    assert judge(context, second, 1).reason == f'It falls short of a floor for "{PLAN}".'
    change_policy(context, "price", {"floors": [], "approval": True})
    assert judge(context, second, 1).held
    # The import was only scored on the dataset.
    assert {one.version for one in affected_by_dataset(context, "churn", DatasetSearch()).items} == {
        2,
        3,
        4,
        5,
    }


@pytest.mark.parametrize(
    ("made", "champion", "policy", "promoted", "reason"),
    [
        ({}, None, {}, True, "no champion to beat, so it passes"),
        ({}, 1, {}, False, "the champion, version 1, so that stays"),
        ({}, None, {"floors": ["a:1"]}, False, "without labelled rows to check them on"),
        ({}, None, {"latency_ms": 1e-6}, False, "ms for a row, and the limit is"),
        ({"lost": 0.5, "max_loss": 0.5}, 1, {}, True, "loses 0.50 points of agreement"),
        ({"lost": 0.6, "max_loss": 0.5}, 1, {}, False, "loses 0.60 points of agreement"),
        ({"misses": ["It is too large."]}, 1, {}, False, "It is too large."),
        # A person published its source, which the gate had not passed.
        ({"lost": 0}, None, {}, True, "the place of its source, version 1"),
    ],
)
def test_without_rows_it_passes_only_as_the_first_or_as_a_stand_in(
    context, made, champion, policy, promoted, reason
):
    listing = add_price(context, **policy)
    first = add_migrated(context, listing, 1)
    second = add_migrated(context, listing, 2, source=first if made else None, **made)
    verdict = judge(context, second, champion)
    assert (verdict.promoted, verdict.rival, verdict.loss) == (promoted, champion, None)
    assert reason in verdict.reason
    assert context.get(Training, second.id).verdict["promoted"] is promoted

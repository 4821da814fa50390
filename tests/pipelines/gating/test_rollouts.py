"""Rollouts on a real gateway, up to the canary. Going live needs MLflow, and is among the flow's tests."""

import json
from types import SimpleNamespace

import pytest

from noria.cli import gating as cli
from noria_core.database.base import now
from noria_core.database.tables import DailyUsage, Listing, Rollout, Training
from noria_core.gateway.plans import Traffic
from noria_core.nodes.head import enrol_head
from noria_pipelines.gating.decisions import list_decisions
from noria_pipelines.gating.observing import calls_so_far, observe
from noria_pipelines.gating.policy import change_policy
from noria_pipelines.gating.records import Count, DecisionSearch, Policy
from noria_pipelines.gating.rollouts import rollout_of
from noria_pipelines.gating.stages import next_step
from noria_pipelines.gating.tending import tend_rollouts
from noria_pipelines.market import publishing, traffic
from noria_pipelines.market.gateway import call_gateway
from noria_pipelines.market.offers import folder_of
from noria_pipelines.market.records import Publication
from noria_pipelines.market.serving_records import CanaryShare
from noria_pipelines.market.usage import collect_usage
from noria_pipelines.runs.publish import publish
from noria_pipelines.runs.records import RunRequest
from tests.challengers import add_price, challenge, log_world, rows
from tests.furniture import add_dataset
from tests.gateways import gateway_of
from tests.listings import add_listing
from tests.logged import log_calls
from tests.people import person
from tests.samples import customers, saved
from tests.serving.models import AGE, JOINED, ROW
from tests.waiting import eventually

API, PAGE = "/api/v1/workspaces/default/scenes/price/gate", "/w/default/scenes/price/gate"


def tended(context, training):
    collect_usage(context.settings, {})
    tend_rollouts(context.settings)
    return rollout_of(context, training)


def traffic_of(context, listing):
    return Traffic(**context.get(Listing, listing.id).traffic)


def answering(context, calls):
    body, headers = json.dumps({"rows": [ROW]}).encode(), {"content-type": "application/json"}
    answers = [
        call_gateway(context.settings, "POST", "/v1/models/price/predict", body, headers)
        for _ in range(calls)
    ]
    return {answer.json()["version"] for answer in answers}


def outcomes(context, version):
    newest_first = list_decisions(context, "price", DecisionSearch(version=version)).items
    return [one.outcome for one in reversed(newest_first)]


def rename_an_input(context, listed):
    manifest = folder_of(context, listed) / "manifest.json"
    manifest.write_text(manifest.read_text("utf-8").replace(JOINED, "left"), "utf-8")


def test_a_rollout_moves_on_evidence_turns_back_on_it_and_gives_way_to_people(
    context, portal, monkeypatch, capsys
):
    listing = add_price(context, 6, calls=3, truths=30, canary_percent=100)
    log_world(context, listing, 1, rows(40))
    worse = challenge(context, listing)
    # With the gateway down the stage is not entered, and nothing is lost.
    assert (tended(context, worse).state, traffic_of(context, listing)) == ("shadow", Traffic())
    with gateway_of(context):
        tended(context, worse)
        assert (traffic_of(context, listing).shadow, answering(context, 3)) == (2, {1})
        assert eventually(lambda: tended(context, worse).evidence.calls.calls == 3)
        assert (tended(context, worse).state, tended(context, worse).evidence.truths) == ("shadow", 0)
        gate = SimpleNamespace(get=lambda _: portal.owner.get(API).json())
        monkeypatch.setattr(cli, "connect", lambda: SimpleNamespace(gate=gate))
        cli.show_gate("price")
        printed = {" ".join(line.split()) for line in capsys.readouterr().out.splitlines()}
        assert {"stage_s 3600", "floors none", "state shadow", "calls 3", "failed 0"} <= printed
        log_world(context, listing, 2, rows(30, 1))
        assert (tended(context, worse).state, answering(context, 3)) == ("canary", {2})

        # As after a restart between directing the calls and noting that.
        context.update(context.first(context.select(Rollout)), since=None)
        assert (tended(context, worse).state, traffic_of(context, listing)) == (
            "canary",
            Traffic(canary={2: 100}),
        )
        browser = portal.signed_in(person(context, "developer"))
        assert "Failed calls</dt>" in browser.get(PAGE).text
        log_world(context, listing, 1, rows(300, 2))
        ended = tended(context, worse)
        assert ended.reason.startswith("It is worse than version 1 on 330 logged rows")
        assert (bool(ended.ended_at), answering(context, 3)) == (True, {1})
        assert [one.version for one in context.get(Listing, listing.id).versions] == [1, 3, 4, 5, 6]
        assert publish(context, worse.id)
        assert outcomes(context, 2) == ["shadow", "canary", "rolled-back"]

        # It needs a column that the callers do not send.
        rename_an_input(context, listing.versions[2])
        failing = challenge(context, listing, 3)
        tended(context, failing)
        assert answering(context, 3) == {1}
        assert eventually(lambda: tended(context, failing).ended_at)
        assert rollout_of(context, failing).reason == "It failed on 3 of 3 calls."

        by_hand = challenge(context, listing, 4)
        tended(context, by_hand)
        traffic.set_canary(context, "price", 4, CanaryShare(percent=5))
        assert (tended(context, by_hand).state, traffic_of(context, listing)) == (
            "ended",
            Traffic(canary={4: 5}),
        )
        traffic.end_canary(context, "price", 4)

        overtaken = challenge(context, listing, 5)
        tended(context, overtaken)
        publishing.publish_version(context, "price", Publication(version=4))
        assert tended(context, overtaken).reason == "Version 4 was made live meanwhile."
        assert (traffic_of(context, listing), answering(context, 1)) == (Traffic(), {4})

        change_policy(context, "price", {"stage_s": 0})
        closed = challenge(context, listing, 6)
        tended(context, closed)
        assert tended(context, closed).reason == "Only 0 of 3 calls came in time."
        assert traffic_of(context, listing).canary == {6: 100}
        publishing.close_service(context, "price")
        assert (tended(context, closed).state, traffic_of(context, listing)) == ("ended", Traffic())
    assert "It is worse than version 1" in browser.get(PAGE).text


def test_once_it_is_live_a_refusal_counts_only_if_the_previous_version_took_other_inputs(context):
    listing = add_price(context)
    challenge(context, listing)
    rollout = context.update(context.first(context.select(Rollout)), state="full")
    counts = {"calls": 5, "refused": 30, "failed": 2}
    context.add(DailyUsage(day=now().date(), scene_id=listing.scene_id, version=2, **counts))
    assert calls_so_far(context, rollout)[0] == Count(calls=7, failed=2)
    rename_an_input(context, listing.versions[1])
    assert calls_so_far(context, rollout)[0] == Count(calls=37, failed=32)


def watching(context, listing):
    """Gives a function that makes one pass over a canary, with no gateway."""
    challenge(context, listing)
    policy = Policy(calls=0, truths=30, unproven="roll-back")
    context.update(context.first(context.select(Rollout)), state="canary", since=now())

    def watch(seconds):
        rollout = context.first(context.select(Rollout))
        progress = observe(context, rollout, listing, policy, seconds)
        context.update(rollout, progress=progress.model_dump(mode="json"))
        return progress, next_step(rollout.state, progress.evidence, policy, seconds)

    return watch


def test_only_truths_on_which_both_versions_were_compared_count(context):
    listing = add_price(context)
    watch, lacking = watching(context, listing), ([{AGE: 3}] * 60, [0] * 60, [1.0] * 60)
    log_calls(context, listing.scene_id, *lacking)
    progress, step = watch(0)
    assert (step, progress.looks, progress.evidence.truths, progress.evidence.uncompared) == (None, 0, 0, 60)
    assert watch(3600)[1] == (
        "rolled-back",
        "Only 0 of 30 true answers came in time.\nNo logged row has what both versions need.",
    )

    log_world(context, listing, 2, rows(10))
    log_calls(context, listing.scene_id, *(part[:20] for part in lacking))
    progress, step = watch(0)
    assert (step, progress.looks, progress.evidence.truths, progress.evidence.problem) == (None, 0, 10, None)
    log_world(context, listing, 2, rows(20, 1))
    progress, step = watch(0)
    assert step == ("full", "Nothing spoke against it in 0 calls and 30 true answers.")
    assert (progress.looks, progress.evidence.test.rows, progress.evidence.uncompared) == (1, 30, 80)

    # The rows of an earlier stage stay in the test, and prove nothing about this one.
    context.update(context.first(context.select(Rollout)), since=now())
    log_calls(context, listing.scene_id, *lacking)
    progress, step = watch(3600)
    assert (step.state, progress.evidence.truths, progress.evidence.test.rows) == ("rolled-back", 0, 30)


def test_a_forecaster_is_not_scored_on_the_history_that_it_echoes_and_needs_no_truths(context):
    listing = add_listing(context, "price", versions=(1, 2), kind="forecasting", live_version=1)
    watch = watching(context, listing)
    log_calls(context, listing.scene_id, [row | {"y": 1.0} for row in rows(60)], [1.0] * 60, [1.0] * 60)
    progress, step = watch(0)
    assert (step.state, progress.evidence.truths, progress.evidence.test) == ("full", None, None)


def test_a_version_waits_for_a_person_who_answers_once(context, portal):
    listing = add_price(context, 4, approval=True)
    replaced, refused = (challenge(context, listing, number) for number in (2, 3))
    assert [tended(context, one).state for one in (replaced, refused)] == ["ended", "waiting"]
    assert portal.owner.post(f"{API}/versions/2/approve", json={}).status_code == 409
    assert portal.owner.post(f"{API}/versions/1/approve", json={}).status_code == 404
    browser = portal.signed_in(developer := person(context, "developer"))
    assert "versions/3/approve" in browser.get(PAGE).text
    for _ in range(2):
        assert browser.submit(f"{PAGE}/versions/3/reject", comment="<b>Not now</b>").status_code == 200
    assert (bool(tended(context, refused).ended_at), outcomes(context, 3)) == (True, ["waiting", "rejected"])
    (answer,) = portal.owner.get(f"{API}/decisions?kind=approval").json()["items"]
    assert (answer["created_by"], "&lt;b&gt;Not now" in browser.get(PAGE).text) == (developer.username, True)

    challenge(context, listing, 4)
    states = [portal.owner.post(f"{API}/versions/4/approve", json={}).json()["state"] for _ in range(2)]
    assert (states, outcomes(context, 4)) == (["shadow"] * 2, ["waiting", "approved"])
    assert portal.owner.delete("/api/v1/workspaces/default/scenes/price").status_code == 204
    assert context.all(context.select(Rollout)) == []


def test_a_change_of_the_policy_keeps_the_rest_and_the_form_holds_it_all(context, portal):
    add_price(context, 1, calls=7)
    policy = portal.owner.patch(f"{API}/policy", json={"floors": ["at=9:30:0.5"]}).json()
    assert (policy["calls"], policy["floors"]) == (7, [{"column": "at", "value": "9:30", "limit": 0.5}])
    browser = portal.signed_in(person(context, "developer"))
    page = browser.get(PAGE).text
    assert "at=9:30:0.5\n</textarea>" in page
    assert [name for name in policy if f'name="{name}"' not in page] == []
    browser.submit(PAGE, approval="true", floors="a:1\nb=c:2", calls="9")
    saved = portal.owner.get(API).json()["policy"]
    assert (saved["approval"], len(saved["floors"]), saved["calls"]) == (True, 2, 9)


def test_the_form_s_stages_mean_publishing_too(context, portal, tmp_path):
    enrol_head(context.settings)
    add_dataset(context, saved(customers(60), tmp_path / "a.csv"))
    browser = portal.signed_in(person(context, "developer"))
    browser.submit("/w/default/new-training", dataset="churn", budget="1", rollout="true", start="later")
    request = RunRequest(**context.first(context.select(Training)).request)
    assert (request.publish, request.rollout) == (True, True)


@pytest.mark.parametrize("change", [{"floors": ["region"]}, {"floors": ["a:nan"]}, {"significance": 0.9}])
def test_a_policy_that_makes_no_sense_is_refused(context, portal, change):
    add_price(context, 1)
    assert portal.owner.patch(f"{API}/policy", json=change).status_code == 422

"""The gate's verdict on two real models, a stored dataset and the prediction log."""

import shutil
from datetime import UTC, datetime

import pandas as pd
import pytest

from noria_components.features.cells import microseconds
from noria_components.features.records import Features, Lookup
from noria_components.features.store import write_store
from noria_components.gating.recent import SAMPLE, recent_frame
from noria_components.runtime import Manifest, load_model
from noria_components.runtime.manifest import Head
from noria_components.tables.masking import MASK
from noria_components.tables.schema import REGRESSION, Column
from noria_components.training.records import TrainingResult, TrainingSpec
from noria_core.database.tables import Training
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.features.joining import completed
from noria_pipelines.gating.decisions import list_decisions
from noria_pipelines.gating.policy import change_policy
from noria_pipelines.gating.records import DecisionSearch
from noria_pipelines.market.offers import folder_of, offered_version
from noria_pipelines.predictions.reading import logged
from noria_pipelines.runs import ledger
from noria_pipelines.runs.gate import judge
from tests.challengers import SCORES, add_price, add_version, log_world, rows, truths
from tests.furniture import add_dataset, picture
from tests.logged import log_calls
from tests.people import person
from tests.samples import saved
from tests.serving.models import AGE, PLAN


def trained(context, listing, number, data, learned):
    goal = {"target": "y", "kind": REGRESSION}
    training = add_version(context, listing.scene_id, number, ingested_id=data.id, goal=goal)
    shard = ledger.job_shard(context, training)
    shard.create(TrainingSpec(**goal, inputs=(AGE,), budget_s=1).model_dump(mode="json"))
    shutil.copytree(folder_of(context, offered_version(listing, number)), shard.outputs / "model")
    (shard.outputs / "trained_items.txt").write_text("\n".join(learned))
    counts = dict.fromkeys(("validation_loss", "train_rows", "test_rows", "unlabelled_rows", "seconds"), 1)
    baseline = SCORES.model_copy(update={"values": {"rmse": 1.001}})
    result = TrainingResult(kind=REGRESSION, test=SCORES, baseline=baseline, members=(), trials=(), **counts)
    (shard.outputs / "result.json").write_text(result.model_dump_json())
    return training


def test_a_version_must_win_beyond_chance_on_rows_new_to_both_and_keep_to_the_policy(
    context, portal, tmp_path
):
    listing, stored = add_price(context), rows(300)
    # Halfway between the two, so the noise decides which of them leads.
    frame = pd.DataFrame(stored).assign(y=pd.Series(truths(context, listing, 2, stored)) - 50)
    add_dataset(
        context, saved(frame, tmp_path / "a.csv"), target="y", types={PLAN: "category"}, sensitive=[PLAN]
    )
    data = get_version(context, "churn")
    items = load_content(context, data).items
    tested = items["item"][items["split"] == "test"].tolist()
    learned = items["item"][items["split"] == "train"].tolist()
    first = trained(context, listing, 1, data, learned + tested[:5])
    second = trained(context, listing, 2, data, learned)

    def judged(**policy):
        change_policy(context, "price", policy)
        verdict = judge(context, context.get(Training, second.id), 1)
        (latest, *_) = list_decisions(context, "price", DecisionSearch(version=2)).items
        assert (latest.outcome == "passed", latest.reason) == (verdict.promoted, verdict.reason)
        return verdict, latest.evidence

    assert judge(context, first, None).reason.startswith("It beats the trivial baseline")
    for floor, passes in ((5, False), (60, True)):
        change_policy(context, "price", {"floors": [f"{PLAN}=1:{floor}"]})
        assert judge(context, second, None).promoted is passes
    verdict, evidence = judged(floors=[])
    assert (verdict.promoted, evidence["test"]["rows"]) == (False, len(tested) - 5)
    assert verdict.loss < verdict.rival_loss
    assert "may be chance" in verdict.reason

    # Only the new rows with truth count. Copies of stored rows do not, however their cells are spelt.
    log_world(context, listing, 1, [row | {AGE: str(row[AGE]), PLAN: int(row[PLAN])} for row in stored])
    log_calls(context, listing.scene_id, rows(9, 1), [0] * 9)
    log_calls(context, listing.scene_id, [{AGE: 3}], [0], [1.0])
    log_world(context, listing, 2, rows(60, 2))
    verdict, evidence = judged()
    assert (verdict.promoted, verdict.held) == (True, False)
    assert (evidence["logged_rows"], evidence["test"]["rows"]) == (60, len(tested) + 55)

    verdict, evidence = judged(floors=[f"{PLAN}:5"], latency_ms=1e-6)
    assert (verdict.promoted, "falls short" in verdict.reason, "ms for a row" in verdict.reason) == (
        False,
        True,
        True,
    )
    assert [(one["value"], one["holds"]) for one in evidence["floors"]] == [(MASK, False)] * 2
    verdict, _ = judged(floors=[f"{PLAN}:50"], latency_ms=60_000, approval=True)
    assert (verdict.promoted, verdict.held) == (True, True)
    page = portal.signed_in(person(context, "developer")).get("/w/default/scenes/price/gate").text
    assert (page.count(MASK), page.count("60 from the log")) == (6, 3)


@pytest.mark.parametrize(("daily", "at_the_call"), [(False, 20), (True, 10)])
def test_a_logged_row_gets_the_features_of_its_own_time_or_else_of_its_call(context, daily, at_the_call):
    def utc(day, hour):
        return datetime(2024, 3, day, hour, tzinfo=UTC)

    listing = add_price(context)
    people = Lookup(name="people", key=Column(name=PLAN, type="category"), columns=(AGE,))
    time = Column(name="at", type="datetime")
    features = Features(time=time, timezone="America/New_York", sets=(people,), daily=daily)
    ages = {utc(1, 0): 10, utc(5, 12): 20, utc(5, 16): 30, utc(9, 0): 40}
    store = context.settings.paths.features(context.workspace) / people.file
    write_store(store, [("1", microseconds(since), [age]) for since, age in ages.items()])
    plain = load_model(folder_of(context, offered_version(listing, 1))).manifest
    champion = plain.model_copy(update={"inputs": tuple(one for one in plain.inputs if one.name != AGE)})
    challenger = plain.looking_up(features)

    row = {name: cell for name, cell in rows(1)[0].items() if name != AGE}
    for own in ({}, {"at": None}, {"at": "2024-03-05T12:00:00"}, {"at": "2024-03-05T13:00:00Z"}):
        log_calls(context, listing.scene_id, [row | own], [0], [1.0], at=utc(5, 14))
    frame = recent_frame(logged(context, listing.scene_id), challenger, champion)
    assert completed(context, challenger, frame)[AGE].tolist() == [at_the_call, at_the_call, 30, 20]


def test_a_logged_image_becomes_a_sample_with_its_true_boxes(context, tmp_path):
    listing, file = add_price(context), tmp_path / "a.png"
    file.write_bytes(picture("red"))
    boxes = [{"label": "cat", "xyxy": [50, 10, 100, 100]}]
    log_calls(context, listing.scene_id, [{"file": file}], [{"boxes": []}], [boxes])
    head = Head(predictor="detection", takes="image", fields=("boxes",))
    inputs = (Column(name="file", type="id"),)
    manifest = Manifest(kind="object-detection", inputs=inputs, example={}, head=head, files={})
    (sample,) = recent_frame(logged(context, listing.scene_id), manifest, manifest)[SAMPLE]
    assert (sample.size, sample.marks[0].label, sample.marks[0].points) == (
        (200, 100),
        "cat",
        (0.25, 0.1, 0.5, 1),
    )

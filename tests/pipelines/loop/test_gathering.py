import json

import pytest

from noria_components.tables.schema import ReadOptions
from noria_core.database.tables import AssignedItem, Assignment, Listing, Subscription, Training
from noria_pipelines.datasets import contracts, versions
from noria_pipelines.datasets.labels import answers_of
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.merging import merge_table
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.gating.decisions import list_decisions
from noria_pipelines.gating.records import DecisionSearch
from noria_pipelines.loop import control, gathering
from noria_pipelines.runs import control as runs
from tests.file_models import add_file_model
from tests.furniture import add_dataset, zipped
from tests.listings import add_listing
from tests.logged import log_calls, log_truths
from tests.people import new_workspace
from tests.pictures import photo, squares
from tests.pipelines.loop.conftest import Looping, members
from tests.samples import saved
from tests.serving.models import AGE, CLASSES, JOINED, PLAN, ROW


def at_ages(ages):
    return [ROW | {AGE: age} for age in ages]


def sure(chance):
    return {"label": "NA", "probabilities": dict(zip(CLASSES, (chance, 1 - chance, 0), strict=True))}


def evidence(scene):
    return list_decisions(scene.context, scene.code, DecisionSearch()).items[0].evidence


def gathers_nothing_again(scene):
    before = get_version(scene.context, scene.code).id
    control.stop_cycle(scene.context, scene.code)
    return (scene.gather(labels=0).state, evidence(scene)["data"]) == ("training", before)


def test_rows_with_truth_join_the_dataset_once_and_lead_back_to_their_calls(context, scene):
    rows = [{AGE: "170.5", PLAN: 3, JOINED: "2025/3/1"}, {AGE: None, PLAN: "new", JOINED: None}, ROW]
    ids = log_calls(context, scene.id, rows, ["NA"] * 3, ["007", "1.0"])
    cycle = scene.gather(labels=0, budget=2)
    added = scene.rows()[40:]
    assert list(added["request"]) == list(added["member_id"]) == [f"{one}/0" for one in ids[:2]]
    assert (list(added["y"]), list(added[PLAN])) == (["007", "1.0"], ["03", "new"])
    assert (set(added["origin"]), added[AGE][40], str(added[JOINED][40])[:10]) == (
        {"truth"},
        170.5,
        "2025-03-01",
    )
    request = context.get(Training, cycle.training).request
    assert (request["dataset_version"], request["budget"]) == (get_version(context, "churn").id, 2)
    assert (request["rollout"], request["search_from"], "country" in request["drop"]) == (True, 1, True)

    control.stop_cycle(context, "churn")
    log_truths(context, scene.id, {ids[0]: "NA", ids[2]: "NA"})
    scene.gather()
    assert (list(scene.rows()["y"][40:]), evidence(scene)["with_truth"]) == (["NA", "1.0", "NA"], 2)


def test_people_are_asked_about_the_doubtful_inputs_and_training_follows(context, scene):
    ages = range(100, 200)
    ids = log_calls(context, scene.id, at_ages(ages), [sure(0.5 if age % 5 == 0 else 0.999) for age in ages])
    cycle = scene.gather(labels=10, votes=2)
    added, assignment = scene.rows()[40:], context.get(Assignment, cycle.assignment)
    assert (cycle.state, len(added), assignment.plan["copies"]) == ("labelling", 10, 2)
    assert {item.item for item in context.all(context.select(AssignedItem))} == set(added["item"])
    # One may explore, and test rows are drawn at random.
    assert (added[AGE][added["split"] == "train"] % 5 > 0).sum() <= 1

    context.update(assignment, state="finished")
    log_truths(context, scene.id, dict.fromkeys(ids, "007"))
    assert scene.turn().state == "training"
    assert list(scene.rows()["y"][40:]) == ["007"] * 100
    # Most rows now lack the country, which callers do not send.
    assert contracts.read_validation(context, "churn").passed


def test_numbers_are_picked_far_from_the_labelled_rows(context, tmp_path):
    add_dataset(
        context, saved(members().assign(y=lambda rows: rows[AGE] * 2), tmp_path / "a.csv"), target="y"
    )
    scene = Looping(context, add_listing(context, kind="table-regression"))
    log_calls(context, scene.id, at_ages(range(100, 120)), [1.0] * 20, [3.5])
    cycle = scene.gather(labels=4)
    assert context.get(Assignment, cycle.assignment).plan["tool"] == "row-number"
    assert list(scene.rows()["y"][40:].fillna(0)) == [3.5, 0, 0, 0, 0]
    assert gathers_nothing_again(scene)


def test_rows_that_break_a_critical_rule_are_left_out_or_fail_the_cycle_aloud(context, scene):
    contract = json.loads(contracts.read_contract(context, "churn"))
    rule = {"type": "expect_column_values_to_be_between", "severity": "critical"}
    contract["expectations"].append(rule | {"kwargs": {"column": AGE, "max_value": 120}})
    contracts.replace_contract(context, "churn", json.dumps(contract))
    log_calls(context, scene.id, at_ages([500]), ["NA"], ["007"])
    cycle = scene.gather(labels=0)
    assert (cycle.state, get_version(context, "churn").number) == ("failed", 1)
    assert '"500"' in cycle.reason
    assert "noria contract edit churn" in cycle.reason

    log_calls(context, scene.id, at_ages([110]), ["NA"], ["007"])
    assert (scene.gather().state, evidence(scene)["left_out"]) == ("training", 1)
    assert list(scene.rows()[AGE][40:]) == [110]


def test_logged_images_join_their_dataset_with_their_boxes(context, tmp_path):
    add_dataset(context, zipped(tmp_path / "a.zip", squares(10)), "objects", target=None)
    scene, files = Looping(context, add_file_model(context, "objects")), []
    for seed in range(3):
        (file := tmp_path / f"{seed}.png").write_bytes(photo(100 + seed))
        files.append({"file": file})
    boxes = [{"label": "square", "xyxy": [12, 8, 24, 64]}]
    ids = log_calls(context, scene.id, files, [{"boxes": []}] * 3, [boxes])
    cycle, version = scene.gather(labels=1), get_version(context, "objects")
    content = load_content(context, version)
    items = content.items.dropna(subset="request").set_index("request")
    assert (len(items), context.get(Assignment, cycle.assignment).plan["tool"]) == (2, "image-boxes")
    (box,) = answers_of(content, version.dataset)[items["item"][f"{ids[0]}/0"]]
    assert (box.label, box.points) == ("square", (0.25, 0.25, 0.5, 1))
    assert gathers_nothing_again(scene)


def test_calls_from_another_workspace_join_only_if_everyone_may_teach(context, scene):
    listing = context.first(context.select(Listing))
    theirs = context.add(
        Subscription(listing_id=listing.id, username="x", reader=new_workspace(context.settings).workspace)
    )
    log_calls(context, scene.id, at_ages([101, 102]), ["NA"] * 2, ["007"], subscription=theirs.id)
    log_calls(context, scene.id, at_ages([103]), ["NA"], ["007"], subscription=theirs.id + 1)
    assert (scene.gather().state, list(scene.rows()[AGE][40:])) == ("training", [103])
    control.stop_cycle(context, "churn")
    context.update(listing.scene, logging={"truth_from": "everyone"})
    assert (scene.gather().state, list(scene.rows()[AGE][40:])) == ("labelling", [103, 101, 102])


def test_a_cycle_that_is_cut_off_after_each_step_makes_everything_once(context, scene, monkeypatch):
    def cut_off(owner, name):
        step = getattr(owner, name)

        def last(*args, **kwargs):
            step(*args, **kwargs)
            raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr(owner, name, last)
            with pytest.raises(KeyboardInterrupt):
                scene.turn()

    log_calls(context, scene.id, at_ages(range(100, 120)), ["NA"] * 20)
    scene.set(mode="automatic", on=[], labels=4)
    control.start_cycle(context, "churn")
    cut_off(versions, "add_version")
    cut_off(gathering, "enrol")
    cycle, (assignment,) = scene.turn(), context.all(context.select(Assignment))
    assert (cycle.assignment, len(scene.rows()), get_version(context, "churn").number) == (
        assignment.id,
        44,
        2,
    )
    context.update(assignment, state="finished")
    cut_off(runs, "create_training")
    cycle, (training,) = scene.turn(), context.all(context.select(Training).filter_by(state="pending"))
    assert cycle.training == training.id


def test_logged_rows_follow_the_columns_of_a_feed(context, scene, tmp_path):
    log_calls(context, scene.id, at_ages([101]), ["NA"], ["007"])
    scene.gather(labels=0)
    (ids := tmp_path / "ids").write_text("\n".join(scene.rows()["item"][:40]))
    fed = (
        members().drop(columns="country").assign(more=lambda rows: rows[AGE] * 2, seen="2024-05-01", word="a")
    )
    fed.astype(str).to_parquet(file := tmp_path / "fed.parquet")
    merge_table(context, "churn", file, ReadOptions(), ids)
    rows = scene.rows()
    assert (len(rows), "country" in rows, rows["more"][39]) == (41, False, 119)
    assert list(rows.loc[40, [AGE, "y", "origin"]]) == [101, "007", "truth"]
    assert list(rows.loc[40, ["more", "seen", "word", "request"]].isna()) == [True, True, True, False]

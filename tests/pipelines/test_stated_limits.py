"""The limits in docs/limits.md are the enforced ones. Those that no other test passes are passed here."""

import json
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

from noria.client import shipping
from noria.portal.hardening import MAX_BODY_BYTES
from noria_components.importing import identifying
from noria_components.recommendation import checking as recommendation
from noria_components.tables.checking import MAX_CLASSES, check_table
from noria_components.tables.limits import MAX_BYTES
from noria_components.tables.reading import read_table
from noria_components.tables.schema import Goal
from noria_components.validation.parsing import MAX_RULES, parse_contract
from noria_core.database.tables import Assignment
from noria_core.environments.records import Environment
from noria_core.errors import Refusal, TooLarge
from noria_core.jobs.resources import SlotRequest
from noria_core.nodes.head import enrol_head
from noria_core.settings import Settings
from noria_pipelines.accounts.roster import MAX_PEOPLE, read_roster
from noria_pipelines.accounts.users import ensure_admin
from noria_pipelines.features.records import NewFeatureSet
from noria_pipelines.feeds import control
from noria_pipelines.feeds.records import FeedDefinition
from noria_pipelines.labelling import assignments, catalogue, enrolment
from noria_pipelines.labelling.plans import NewAssignment
from noria_pipelines.labelling.projects import ensure_project
from noria_pipelines.runs.records import MAX_BUDGET_S, RunRequest
from noria_pipelines.sources.catalogue import add_source
from noria_pipelines.sources.records import NewSource
from tests.furniture import add_dataset
from tests.purchases import purchases
from tests.samples import TARGET, customers, saved
from tests.unsupervised import checked

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"
# By module, each constant with the words that follow its value on the page.
STATED = {
    "noria.client.shipping": {"MOST_FILES": "files"},
    "noria_components.tables.limits": {"MAX_ROWS": "rows", "MAX_COLUMNS": "columns", "MAX_CELLS": "cells"},
    "noria_components.tables.checking": {"MAX_CLASSES": "classes"},
    "noria_components.archives": {"MAX_ENTRIES": "files", "MAX_RATIO": "times"},
    "noria_components.runtime.images": {"MAX_PIXELS": "pixels"},
    "noria_components.runtime.sounds": {"MAX_SECONDS": "s"},
    "noria_components.runtime.videos": {"MAX_FRAMES": "frames"},
    "noria_components.validation.parsing": {"MAX_RULES": "rules"},
    "noria_components.forecasting.layout": {"MOST_HORIZON": "steps"},
    "noria_components.recommendation.sections": {"MOST_ITEMS": "items to recommend"},
    "noria_core.environments.records": {"MOST_REQUIREMENTS": "packages"},
    "noria_core.gateway.limits": {"MOST_EMBEDDED_ROWS": "texts", "MOST_SEARCHED_IMAGES": "images"},
    "noria_core.jobs.records": {"MOST_SHARDS": "shards"},
    "noria_pipelines.accounts.roster": {"MAX_PEOPLE": "people"},
    "noria_pipelines.features.records": {"MOST_COLUMNS": "features"},
    "noria_pipelines.feeds.control": {"MOST_FEEDS": "feeds"},
    "noria_pipelines.labelling.catalogue": {"MAX_LABELS": "labels"},
    "noria_pipelines.labelling.plans": {"MAX_ITEMS": "items", "MAX_COPIES": "copies", "MAX_VOTES": "votes"},
    "noria_pipelines.market.keys": {"MOST_KEYS": "keys"},
    "noria_pipelines.sources.records": {"MOST_PUSHED_ROWS": "records"},
}


def test_the_page_gives_the_limits_that_are_enforced():
    page = PAGE.read_text(encoding="utf-8")
    phrases = [
        f" {getattr(import_module(module), name):,} {words}"
        for module, limits in STATED.items()
        for name, words in limits.items()
    ]
    default = {name: field.default for name, field in Settings.model_fields.items()}
    phrases += [
        f"which is {default['max_upload_gb']} GB",
        f"| {default['gateway_max_body_mb']} MiB and {default['gateway_max_rows']:,} rows",
        f"cells and {MAX_BYTES / 1e6:g} MB",
        f"| {shipping.MOST_BYTES / 2**30:g} GiB",
        f"| {identifying.MAX_BYTES / 1e9:g} GB",
        f"portal | {MAX_BODY_BYTES / 2**20:g} MiB",
        f"budget of {MAX_BUDGET_S / 86_400:g} days",
    ]
    assert [phrase for phrase in phrases if phrase not in page] == []


def test_an_assignment_with_too_many_items_or_votes_is_not_made(context, tmp_path, monkeypatch):
    ensure_admin(context.settings)
    add_dataset(context, saved(customers(10).assign(**{TARGET: None}), tmp_path / "a.csv"))
    ensure_project(context, "p")

    def create(most_items, most_votes):
        monkeypatch.setattr(enrolment, "MAX_ITEMS", most_items)
        monkeypatch.setattr(enrolment, "MAX_VOTES", most_votes)
        new = NewAssignment(name="n", project="p", dataset="churn", labels=["a", "b"], copies=3, start=False)
        return assignments.create_assignment(context, new)

    with pytest.raises(TooLarge, match="10 items, and an assignment holds 9"):
        create(9, 30)
    with pytest.raises(TooLarge, match="30 votes, and an assignment asks for 29"):
        create(10, 29)
    assert context.all(context.select(Assignment)) == []
    assert sum(create(10, 30).counts.values()) == 10


def test_a_full_category_takes_no_more_labels(context, monkeypatch):
    monkeypatch.setattr(catalogue, "MAX_LABELS", 2)
    with context.writing() as session:
        (industry,) = catalogue.add(session, context.workspace, None, ["Zoos"])
        (category,) = catalogue.add(session, context.workspace, industry, ["Animals"])
        catalogue.add(session, context.workspace, category, ["cat", "dog"])
        with pytest.raises(TooLarge, match="2 labels at most"):
            catalogue.add(session, context.workspace, category, ["eel"])


def test_a_full_workspace_takes_no_more_feeds_and_may_change_those_that_it_has(context, monkeypatch):
    monkeypatch.setattr(control, "MOST_FEEDS", 1)
    enrol_head(context.settings)
    add_source(context, NewSource(name="orders"))
    for _ in range(2):
        control.set_feed(context, "one", definition := FeedDefinition(source="orders"))
    with pytest.raises(Refusal, match="1 feeds at most"):
        control.set_feed(context, "two", definition)


def test_too_long_a_roster_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("username,role\n" + "someone,annotator\n" * (MAX_PEOPLE + 1))
    with pytest.raises(TooLarge, match="more than 1,000 rows"):
        read_roster(tmp_path / "a.csv", None)


def test_too_long_a_contract_is_refused():
    rule = {"type": "expect_column_to_exist", "kwargs": {"column": "a"}}
    with pytest.raises(TooLarge, match="more than 10,000 rules"):
        parse_contract(json.dumps({"name": "a", "expectations": [rule] * (MAX_RULES + 1)}))


def test_too_large_a_model_is_refused_unread(tmp_path):
    with (tmp_path / "a.onnx").open("wb") as file:
        file.truncate(identifying.MAX_BYTES + 1)
    with pytest.raises(TooLarge, match="8 GB"), identifying.opened(tmp_path / "a.onnx"):
        pass


def test_too_large_a_folder_is_not_packed_for_a_job(tmp_path, monkeypatch):
    monkeypatch.setattr(shipping, "MOST_FILES", 2)
    for name in "ab":
        (tmp_path / name).touch()
    with shipping.packed(tmp_path) as archive:
        assert archive.exists()
    (tmp_path / "c").touch()
    with pytest.raises(TooLarge, match="2 files"), shipping.packed(tmp_path):
        pass
    (tmp_path / "c").unlink()
    with (tmp_path / "a").open("wb") as file:
        file.truncate(shipping.MOST_BYTES + 1)
    with pytest.raises(TooLarge, match="1 GiB"), shipping.packed(tmp_path):
        pass


@pytest.mark.parametrize(
    ("record", "fields", "name", "most"),
    [
        (Environment, {"name": "n"}, "requirements", 1000),
        (NewFeatureSet, {"name": "n", "dataset": "d", "key": "k", "time": "t"}, "columns", 500),
    ],
)
def test_a_list_is_taken_at_its_limit_and_refused_past_it(record, fields, name, most):
    names = [f"a{number}" for number in range(most + 1)]
    assert len(getattr(record.parse(fields | {name: names[1:]}), name)) == most
    with pytest.raises(Refusal, match=name):
        record.parse(fields | {name: names})


def test_too_many_items_to_recommend_are_refused(monkeypatch):
    monkeypatch.setattr(recommendation, "MOST_ITEMS", 5)
    problems = checked(purchases(), "recommendation")[2].problems
    assert [one.severity for one in problems if "the limit is 5" in one.message] == ["error"]


@pytest.mark.parametrize("classes", [MAX_CLASSES, MAX_CLASSES + 1])
def test_one_class_too_many_is_refused(tmp_path, classes):
    frame = pd.DataFrame(
        {"x": [at % 7 / 2 for at in range(3 * classes)], "y": [f"c{at}" for at in range(classes)] * 3}
    )
    goal = Goal(target="y", kind="table-classification")
    problems = check_table(read_table(saved(frame, tmp_path / "a.csv"), goal=goal), goal).problems
    assert any("too many to learn" in one.message for one in problems) == (classes > MAX_CLASSES)


@pytest.mark.parametrize(
    ("record", "fields", "name", "most"),
    [
        (SlotRequest, {}, "shards", 1000),
        (SlotRequest, {}, "gpus", 64),
        (RunRequest, {}, "budget", 7 * 24 * 3600),
        (NewAssignment, {"name": "n", "project": "p", "dataset": "d"}, "copies", 50),
    ],
)
def test_a_request_is_taken_at_its_limit_and_refused_past_it(record, fields, name, most):
    assert getattr(record.parse(fields | {name: most}), name) == most
    with pytest.raises(Refusal, match=name):
        record.parse(fields | {name: most + 1})

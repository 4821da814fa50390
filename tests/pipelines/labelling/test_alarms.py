"""From a model's alarms to labels in its dataset. Answers are written as a collected round leaves them."""

import re

import pytest
from sqlalchemy import update

from noria_components.labels.answers import dump_answer, of_class
from noria_components.optimising.records import MigrationSpec
from noria_core.database.tables import Handout
from noria_core.errors import Conflict, NotFound, Refusal
from noria_core.states import HandoutState
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.labelling import storing, voting
from noria_pipelines.labelling.alarms import AlarmChoice, label_alarms
from noria_pipelines.labelling.lookup import Work
from noria_pipelines.labelling.showing import tasks_for
from noria_pipelines.runs import ledger
from noria_pipelines.runs.records import RunRequest
from noria_pipelines.scenes.editing import create_scene
from noria_pipelines.scenes.lookup import get_scene
from noria_pipelines.scenes.records import NewScene
from tests.furniture import add_assignment, add_dataset
from tests.samples import saved
from tests.unsupervised import checked, machines, traffic, train

KIND = "anomaly-detection"
WORST = [700, 20, 333]


def test_the_worst_alarms_are_labelled_once_and_their_labels_reach_the_next_training(
    context, portal, tmp_path
):
    frame = machines()
    frame.loc[WORST, "heat"] = 9000, 900, 90
    create_scene(context, NewScene(kind=KIND, name="Machines", code="machines"))
    add_dataset(context, saved(frame, tmp_path / "a.csv"), "machines", target=None)
    with pytest.raises(NotFound, match="no version yet"):
        label_alarms(context, "machines", AlarmChoice())
    known = {
        "scene_id": get_scene(context, "machines").id,
        "ingested_id": get_version(context, "machines").id,
    }
    training = ledger.add(context, "run", RunRequest(), model_version=1, goal={"kind": "clustering"}, **known)
    with pytest.raises(Refusal, match="raises no alarms"):
        label_alarms(context, "machines", AlarmChoice())
    shard = ledger.job_shard(context, context.update(training, goal={"kind": KIND}))
    shard.create(
        train(shard.outputs, frame, KIND, trials=1, algorithms=("mixture",)).spec.model_dump(mode="json")
    )

    assert (
        'action="/w/default/models/machines/alarms"'
        in portal.owner.get("/w/default/models/machines/versions/1").text
    )
    made = portal.owner.post("/api/v1/workspaces/default/models/machines/alarms", json={"items": 3}).json()
    work = Work.of(context, made["id"])
    ids = work.content.items["item"]
    assert {one.item for one in work.items()} == set(ids[WORST])
    # From here on, it is a version that no search made.
    context.update(training, made="imported")
    shard.create(MigrationSpec(source="model").model_dump(mode="json"))
    rest = Work.of(context, label_alarms(context, "machines", AlarmChoice()).id).items()
    assert {one.item for one in rest} & set(ids[WORST]) == set()
    with pytest.raises(Conflict, match="has a label or is being labelled"):
        label_alarms(context, "machines", AlarmChoice())

    assert sorted(work.vocabulary.offered.values()) == ["anomaly", "normal"]
    voting.give_out(work)
    vote = {
        "state": HandoutState.ANSWERED,
        "answer": dump_answer(of_class(work.vocabulary.require("anomaly"))),
    }
    with context.writing() as session:
        session.execute(update(Handout).values(person=context.actor, **vote))
    voting.settle(work, work.current_round())
    storing.store_accepted(work)
    latest = get_version(context, "machines")
    assert (latest.dataset.goal["kind"], latest.dataset.goal["target"]) == (KIND, "label")
    problems = checked(load_content(context, latest).table.frame, KIND, "label")[2].problems
    assert problems[-1].message == '"label" labels 3 rows as anomalies ("anomaly") and 0 as normal.'


@pytest.mark.parametrize(("sensitive", "bars"), [([], 24), (["mb"], 0)])
def test_annotators_see_a_value_of_a_series_among_its_neighbours(context, tmp_path, sensitive, bars):
    add_dataset(context, saved(traffic(1), tmp_path / "a.csv"), "cells", target=None, kind=KIND)
    work = Work.of(context, add_assignment(context, "cells", labels=["anomaly", "normal"]).id)
    work.row.dataset.sensitive = sensitive
    voting.give_out(work)
    tasks = tasks_for(work, work.handouts(), {one.id: one.item for one in work.items()})
    assert max(len(re.findall("[▁-█]", task["data"]["row"]["mb"])) for task in tasks) == bars

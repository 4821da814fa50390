"""`noria verify` and `noria gc` against the real MLflow, Label Studio and gateway."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from sqlalchemy import update

from noria.services.upkeep import verify
from noria_core.database.base import now
from noria_core.database.tables import Desk, Handout, ListedVersion, Training
from noria_core.settings import Service
from noria_core.stores import database_of
from noria_pipelines.labelling import rounds, studio, watching
from noria_pipelines.market.offers import folder_of, is_whole
from noria_pipelines.registry import client as registry
from noria_pipelines.runs.outputs import outputs_of
from noria_pipelines.upkeep.garbage.registry import unclaimed_runs
from tests.flow.desks import Worker, voter
from tests.samples import TARGET, customers


def findings(team, mend=False):
    found = verify(team.context.settings, mend=mend, workspace=team.code)
    assert found.sound == all(one.mended for one in found.findings)
    # The snapshot is shared with the tests that run meanwhile.
    return [(one.store, one.problem.partition(":")[0], one.mended) for one in found.findings if one.workspace]


def test_a_models_copies_mend_each_other(busy_team):
    context = busy_team.context
    training, listed = (
        context.get(Training, busy_team.training.id),
        context.first(context.select(ListedVersion)),
    )
    with registry.connect(context) as client:
        client.rename_registered_model("churn", "halfway")
    assert [one[::2] for one in findings(busy_team, mend=True)] == [("mlflow", True)]

    with registry.connect(context) as client:
        client.delete_registered_model_alias("churn", registry.CHAMPION)
        artifacts = get_artifact_repository(client.get_run(training.mlflow_run_id).info.artifact_uri)
        artifacts.delete_artifacts("model")
    (folder_of(context, listed) / "manifest.json").write_text("{")
    problems = [
        ("mlflow", "Its files in MLflow are missing or damaged."),
        ("mlflow", "Its champion in MLflow is none, and the gate chose version 1."),
        ("gateway", "Its Bento is missing or damaged."),
    ]
    answer = busy_team.cli("verify", "--workspace", busy_team.code, "--json")
    found = json.loads(answer.stdout)
    assert (answer.returncode, found["sound"], found["checked"]["listed_versions"]) == (1, False, 1)
    assert [(one["store"], one["problem"]) for one in found["findings"] if one["workspace"]] == problems
    assert "`noria verify --mend` mends" in answer.stderr
    assert findings(busy_team, mend=True) == [(*one, True) for one in problems]
    assert is_whole(folder_of(context, listed))

    shutil.rmtree(model := outputs_of(context, training).model)
    assert [one[::2] for one in findings(busy_team, mend=True)] == [("mlflow", True)]
    assert is_whole(model)
    assert findings(busy_team) == []


def test_a_run_whose_training_is_gone_is_freed_with_its_version(busy_team):
    context = busy_team.context
    with registry.connect(context) as client:
        run = registry.run_with_tag(client, "stray", (registry.TRAINING_TAG, "0"), {}, now())
        client.log_text(run, "0123456789", "model/weights.txt")
        registry.version_of_run(client, "stray", run, "", {})
    assert [(one.kind, one.bytes) for one in unclaimed_runs(context)] == [("mlflow", 10)]
    for waste in unclaimed_runs(context):
        waste.free()
    assert list(unclaimed_runs(context)) == []
    with registry.connect(context) as client:
        assert (client.search_model_versions("name = 'stray'"), client.list_artifacts(run)) == ([], [])
        assert registry.champion_number(client, "churn") == 1


@pytest.fixture
def assignment(team):
    """Three items for one person. The test takes the DAG's steps itself."""
    frame, worker = customers(40), Worker(team)
    frame.loc[:2, TARGET] = None
    team.client.datasets.create("rows", frame, target=TARGET)
    team.client.projects.create("Care")
    made = team.client.assignments.create(
        "Ages", "care", "rows", annotators=[worker.name], copies=1, start=False
    )
    rounds.advance(team.context, made["id"])
    return made["id"], worker, voter(made)("NA")


def test_a_desk_gets_its_items_back_and_no_vote_goes_unnoticed(team, assignment):
    def tasks():
        project = context.first(context.select(Desk)).studio_id
        return project, list(studio.tasks_of(client, project, annotations=True))

    def mended():
        return [one[1:] for one in findings(team, mend=True)]

    def change(handout, **values):
        with context.writing() as session:
            session.execute(update(Handout).filter_by(id=handout.id).values(**values))

    context, (number, worker, vote) = team.context, assignment
    with studio.connect(context.settings) as client:
        project, (voted, deleted, doubled) = tasks()
        worker.submit({"id": voted.id}, vote).raise_for_status()
        watching.look(context, number)
        assert findings(team) == []

        with (
            closing(sqlite3.connect(database_of(context.settings, Service.LABEL_STUDIO).file, 60)) as store,
            store,
        ):
            store.execute("UPDATE task SET is_labeled = 0, total_annotations = 0 WHERE id = ?", [voted.id])
        assert mended() == [("Votes that Label Studio has not counted, so that the round cannot end", True)]
        assert studio.counts_of(client, [project]) == {project: (3, 1)}
        assert [one["result"] for one in tasks()[1][0].annotations] == [vote]

        client.tasks.delete(deleted.id)
        client.projects.import_tasks(project, request=[{"data": one.data} for one in (voted, doubled)])
        assert mended() == [
            ("Items that its project lacks", True),
            ("Items that its project has twice", True),
        ]
        assert sorted(len(task.annotations) for task in tasks()[1]) == [0, 0, 1]

        unanswered = context.first(context.select(Handout).filter_by(answered_at=None))
        change(unanswered, answered_at=now() + timedelta(seconds=1))
        assert mended() == [("Votes that Noria has collected and Label Studio has lost", False)]
        change(unanswered, answered_at=None)

        client.projects.delete(project)
        assert mended() == [("Its project is gone.", True)]
        _, left = tasks()
    assert len(left) == 2
    for task in left:
        worker.submit({"id": task.id}, vote).raise_for_status()
    watching.look(context, number)
    assert rounds.advance(context, number) is None
    assert findings(team) == []

    before = context.get(Handout, unanswered.id)
    change(before, state="lapsed", answer=None, answered_at=None)
    assert mended() == [("Votes that its round was settled without", True)]
    after = context.get(Handout, before.id)
    assert (after.state, after.answer, after.counts) == ("answered", before.answer, False)

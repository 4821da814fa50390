"""A round in the real Label Studio, with scripted votes."""

from collections import Counter

from noria_core.database.tables import DatasetVersion, Vote
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.labelling import screen, studio
from tests.people import person
from tests.samples import TARGET, customers, saved

SKIP = None


def vote(team, annotator, task, *answers):
    with studio.connect(team.context.settings, annotator.token) as client:
        for answer in answers:
            result = screen.result_for(answer) if answer else []
            client.annotations.create(
                task.id, result=result, was_cancelled=answer is SKIP, ground_truth=False
            )


def test_votes_survive_a_stopped_run_and_settle_into_a_new_version(team, tmp_path):
    frame = customers(120)
    frame.loc[:3, TARGET] = ""
    file, request = (
        saved(frame, tmp_path / "a.csv"),
        {"target": TARGET, "label": True, "votes": 2, "budget": 1},
    )
    one, two = (person(team.context, "annotator") for _ in range(2))
    stopped = team.start(file, **request)
    project = team.wait(stopped, lambda status: status.steps["label"] == "deferred").round.project_id
    with studio.connect(team.context.settings) as client:
        tasks = sorted(studio.tasks_of(client, project), key=lambda task: task.data["row"]["customer_id"])
    vote(team, one, tasks[0], "$5")
    vote(team, two, tasks[0], "$5")
    assert team.cli("trainings", "stop", stopped).returncode == 0

    run = team.start(file, **request)
    assert team.wait(run, lambda status: status.steps["label"] == "deferred").round.project_id == project
    vote(team, one, tasks[1], "007", "007", "NA")
    vote(team, two, tasks[1], SKIP)
    vote(team, one, tasks[2], "007")
    vote(team, two, tasks[2], "NA")
    vote(team, one, tasks[3], "no such class")
    assert team.wait(run, lambda status: status.round.items_done >= 2).round.items_done == 2
    assert team.cli("trainings", "close-labelling", run).returncode == 0

    status = team.wait(run)
    assert (status.state, status.round.items_settled, status.result.unlabelled_rows) == ("trained", 2, 2)
    context = team.context
    assert Counter(vote.annotator for vote in context.all(context.select(Vote))) == {
        one.username: 3,
        two.username: 2,
    }
    _, labelled = context.all(context.select(DatasetVersion).order_by(DatasetVersion.number))
    content = load_content(context, labelled)
    assert list(content.table.frame[TARGET][:4].fillna("")) == ["$5", "NA", "", ""]
    assert list(content.items["origin"][:5].fillna("")) == ["votes", "votes", "", "", "file"]
    pulled = team.client.datasets.read("a", labelled=True)
    assert (len(pulled), list(pulled[TARGET][:2])) == (118, ["$5", "NA"])

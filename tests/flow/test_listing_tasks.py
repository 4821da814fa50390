"""Noria's quick list of tasks, against Label Studio's own."""

from datetime import datetime

from noria_pipelines.labelling import studio
from tests.flow.desks import choice

CONFIG = """<View><Text name="item" value="$text"/>
<Choices name="answer" toName="item"><Choice value="a"/><Choice value="b"/></Choices></View>"""


def facts(task):
    votes = [
        (one["result"], one["was_cancelled"], one["lead_time"], datetime.fromisoformat(one["updated_at"]))
        for one in task.annotations or ()
    ]
    return task.id, task.data, task.updated_at, task.is_labeled, sorted(votes, key=lambda vote: vote[-1])


def test_both_give_the_same_tasks_and_votes(stack, monkeypatch):
    monkeypatch.setattr(studio, "_PAGE", 2)
    with studio.connect(stack) as client:
        project = client.projects.create(title="Listing", label_config=CONFIG).id
        client.projects.import_tasks(project, request=[{"text": f"文 {number}"} for number in range(4)])
        first, _, third, last = studio.tasks_of(client, project)
        client.annotations.create(first.id, result=[choice("answer", "a")], lead_time=1.5)
        client.annotations.create(first.id, result=[choice("answer", "b")])
        client.annotations.create(third.id, result=[], was_cancelled=True)

        def listed():
            ways = ({}, {"annotations": True}, {"annotations": True, "since": last.updated_at})
            return [list(map(facts, studio.tasks_of(client, project, **way))) for way in ways]

        quick = listed()
        monkeypatch.setattr(studio, "_plainly", lambda since: None)
        assert quick == listed()
        assert [[len(votes) for *_, votes in tasks] for tasks in quick] == [[0] * 4, [2, 0, 1, 0], [2, 1]]
        client.projects.delete(project)

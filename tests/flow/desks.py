"""Scripted annotators and reviewers, who work in the real Label Studio under their own accounts."""

from noria import Client
from noria_components.labels.screens import COMMENT, FLAG, NOTE, VERDICT
from noria_core.settings import Service
from tests.people import calling, person
from tests.waiting import eventually

SKIP = object()


def choice(control, *values):
    return {"from_name": control, "to_name": "item", "type": "choices", "value": {"choices": list(values)}}


def comment(text):
    return {"from_name": COMMENT, "to_name": "item", "type": "textarea", "value": {"text": [text]}}


def question(text):
    return [choice(FLAG, FLAG), comment(text)]


def offered(task):
    return task["predictions"][0]["result"] if task["predictions"] else []


def accept(task):
    return [*offered(task), choice(VERDICT, "accept")]


def reject(task, reason):
    return [*offered(task), choice(VERDICT, "reject"), comment(reason)]


def note(task):
    return task["data"][NOTE]


class Worker:
    def __init__(self, team, role="annotator", **details):
        self.person = person(team.context, role, **details)
        self.name = self.person.username
        self.client = Client(token=self.person.token, workspace=team.code, progress=False)
        self.studio = calling(team.context.settings.url_of(Service.LABEL_STUDIO), self.person.token)

    def desk(self, assignment, number):
        """Their share of a round, once Label Studio has it."""

        def opened():
            mine = self.client.assignments.mine()
            found = (one for one in mine if (one["assignment"], one["round"]) == (assignment, number))
            return next((one for one in found if one["url"]), None)

        return eventually(opened, every=1)

    def tasks(self, assignment, number):
        query = {
            "project": self.desk(assignment, number)["studio_project"],
            "fields": "all",
            "page_size": 500,
        }
        return self.studio.get("/api/tasks", params=query).raise_for_status().json()["tasks"]

    def submit(self, task, result):
        body = {"was_cancelled": True, "result": []} if result is SKIP else {"result": result}
        return self.studio.post(f"/api/tasks/{task['id']}/annotations", json=body | {"lead_time": 36})

    def work(self, assignment, number, answer):
        """Answers what is unanswered, and returns those tasks."""
        tasks = [task for task in self.tasks(assignment, number) if not task["annotations"]]
        for task in tasks:
            self.submit(task, answer(task)).raise_for_status()
        return tasks


def reached(team, assignment, condition=lambda found: found["state"] == "finished"):
    def look():
        found = team.client.assignments.get(assignment)
        assert not found["failure"], found["failure"]
        return condition(found) and found

    return eventually(look, every=1)


def voter(assignment):
    """Gives the result for a class, by its name."""
    codes = {name: code for code, name in assignment["labels"].items()}
    return lambda name: [choice("answer", codes[name])]

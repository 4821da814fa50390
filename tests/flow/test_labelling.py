"""A run with `label`: an assignment that any member takes items from, in the real Label Studio."""

from tests.flow.desks import SKIP, Worker, choice, reached, voter
from tests.samples import TARGET, customers, saved


def test_votes_survive_a_stopped_run_and_settle_into_a_new_version(team, tmp_path):
    frame = customers(120)
    frame.loc[:3, TARGET] = ""
    file = saved(frame, tmp_path / "a.csv")
    request = {"target": TARGET, "label": True, "votes": 2, "budget": 1}
    one, two = Worker(team), Worker(team)
    stopped = team.start(file, **request)
    number = team.wait(stopped, lambda status: status.steps["label"] == "deferred").assignment.id
    vote = voter(team.client.assignments.get(number))
    assert [worker.client.assignments.take(number) for worker in (one, two, two)] == [4, 4, 0]
    ones, twos = (
        sorted(worker.tasks(number, 1), key=lambda task: task["data"]["row"]["customer_id"])
        for worker in (one, two)
    )
    one.submit(ones[0], vote("$5"))
    two.submit(twos[0], vote("$5"))
    assert team.cli("trainings", "stop", stopped).returncode == 0

    run = team.start(file, **request)
    assert team.wait(run, lambda status: status.steps["label"] == "deferred").assignment.id == number
    team.client.datasets.append("a", saved(customers(130)[120:], tmp_path / "b.csv"))
    for answer in ("007", "007", "NA"):
        one.submit(ones[1], vote(answer))
    two.submit(twos[1], SKIP)
    one.submit(ones[2], vote("007"))
    two.submit(twos[2], vote("NA"))
    one.submit(ones[3], [choice("answer", "no such class")])
    assert team.cli("trainings", "close-labelling", run).returncode == 0

    status = team.wait(run)
    assert (status.state, status.data.rows, status.result.unlabelled_rows) == ("trained", 130, 2)
    found = reached(team, number)
    assert {person["person"]: person["done"] for person in found["people"]} == {one.name: 3, two.name: 2}
    assert found["gaps"] == {"tie": 1, "no-vote": 1}
    assert [item["origin"] for item in team.client.labels.find("a")[:5]] == [
        "votes",
        "votes",
        None,
        None,
        "file",
    ]
    pulled = team.client.datasets.read("a", labelled=True)
    assert (len(pulled), list(pulled[TARGET][:2])) == (128, ["$5", "NA"])

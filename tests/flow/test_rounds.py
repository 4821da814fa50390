"""Assignments through the `annotation_rounds` DAG and the real Label Studio, with scripted people."""

import csv
from collections import Counter
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from noria.services import processes
from noria_components.labels.screens import VERDICT
from noria_core.settings import Service
from tests.flow.desks import SKIP, Worker, accept, choice, note, offered, question, reached, reject, voter
from tests.samples import AGE, CLASSES, TARGET, class_at, customers
from tests.waiting import eventually


def assign(team, frame, **plan):
    team.client.datasets.create("rows", frame, target=TARGET)
    team.client.projects.create("Care", business="Telecom")
    return team.client.assignments.create("<b>Ages</b> $1", "care", "rows", **plan)


def unlabelled(count, rows=40):
    frame = customers(rows)
    frame.loc[: count - 1, TARGET] = None
    return frame


def truth(task):
    return class_at(task["data"]["row"][AGE])


def wrong(task):
    return CLASSES[CLASSES.index(truth(task)) - 1]


def customer(task):
    return int(task["data"]["row"]["customer_id"])


def test_an_election_asks_again_where_undecided_and_then_a_reviewer(team):
    people, reviewer = [Worker(team) for _ in range(3)], Worker(team, "reviewer")
    review = {"reviewers": [reviewer.name], "sampling_rate": 0}
    names = [one.name for one in people]
    plan = {"annotators": names, "copies": 2, "max_copies": 3, "known_share": 0.5, "rule": "majority"}
    made = assign(team, unlabelled(6), reviews=[review], **plan)
    number, vote, cast = made["id"], voter(made), Counter()

    def answer(task):
        """Row 0 gets two of three votes, row 1 a vote for each class, and row 2 a question."""
        cast[row := customer(task)] += 1
        if row == 2 and cast[row] == 1:
            return question("Is this one person?")
        return vote(
            CLASSES[cast[row] - 1] if row == 1 else wrong(task) if (row, cast[row]) == (0, 1) else truth(task)
        )

    given = [[customer(task) for task in one.work(number, 1, answer)] for one in people]
    assert [(len(rows), sum(row < 6 for row in rows)) for rows in given] == [(6, 4)] * 3
    second = reached(team, number, lambda found: len(found["rounds"]) == 2)
    assert (second["rounds"][0]["version"], second["counts"]["voting"]) == (2, 2)
    for one, had in zip(people, given, strict=True):
        if not {0, 1} <= set(had):
            assert {customer(task) for task in one.work(number, 2, answer)} - {*range(6, 40)} == {0, 1} - set(
                had
            )
    decided = reviewer.work(number, 3, lambda task: [*vote(truth(task)), choice(VERDICT, "accept")])
    assert {customer(task): "one person" in note(task) for task in decided}.items() >= {
        1: False,
        2: True,
    }.items()

    found = reached(team, number)
    assert list(team.client.datasets.read("rows")[TARGET]) == list(customers(40)[TARGET])
    assert 0 < found["alpha"] < 1
    assert {one["accuracy"] for one in found["people"] if one["person"] in names} == {1.0}
    tied = team.client.labels.find("rows")[1]
    (history,) = team.client.labels.history("rows", tied["item"])
    assert (tied["origin"], tied["confidence"]) == ("review", 1.0)
    assert [one["verdict"] for one in history["handouts"]] == [None, None, None, "correct"]
    (asked,) = team.client.assignments.questions(number)
    team.client.assignments.reply(number, asked["id"], "Yes")
    assert "Yes" in people[names.index(asked["person"])].client.assignments.notices()[0]["message"]

    assert team.client.assignments.add_items(number, [tied["item"]]) == 1
    reached(team, number, lambda found: found["counts"].get("voting") == 1)
    team.client.assignments.finish(number)
    assert reached(team, number)["gaps"] == {"no-vote": 1}
    assert team.client.labels.find("rows")[1] == tied


def test_a_batch_below_the_pass_rate_comes_back_and_is_sampled_afresh(team):
    good, careless, senior = Worker(team), Worker(team), Worker(team, "reviewer")
    both = Worker(team, "reviewer")
    levels = [
        {"reviewers": [both.name, senior.name], "sampling_rate": 0.5},
        {"reviewers": [both.name, senior.name], "sampling_rate": 0.01},
    ]
    made = assign(team, unlabelled(12), annotators=[good.name, careless.name], reviews=levels)
    number, vote = made["id"], voter(made)
    good.work(number, 1, lambda task: vote(truth(task)))
    spoilt = careless.work(number, 1, lambda task: vote(wrong(task)))

    def judge(task):
        return (
            accept(task)
            if offered(task)[0]["value"] == vote(truth(task))[0]["value"]
            else reject(task, "Age!")
        )

    def review(round_number):
        opened = reached(team, number, lambda found: len(found["rounds"]) == round_number)
        busy = {one["person"] for one in opened["people"] if one["waiting"]}
        return {one.name: one.work(number, round_number, judge) for one in (both, senior) if one.name in busy}

    first = review(2)
    seen = str(first) + both.studio.get("/api/users").text
    assert (sum(map(len, first.values())), good.name in seen, careless.name in seen) == (6, False, False)
    assert both.client.assignments.notices()[0]["message"] == "Round 2 has items for you to review."

    again = careless.work(number, 3, lambda task: vote(truth(task)))
    assert sorted(map(customer, again)) == sorted(map(customer, spoilt))
    assert sum("Age!" in note(task) for task in again) == 3
    assert all("Sent back" in note(task) and offered(task) for task in again)
    assert {customer(task) for tasks in review(4).values() for task in tasks} >= {
        customer(task) for task in again if "Age!" in note(task)
    }
    last = review(5)
    for name, tasks in last.items():
        assert (
            not {*map(customer, tasks)}
            & {*map(customer, first.get(name, ()))}
            & {*range(12)} - {*map(customer, spoilt)}
        )

    found = reached(team, number)
    assert [{who: batch["passed"] for who, batch in one["batches"].items()} for one in found["rounds"]] == [
        {},
        {good.name: True, careless.name: False},
        {},
        {careless.name: True},
        {good.name: True, careless.name: True},
    ]
    assert list(team.client.datasets.read("rows")[TARGET]) == list(customers(40)[TARGET])
    sheet = {
        row["person"]: row for row in csv.DictReader(team.client.assignments.timesheet(number).splitlines())
    }
    assert [sheet[careless.name][name] for name in ("done", "reworked", "hours")] == ["12", "6", "0.12"]


@pytest.mark.alone(2)
def test_work_moves_in_mid_round_and_a_restart_loses_and_doubles_nothing(team, stack):
    stays, slow, leaves = (Worker(team) for _ in range(3))
    made = assign(team, unlabelled(9), annotators=[stays.name, slow.name, leaves.name], copies=1)
    number, vote, client = made["id"], voter(made), team.client
    for one in (slow, leaves):
        task = one.tasks(number, 1)[0]
        one.submit(task, vote(wrong(task)))
        one.submit(task, vote(truth(task)))
    stays.submit(skipped := stays.tasks(number, 1)[0], SKIP)

    for program in (Service.LABEL_STUDIO, "airflow-triggerer"):
        for process in processes.of_program(stack.paths, program):
            process.kill()
    client.datasets.append("rows", customers(42)[40:].drop(columns=TARGET))
    assert client.assignments.add_items(number) == 2
    client.accounts.change(leaves.name, active=False)
    (added,) = client.catalogue.add("Child", made["category"])
    client.catalogue.change(vote("NA")[0]["value"]["choices"][0], name="Senior")
    reached(
        team,
        number,
        lambda found: not next(one for one in found["people"] if one["person"] == leaves.name)["waiting"],
    )
    project = f"/api/projects/{stays.desk(number, 1)['studio_project']}"
    eventually(lambda: added["code"] in stays.studio.get(project).text, every=0.5)
    assert client.assignments.reassign(number, slow.name, [stays.name]) >= 2
    assert len(stays.work(number, 1, lambda task: vote(truth(task)))) == 8
    assert [customer(task) for task in slow.work(number, 2, lambda task: vote(truth(task)))] == [
        customer(skipped)
    ]

    found = reached(team, number)
    assert {one["person"]: one["done"] for one in found["people"]} == {
        stays.name: 8,
        slow.name: 2,
        leaves.name: 1,
    }
    assert list(client.datasets.read("rows")[TARGET]) == list(customers(42)[TARGET].replace("NA", "Senior"))
    assert stays.submit(skipped, vote("007")).status_code == 403


def test_a_round_keeps_its_times_and_says_what_is_missing(team):
    one, soon = Worker(team), datetime.now(UTC) + timedelta(seconds=8)
    made = assign(
        team, unlabelled(3), annotators=[one.name], starts_at=soon.isoformat(), remind_at=soon.isoformat()
    )
    number, task = made["id"], one.tasks(made["id"], 1)[0]
    assert datetime.fromisoformat(team.client.assignments.get(number)["rounds"][0]["created_at"]) >= soon
    eventually(lambda: "reminder" in one.client.assignments.notices()[0]["message"], every=0.5)
    one.submit(task, voter(made)(truth(task)))
    team.client.assignments.change(number, ends_at=datetime.now(UTC).isoformat())
    found = reached(team, number)
    assert (found["items_done"], found["gaps"]) == (1, {"no-vote": 2})
    assert sum("reminder" in notice["message"] for notice in one.client.assignments.notices()) == 1
    assert "without one: 2" in team.client.assignments.notices()[0]["message"]
    team.client.assignments.delete(number)
    assert one.studio.get(f"/api/tasks/{task['id']}").status_code == 403


def test_a_model_picks_and_prelabels_rules_vote_and_test_items_stay_human(team):
    one, reviewer = Worker(team), Worker(team, "reviewer")
    frame = customers(500).assign(**{TARGET: lambda rows: rows[TARGET].where(rows.index >= 150)})
    rule = {"column": AGE, "test": "above", "value": "66", "label": "NA"}
    picking = {"batch": 20, "budget": 20, "accept_above": 0.8}
    review = {"reviewers": [reviewer.name], "sampling_rate": 0.02}
    made = assign(team, frame, annotators=[one.name], picking=picking, reviews=[review], rules=[rule])
    number, vote = made["id"], voter(made)
    tasks = one.work(number, 1, lambda task: vote(truth(task)))
    assert len(tasks) == 20

    def finished(found):
        if (last := found["rounds"][-1])["level"] and not last["closed_at"] and last["answered"] == 0:
            reviewer.work(number, last["number"], accept)
        return found["state"] == "finished"

    found = reached(team, number, finished)
    items = pd.DataFrame(team.client.labels.find("rows"))[:150]
    assert found["selections"][-1]["stop"] == "budget"
    assert found["selections"][0]["accuracy"] > 0.8
    assert (items["origin"] == "model").sum() > 20
    assert set(items["origin"][items["split"] == "test"].dropna()) == {"votes"}
    assert [bool(offered(task)) for task in tasks] == [
        items["split"][customer(task)] == "train" for task in tasks
    ]
    assert f"rule: {AGE} above 66" in {person["person"] for person in found["people"]}
    labels = team.client.datasets.read("rows")[TARGET][:150].dropna()
    assert (labels == customers(500)[TARGET][labels.index]).mean() > 0.9

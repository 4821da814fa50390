"""The tutorials' commands, as they are printed. The operator's is in tests/released/test_home.py."""

import csv
import json
import random
import re

from noria import Client
from noria_core.accounts.identity import identify
from noria_core.settings import Service
from noria_pipelines.accounts import api_tokens, sessions
from noria_pipelines.accounts.records import NewToken
from noria_pipelines.labelling.scripted import vote_on_all
from tests.manual import Page
from tests.people import PASSWORD, person
from tests.waiting import eventually


def rows(file):
    return list(csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines()))


def test_a_data_scientist_publishes_and_a_consumer_calls(stack, team, tmp_path):
    page = Page("tutorials/data-scientist.md", tmp_path, NORIA_WORKSPACE=team.code)
    assert "flavanoids" in page.run("Check the file")
    assert "curl" in page.run("Train and publish")
    assert "accuracy" in page.run("Look at the model, and use it")
    assert sum(row["prediction"] == row["cultivar"] for row in rows(tmp_path / "answers.csv")) > 160
    assert not page.unrun

    token = person(team.context, "consumer").token
    page = Page("tutorials/consumer.md", tmp_path, NORIA_URL=stack.url_of(Service.PORTAL), NORIA_TOKEN=token)
    card = page.run("Find the model")
    assert "proline" in card
    issued = page.run("Take a key")
    page.variables["ENDPOINT"] = re.search(r"http\S+/predict", card)[0]
    page.variables["NORIA_API_KEY"] = re.search(r"nk_[\w-]+", issued)[0]
    assert json.loads(page.run("Call it"))["predictions"][0]["label"] == "A"
    assert sum(json.loads(page.run("Call it from Python")).values()) == 178
    assert "active" in page.run("See your use, and rate the model")
    assert "Answers at once." in team.cli("ratings", "list", "wine", "--json").stdout
    assert not page.unrun


def test_a_scripted_annotator_follows_the_tutorial(stack, team, tmp_path):
    page = Page("tutorials/annotator.md", tmp_path, NORIA_WORKSPACE=team.code)
    link = re.search(r"http\S+", page.run("Give someone work"))[0]
    taster = identify(stack, sessions.redeem_link(stack, link.rpartition("/")[2], PASSWORD))
    token = api_tokens.issue_token(taster, "me", NewToken(name="terminal")).token
    client = Client(token=token, workspace=team.code)
    (work,) = eventually(lambda: [one for one in client.assignments.mine() if one["url"]], every=1)
    assert re.search(r"Cultivars.* 11 ", page.run("See your work in a terminal", NORIA_TOKEN=token))

    number = work["assignment"]
    codes = {name: code for code, name in team.client.assignments.get(number)["labels"].items()}
    vote_on_all(stack, token, work["studio_project"], codes, lambda row: "B", random.Random(0))
    eventually(lambda: team.client.assignments.get(number)["state"] == "finished", every=2)
    assert "taster" in page.run("Collect the labels", ASSIGNMENT=number)
    assert {row["cultivar"] for row in rows(tmp_path / "labelled.csv")} == {"A", "B", "C"}
    assert not page.unrun

"""Opening and collecting a round for 20 scripted annotators, in the real Label Studio."""

import json
import os
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

import pandas as pd

from benchmarks.figures import Figure, at_least, at_most, report
from benchmarks.stack import timed
from noria import Client
from noria.services import ports
from noria_core.context import Context
from noria_core.database.tables import Desk, Round
from noria_core.secrets import ADMIN_USER
from noria_core.settings import Service, Settings, load_settings
from noria_pipelines.labelling import rounds

ANNOTATORS, SIZES = 20, (10_000, 100_000)
TARGET_S_EACH = 60 / 10_000
# Sent one by one, 100,000 answers would take an hour. So their rows go straight into Label Studio's database.
_ANSWER = """
INSERT INTO task_completion (task_id, project_id, result, was_cancelled, ground_truth, result_count,
                             lead_time, created_at, updated_at)
VALUES (?, ?, ?, 0, 0, 1, 2.5, datetime('now'), datetime('now'))
"""
Vote = Callable[[str, Mapping[str, str]], str]
"""From the annotator and what the screen shows to the label's code."""


def measure(context: Context, client: Client, people: list[str], size: int) -> list[Figure]:
    store_texts(client, dataset := f"texts-{size}", size)
    began = time.perf_counter()
    made = open_round(context, client, dataset, people)
    opening = time.perf_counter() - began
    write_answers(context, made["id"], lambda person, data: next(iter(made["labels"])))
    began = time.perf_counter()
    collect_round(context, client, made["id"])
    collecting = time.perf_counter() - began
    return [
        at_most(f"opening a round of {size:,} items, s", opening, TARGET_S_EACH * size),
        at_most("collecting and settling it, and storing the version, s", collecting, TARGET_S_EACH * size),
        at_least("labels in that version", client.datasets.get(dataset)["latest"]["labelled"], size),
    ]


def store_texts(client: Client, dataset: str, count: int) -> None:
    texts = [f"Message {number} about the service" for number in range(count)]
    client.datasets.create(dataset, pd.DataFrame({"text": texts}))


def open_round(
    context: Context, client: Client, dataset: str, people: list[str], copies: int = 1, *, start: bool = False
) -> dict[str, Any]:
    """The assignment. With `start`, Airflow goes on to watch it."""
    plan = {"category": "Sentiment", "column": "text", "annotators": people, "copies": copies}
    made = client.assignments.create(
        "Speed", client.projects.create(dataset)["code"], dataset, **plan, start=start
    )
    rounds.advance(context, made["id"])
    return made


def collect_round(context: Context, client: Client, assignment_id: int) -> None:
    client.assignments.close_round(assignment_id)
    rounds.advance(context, assignment_id)


def desks_of(context: Context, assignment_id: int) -> list[Desk]:
    return context.all(context.select(Desk).join(Round).where(Round.assignment_id == assignment_id))


def class_result(code: str) -> list[dict[str, object]]:
    return [{"from_name": "answer", "to_name": "item", "type": "choices", "value": {"choices": [code]}}]


def write_answers(context: Context, assignment_id: int, vote: Vote) -> int:
    with closing(sqlite3.connect(_studio_database(context.settings), timeout=60)) as database, database:
        answers = [
            (task, desk.studio_id, json.dumps(class_result(vote(desk.person, json.loads(data)))))
            for desk in desks_of(context, assignment_id)
            for task, data in database.execute(
                "SELECT id, data FROM task WHERE project_id = ?", [desk.studio_id]
            )
        ]
        return database.executemany(_ANSWER, answers).rowcount


def _studio_database(settings: Settings) -> str:
    return str(settings.paths.service(Service.LABEL_STUDIO) / "data/label_studio.sqlite3")


def figures(sizes: tuple[int, ...] = SIZES) -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(NORIA_HOME=f"{scratch}/home", NORIA_PORT=str(ports.find_free()))
        try:
            timed("up")
            context, client = Context(load_settings(), ADMIN_USER), Client(progress=False)
            people = [f"scripted-{number}" for number in range(ANNOTATORS)]
            for name in people:
                client.members.add(name, "annotator", service=True)
            return [figure for size in sizes for figure in measure(context, client, people, size)]
        finally:
            timed("down")


if __name__ == "__main__":
    report("rounds", figures(tuple(map(int, sys.argv[1:])) or SIZES))

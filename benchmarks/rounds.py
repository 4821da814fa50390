"""Opening and collecting a round for 20 scripted annotators, in the real Label Studio."""

import json
import os
import sqlite3
import sys
import tempfile
import time
from contextlib import closing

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
_ANSWER_ALL = """
INSERT INTO task_completion (task_id, project_id, result, was_cancelled, ground_truth, result_count,
                             lead_time, created_at, updated_at)
SELECT id, project_id, :result, 0, 0, 1, 2.5, datetime('now'), datetime('now')
FROM task WHERE project_id = :project
"""


def measure(context: Context, client: Client, people: list[str], size: int) -> list[Figure]:
    frame = pd.DataFrame({"text": [f"Message {number} about the service" for number in range(size)]})
    client.datasets.create(f"texts-{size}", frame)
    began = time.perf_counter()
    made = client.assignments.create(
        "Speed",
        "benchmark",
        f"texts-{size}",
        category="Sentiment",
        column="text",
        annotators=people,
        start=False,
    )
    rounds.advance(context, made["id"])
    opening = time.perf_counter() - began
    _answer_all(context, made["id"], next(iter(made["labels"])))
    began = time.perf_counter()
    client.assignments.close_round(made["id"])
    rounds.advance(context, made["id"])
    collecting = time.perf_counter() - began
    return [
        at_most(f"opening a round of {size:,} items, s", opening, TARGET_S_EACH * size),
        at_most("collecting and settling it, and storing the version, s", collecting, TARGET_S_EACH * size),
        at_least("labels in that version", client.datasets.get(f"texts-{size}")["latest"]["labelled"], size),
    ]


def _answer_all(context: Context, assignment_id: int, code: str) -> None:
    result = json.dumps(
        [{"from_name": "answer", "to_name": "item", "type": "choices", "value": {"choices": [code]}}]
    )
    desks = context.all(context.select(Desk).join(Round).where(Round.assignment_id == assignment_id))
    with closing(sqlite3.connect(_studio_database(context.settings), timeout=60)) as database, database:
        database.executemany(_ANSWER_ALL, [{"result": result, "project": desk.studio_id} for desk in desks])


def _studio_database(settings: Settings) -> str:
    return str(settings.paths.service(Service.LABEL_STUDIO) / "data/label_studio.sqlite3")


def figures(sizes: tuple[int, ...] = SIZES) -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(NORIA_HOME=f"{scratch}/home", NORIA_PORT=str(ports.find_free()))
        try:
            timed("up")
            context, client = Context(load_settings(), ADMIN_USER), Client(progress=False)
            client.projects.create("Benchmark")
            people = [f"scripted-{number}" for number in range(ANNOTATORS)]
            for name in people:
                client.members.add(name, "annotator", service=True)
            return [figure for size in sizes for figure in measure(context, client, people, size)]
        finally:
            timed("down")


if __name__ == "__main__":
    report("rounds", figures(tuple(map(int, sys.argv[1:])) or SIZES))

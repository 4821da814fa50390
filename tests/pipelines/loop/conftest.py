"""Published scenes with real datasets and logs. No service runs, so a cycle gets as far as its training."""

import pandas as pd
import pytest

from noria_core.database.tables import Training
from noria_core.nodes.head import enrol_head
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.loop import control
from noria_pipelines.loop.records import LoopSettings
from noria_pipelines.loop.turning import turn_loops
from noria_pipelines.runs.records import RunRequest
from tests.furniture import add_dataset
from tests.listings import add_listing
from tests.samples import saved
from tests.serving.models import AGE, CLASSES, JOINED, PLAN


class Looping:
    """The live version has learned from the dataset of the scene's name."""

    def __init__(self, context, listing, *, trained=False):
        enrol_head(context.settings)
        self.context, self.code, self.id = context, listing.scene.code, listing.scene_id
        if trained:
            return
        version, request = get_version(context, self.code), RunRequest(budget=7).model_dump(mode="json")
        known = {"ingested_id": version.id, "goal": version.dataset.goal, "state": "trained"}
        named = {"dag_run_id": self.code, "created_by": "admin", "request": request}
        context.add(Training(scene_id=self.id, model_version=1, **known, **named))

    def set(self, **settings):
        return control.change_loop(self.context, self.code, LoopSettings(**settings))

    def turn(self):
        """One pass of the chore. Gives the latest cycle."""
        turn_loops(self.context.settings)
        return control.describe_loop(self.context, self.code).cycle

    def gather(self, **settings):
        self.set(mode="automatic", on=[], **settings)
        control.start_cycle(self.context, self.code)
        return self.turn()

    def rows(self):
        content = load_content(self.context, get_version(self.context, self.code))
        return content.table.frame.join(content.items.drop(columns=["group"]))


def members(rows=40):
    numbers = pd.RangeIndex(rows).to_series()
    return pd.DataFrame(
        {
            "member_id": numbers.map("m{:04}".format),
            AGE: numbers + 20.5,
            PLAN: numbers.map(lambda number: ("1", "2", "03")[number % 3]),
            JOINED: "2024-01-0" + (numbers % 9 + 1).astype(str),
            "country": "NZ",
            "y": numbers.map(lambda number: CLASSES[number % 3]),
        }
    )


@pytest.fixture
def scene(context, tmp_path):
    add_dataset(context, saved(members(), tmp_path / "a.csv"), target="y")
    return Looping(context, add_listing(context))

"""`noria demo --loop`: a model goes stale and gets better by itself, and a bad one is rolled back."""

import random
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import typer

from noria.calls.model import Model
from noria.cli import lineage, scripted
from noria.cli.following import follow
from noria.client import Client
from noria.client.http import Json
from noria_core.errors import NoriaError
from noria_core.settings import Settings

Routes = Sequence[tuple[int, int]]
"""Ranges of distances in km, each as likely as the others."""

_LOCAL: Routes = ((5, 45), (55, 100))
_NATIONAL: Routes = ((200, 280), (320, 400))
_REGIONAL: Routes = ((125, 175),)
_ROWS, _WITHOUT_TRUTH, _LABELS = 300, 60, 10
_EXCEPTION_EVERY = 30
# The portal moves cycles and rollouts on no more often.
_PAUSE_S = 2


def show_the_loop(settings: Settings, client: Client, budget: float, as_json: bool) -> None:
    demo = _Demo(settings, client)
    _chapter(
        "1. A first model. The parcels are made up: over 50 km most are late, until they fly from 300 km."
    )
    with demo.export(_LOCAL, _arrival) as file:
        started = client.trainings.create(
            file, name=demo.scene, target="arrival", budget=budget, algorithms=["lightgbm"], cpus=1
        )
    listing = follow(client, started["id"], lambda status, display: None).listing
    demo.tell_decisions()
    if not listing:
        raise NoriaError(f"The first model was not published. See `noria gate show {demo.scene}`.")
    with Model(listing.endpoint, client.models.new_key(demo.scene, "demo")["api_key"]) as model:
        demo.go_stale(model)
        demo.recover(model)
        demo.resist_bad_data(model)
        (answer,) = model.predict([{"km": 350}], ids=True)
    _chapter(f'5. A parcel for 350 km will be "{answer["label"]}". `noria lineage request` tells why.')
    lineage.request(answer["request_id"], as_json)


class _Demo:
    def __init__(self, settings: Settings, client: Client) -> None:
        self._settings, self._client, self._chance, self._told = settings, client, random.Random(0), 0
        taken = {one["code"] for one in (*client.scenes.list("parcels"), *client.datasets.list("parcels"))}
        self.scene = next(code for number in count(1) if (code := f"parcels-{number}") not in taken)

    def go_stale(self, model: Model) -> None:
        client, scene = self._client, self.scene
        client.gate.set(scene, calls=5, truths=30, canary_percent=50, watch_s=0)
        client.monitors.start(scene, window=_ROWS)
        client.loops.set(scene, mode="ask", cool_down_hours=0, labels=_LABELS, votes=scripted.ANNOTATORS)
        _chapter(
            "2. Parcels begin to go much farther. Callers send the truth for most. The monitor DAG looks."
        )
        self._serve(model, _NATIONAL, calls=1, rows=_ROWS)
        model.predict([{"km": km} for km in self._distances(_NATIONAL, _WITHOUT_TRUTH)])
        for alarm in client.monitors.look(scene)["alarms"]:
            _say(f"alarm, {alarm['kind']}: {alarm['reason']}")

    def recover(self, model: Model) -> None:
        client, scene = self._client, self.scene
        _chapter("3. The loop asks, and the demo says yes: label, retrain, gate, shadow, canary, full.")
        self._cycle(1, "asking")
        # From here on only new data starts a cycle, whatever the monitor makes of the demo's traffic.
        client.loops.set(scene, on=["data"])
        client.loops.start(scene)
        assignment = self._cycle(1, "labelling")["assignment"]
        self._cycle(1, "labelling", lambda: bool(client.assignments.get(assignment)["rounds"]))
        _say(f"{scripted.ANNOTATORS} scripted annotators, right 9 times in 10, vote in Label Studio.")
        scripted.vote(self._settings, client, assignment, lambda row: _arrival(float(row["km"])))
        self._cycle(1, "rolling-out")
        self._cycle(1, "promoted", traffic=lambda: self._serve(model, _NATIONAL))

    def resist_bad_data(self, model: Model) -> None:
        _chapter(
            "4. A faulty export calls regional parcels punctual. Airflow sees the Asset, and wakes the loop."
        )
        self._client.loops.set(self.scene, mode="automatic", labels=0)
        with self.export(_REGIONAL, lambda km: "on time") as file:
            self._client.datasets.append(self.scene, file)
        self._cycle(2, "rolling-out")
        self._cycle(2, "rolled-back", traffic=lambda: self._serve(model, _REGIONAL))

    def tell_decisions(self) -> None:
        for one in reversed(self._client.gate.decisions(self.scene)):
            if one["id"] > self._told:
                self._told = one["id"]
                _say(f"{one['kind']}, {one['outcome']}: {one['reason']}")

    @contextmanager
    def export(self, routes: Routes, arrival: Callable[[float], str]) -> Iterator[Path]:
        lines = (f"{km},{arrival(km)}\n" for km in self._distances(routes, _ROWS))
        with tempfile.TemporaryDirectory() as scratch:
            (file := Path(scratch, "parcels.csv")).write_text("".join(("km,arrival\n", *lines)))
            yield file

    def _cycle(
        self,
        number: int,
        state: str,
        ready: Callable[[], bool] = lambda: True,
        traffic: Callable[[], None] = lambda: None,
    ) -> Json:
        """Wait until the cycle with this number is in this state, and tell each decision on the way."""
        while True:
            cycle = next(iter(self._client.loops.cycles(self.scene)[::-1][number - 1 :]), None)
            self.tell_decisions()
            if cycle and cycle["state"] == state and ready():
                return cycle
            if cycle and cycle["ended_at"]:
                raise NoriaError(f'The cycle has ended as "{cycle["state"]}": {cycle["reason"]}')
            traffic()
            time.sleep(_PAUSE_S)

    def _serve(self, model: Model, routes: Routes, calls: int = 16, rows: int = 3) -> None:
        """Call the model, and then send it the truth."""
        truths: list[Json] = []
        for distances in (self._distances(routes, rows) for _ in range(calls)):
            answers = model.predict([{"km": km} for km in distances], ids=True)
            truths += (one | {"truth": _arrival(km)} for one, km in zip(answers, distances, strict=True))
        model.send_truth(truths)

    def _distances(self, routes: Routes, rows: int) -> list[float]:
        return [round(self._chance.uniform(*self._chance.choice(routes)), 3) for _ in range(rows)]


def _arrival(km: float) -> str:
    is_exception = round(km * 1000) % _EXCEPTION_EVERY == 0
    return "late" if (50 < km < 300) != is_exception else "on time"


def _chapter(text: str) -> None:
    typer.secho(f"\n{text}", bold=True, err=True)


def _say(text: str) -> None:
    typer.echo(f"  {' '.join(text.splitlines())}", err=True)

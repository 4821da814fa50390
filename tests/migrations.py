"""Migrations in this process, of a tiny network, with methods whose results are known beforehand."""

import time
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from noria_components.optimising import bench, measuring, records, steps
from noria_components.optimising.method import Stage, Variant
from noria_components.optimising.worker import work
from noria_components.runtime.model import read_folder
from noria_components.training.model_folder import write_folder
from noria_pipelines.local import migrating
from tests.graphs import graph

CLASSES = ("007", "NA")
_TEXT = """(float[N,1] x) => (float[N,2] y) {
    none = ReduceSum<keepdims=0>(ballast) moved = Sub(x, edge)
    same = Add(moved, none) y = MatMul(same, w) }"""


def network(edge=0.0, ballast=50_000):
    """Its class is "NA" above `edge`. The ballast changes nothing but its size."""
    weights = {"edge": np.array(edge, np.float32), "w": np.array([[-4, 4]], np.float32)}
    return graph(_TEXT, ballast=np.zeros(ballast, np.float32), **weights)


def rows(count=1000):
    """Moving the edge by 0.02 loses about one point."""
    x = np.linspace(-1, 1, count).round(5)
    return pd.DataFrame({"x": x, "y": np.where(x > 0, CLASSES[1], CLASSES[0])})


@dataclass
class Scripted:
    """Gives a network for each edge and ballast in `settings`. An error among them is raised."""

    settings: tuple = ()
    stage: Stage = Stage.ENCODE
    learns: bool = False
    why_not: str | None = None
    tasks: list = field(default_factory=list)

    def obstacle(self, task):
        return self.why_not

    def variants(self, task):
        self.tasks.append(task)
        for number, setting in enumerate(self.settings):
            if isinstance(setting, BaseException):
                raise setting
            manifest, files = read_folder(task.folder)
            write_folder(task.scratch / str(number), manifest, files | {"graph.onnx": network(*setting)})
            yield Variant(task.scratch / str(number), str(number) if len(self.settings) > 1 else "")


def install(monkeypatch, **methods):
    """In place of the real ones. An underscore in a name stands for the dot."""
    entries = {name.replace("_", "."): method for name, method in methods.items()}
    for module in (steps, records):
        monkeypatch.setattr(module, "extension_names", lambda group: list(entries))
    monkeypatch.setattr(steps, "load_extension", lambda group, name: lambda: entries[name])


def in_process(monkeypatch):
    """Without the job's processes, each of which costs seconds, and with the briefest timings."""

    def run_job(shard, module, subject, on_details):
        if work(shard, time.monotonic()):
            raise migrating.Refusal(shard.files.refusal.read_text(encoding="utf-8"))
        on_details(shard.details())

    monkeypatch.setattr(migrating, "run_job", run_job)
    monkeypatch.setattr(measuring, "memory_mb", lambda *arguments: None)
    monkeypatch.setattr(bench, "_LONGEST_S", 0.002)
    monkeypatch.setattr(steps, "found", lambda: [steps.require_provider("cpu")])

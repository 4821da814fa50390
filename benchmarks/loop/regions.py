"""What a model for each region gains within the same budget, and whether it can be rebuilt exactly."""

import json
from pathlib import Path

from benchmarks.automl.command import train
from benchmarks.figures import Figure, at_least
from noria_components.runtime import load_model
from noria_components.tables.items import key_columns
from noria_components.tables.splits import split_table
from noria_components.training.evaluation import rows_of
from noria_components.training.rebuilding import agreement
from noria_components.training.recipes import RECIPE_FILE, Recipe
from noria_components.training.replay import replay
from noria_pipelines.local.reading import opened
from noria_pipelines.runs.admission import admitted, spec_for
from noria_pipelines.runs.records import RunRequest

# A table, its column of regions, and the algorithms to search if not all.
_CASES = (
    ("bike_sharing", "workingday", ()),
    ("telco_churn", "Contract", ()),
    ("bike_sharing", "hr", ("linear",)),
)
_BUDGET_S = 20


def measure(data: Path, scratch: Path) -> list[Figure]:
    index, figures = json.loads((data / "tables/index.json").read_bytes()), []
    for table, column, algorithms in _CASES:
        name, entry = "-".join((table, *algorithms)), index[table]
        file, target, drop = data / "tables" / entry["file"], entry["target"], entry["drop"]
        asked = ["--target", target, "--budget", str(_BUDGET_S), *(f"--drop={one}" for one in drop)]
        asked += [f"--algorithm={one}" for one in algorithms]
        general = train(file, scratch / name, *asked)
        regional = train(file, out := scratch / f"{name}-by-region", *asked, "--region", column)
        routing, metric = regional.model.manifest.routing, general.result.test.metric
        request = RunRequest(target=target, drop=drop, budget=_BUDGET_S, region=column, algorithms=algorithms)
        figures += [
            Figure(f"{name}: {metric}, one model", general.result.test.value),
            Figure(f"{name}: {metric}, by {column}", regional.result.test.value),
            Figure(f"{name}: regions with their own model", len(routing.regions) if routing else 0),
            Figure(f"{name}: seconds of a budget of {_BUDGET_S}, by {column}", regional.result.seconds),
            at_least(
                f"{name}: share of identical answers after a rebuild", _identical(file, request, out), 1
            ),
        ]
    return figures


def _identical(file: Path, request: RunRequest, out: Path) -> float:
    with opened(file, request.read_options(), request.goal()) as read:
        goal, check = admitted(read.table, read.goal, request.options())
        table, items = split_table(read.table, goal, key_columns(read.table, goal))
    recipe = Recipe.model_validate_json((out / "report" / RECIPE_FILE).read_bytes())
    replay(table, items, spec_for(goal, check, request), recipe, again := out.with_suffix(".again"))
    rows = rows_of(table.frame[(items["split"] == "test").to_numpy()])
    return agreement(*(load_model(one).predict(rows) for one in (out, again / "model"))).identical / len(rows)

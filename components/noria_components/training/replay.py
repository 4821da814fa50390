"""Records how the members of a table's model were fitted, and fits them again in just that way."""

import time
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from noria_components.algorithms.protocol import Data
from noria_components.tables.table import Table
from noria_components.training.clock import Clock
from noria_components.training.courses import fit_again
from noria_components.training.ensemble import Candidate, Ensemble
from noria_components.training.examples import divide
from noria_components.training.judge import Judge
from noria_components.training.packing import Regional, write_model
from noria_components.training.recipes import RECIPE_FILE, Ingredient, Recipe
from noria_components.training.records import TrainingSpec
from noria_components.training.table_plan import plan_table
from noria_core.extensions import load_extension
from noria_core.files import write_atomically


def write_recipe(outputs: Path, general: Ensemble, regional: Regional) -> None:
    regions = {region.rank: _ingredients(blend) for region, blend in regional}
    recipe = Recipe(members=_ingredients(general), regions=regions)
    write_atomically(outputs / RECIPE_FILE, recipe.model_dump_json(indent=2))


def replay(table: Table, items: pd.DataFrame, spec: TrainingSpec, recipe: Recipe, outputs: Path) -> None:
    """Write model/ and trained_items.txt. The plan follows from the spec, and its deadline is not heeded."""
    examples = divide(table.frame, items, spec, load_extension("kinds", spec.kind))
    judge = Judge(examples.classes, examples.target, len(examples.test), spec.options)
    plan = plan_table(table, examples, spec, Clock(spec.budget_s, time.monotonic(), outputs), None)
    regional = [
        (region, _blend(recipe.regions[region.rank], region.data(plan.data)))
        for region in plan.regions
        if region.rank in recipe.regions
    ]
    write_model(outputs / "model", spec, examples, plan, judge, _blend(recipe.members, plan.data), regional)
    write_atomically(outputs / "trained_items.txt", "".join(f"{item}\n" for item in examples.items))


def _ingredients(blend: Ensemble) -> tuple[Ingredient, ...]:
    return tuple(
        Ingredient(
            trial=member.number,
            algorithm=member.algorithm,
            weight=weight,
            params=member.params,
            rounds=member.fit.rounds,
            course=member.fit.weights.course,
        )
        for member, weight in zip(blend.members, blend.weights, strict=True)
    )


def _blend(ingredients: Sequence[Ingredient], data: Data) -> Ensemble:
    members = []
    for one in ingredients:
        fit = fit_again(load_extension("algorithms", one.algorithm)(), one.params, data, one.course)
        members.append(
            Candidate(one.trial, one.algorithm, one.params, data.loss(fit.scores, data.held_out), fit)
        )
    return Ensemble(members, [one.weight for one in ingredients])

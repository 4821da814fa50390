"""Does a training again, and compares the new model with the original on the test rows."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import pandas as pd

from noria_components.agreement import gap
from noria_components.intake.samples import samples_of
from noria_components.kinds.media import media_kind
from noria_components.kinds.own import own_kind
from noria_components.labels.media_table import MEDIA_FOLDER
from noria_components.runtime import Model, load_model
from noria_components.runtime.answers import Answer
from noria_components.runtime.rows import Rows
from noria_components.tables.table import Table
from noria_components.training.code_version import changes, recorded_code, running_code
from noria_components.training.evaluation import evaluate
from noria_components.training.recipes import (
    ORIGINAL_FOLDER,
    REBUILT_FILE,
    RECIPE_FILE,
    Agreement,
    Rebuilt,
    Recipe,
)
from noria_components.training.records import Scores, TrainingResult, TrainingSpec
from noria_components.training.replay import replay
from noria_core.files import write_atomically


def rebuild(
    table: Table,
    items: pd.DataFrame,
    spec: TrainingSpec,
    inputs: Path,
    outputs: Path,
    search: Callable[[], object],
) -> None:
    """`search` trains into `outputs` as the original did, for a kind that has no recipe."""
    original = inputs / ORIGINAL_FOLDER
    if replayed := (original / RECIPE_FILE).exists():
        replay(table, items, spec, Recipe.model_validate_json((original / RECIPE_FILE).read_bytes()), outputs)
    else:
        search()
    like = TrainingResult.model_validate_json((original / "result.json").read_bytes()).test
    old, new = (load_model(folder / "model") for folder in (original, outputs))
    answers = _overheard(old), _overheard(new)
    scores = [_score(model, table, items, spec, inputs / MEDIA_FOLDER, like) for model in (old, new)]
    learned = [set((folder / "trained_items.txt").read_bytes().split()) for folder in (original, outputs)]
    rebuilt = Rebuilt(
        replayed=replayed,
        same_items=learned[0] == learned[1],
        original=scores[0],
        rebuilt=scores[1],
        agreement=agreement(*answers) if len(answers[0]) == len(answers[1]) > 0 else None,
        code_changes=changes(recorded_code(original), running_code()),
    )
    write_atomically(outputs / REBUILT_FILE, rebuilt.model_dump_json(indent=2))


def agreement(old: Sequence[Answer], new: Sequence[Answer]) -> Agreement:
    pairs = list(zip(old, new, strict=True))
    named = next((field for field in ("label", "text") if field in old[0]), None)
    gaps = [found for pair in pairs if (found := gap(*pair)) is not None]
    return Agreement(
        answers=len(pairs),
        identical=sum(one == other for one, other in pairs),
        same_label=sum(one[named] == other[named] for one, other in pairs) if named else None,
        mean_difference=fmean(gaps) if gaps else None,
        largest_difference=max(gaps, default=None),
    )


def _overheard(model: Model) -> list[Answer]:
    """The answers that it gives from now on. Only each kind's scoring knows how to ask for its test rows."""
    heard: list[Answer] = []
    predict = model.predict

    def overheard(rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        heard.extend(answers := predict(rows, unseen))
        return answers

    vars(model)["predict"] = overheard
    return heard


def _score(
    model: Model, table: Table, items: pd.DataFrame, spec: TrainingSpec, media: Path, like: Scores
) -> Scores:
    if own := own_kind(spec.kind):
        return own.evaluate(model, table, items, spec).scores
    if kind := media_kind(spec.kind):
        tests = [one for one in samples_of(table, items, kind, media.joinpath) if one.is_test]
        options = spec.options.model_copy(update={"positive": like.positive})
        return kind.evaluate(model, tests, spec.model_copy(update={"options": options})).scores
    return evaluate(
        model, table.frame[(items["split"] == "test").to_numpy()], spec.needed_target, like
    ).scores

"""A selection for boxes or text in images: the kind's own model, trained briefly, reads some candidates."""

import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from noria_components.intake.checking import check_media
from noria_components.intake.samples import is_usable, samples_of
from noria_components.kinds.media import MediaKind, media_kind
from noria_components.labels.answers import Mark, Shape
from noria_components.labels.media_table import FILE, HEIGHT, MD5, WIDTH
from noria_components.labels.selection.picking import draw_test_items
from noria_components.labels.selection.records import MACHINE_ORIGINS, Guess, Selection, SelectionSpec
from noria_components.neural.samples import Sample
from noria_components.runtime import Model, load_model
from noria_components.tables.checking import require_trainable
from noria_components.tables.schema import Goal
from noria_components.tables.table import Table
from noria_components.training.measure import signed
from noria_components.training.records import Scores, TrainingResult, TrainingSpec
from noria_components.training.surroundings import Surroundings
from noria_core.errors import Refusal

# Candidates to read for each pick. They are drawn at random, which keeps the picks unlike each other.
_SHORTLIST = 5
# Under this accuracy, mending a pre-label is more work than starting from nothing.
_LEAST_ACCURACY = 0.2


def select_marks(table: Table, items: pd.DataFrame, spec: SelectionSpec, media: Path) -> Selection:
    """The least sure picks come first. Without a model they are random, and nothing is guessed."""
    if (kind := media_kind(spec.kind)) is None:
        raise Refusal(f"{spec.kind} does not learn from images.")
    unfit_to_score = items["origin"].isin(MACHINE_ORIGINS) & (items["split"] == "test")
    items = items.assign(answer=items["answer"].mask(unfit_to_score))
    samples = samples_of(table, items, kind, media.joinpath)
    with tempfile.TemporaryDirectory() as scratch:
        result = _trained(kind, table, items, samples, spec, Path(scratch), media)
        model = load_model(Path(scratch, "model")) if result else _starter(kind, spec, Path(scratch))

    free = is_usable(table, items, kind) & ~items["item"].isin([one.item for one in samples])
    items["candidate"] &= free
    drawn, pool, random = draw_test_items(items, spec.pick, spec.seed)
    wanted, ids = spec.pick - len(drawn), items["item"].to_numpy()
    shortlist = random.permutation(pool)[: _SHORTLIST * wanted]
    read = _guesses(model, table.frame.iloc[shortlist], media, wanted, spec.budget_s) if model else ()
    guesses = dict(zip(ids[shortlist], read, strict=False))
    chosen = sorted(guesses, key=lambda item: guesses[item].confidence) or list(ids[shortlist])
    test_items = sum(one.is_test for one in samples)
    accuracy = _accuracy(result.test) if result else None
    return Selection(
        picks=(*chosen[:wanted], *ids[drawn]),
        guesses=guesses if accuracy is None or accuracy >= _LEAST_ACCURACY else {},
        suspects={},
        accuracy=accuracy,
        test_items=test_items,
        trained_on=len(samples) - test_items if result else 0,
    )


def guess_of(answer: Mapping[str, Any], size: tuple[float, float], least_score: float) -> Guess:
    """A model's answer as marks. `size` is the image's as displayed, in which the runtime counts too."""
    if "boxes" not in answer:
        line = (Mark(shape=Shape.TEXT, text=answer["text"]),)
        return Guess(answer=line if answer["text"] else (), confidence=answer["score"])
    boxes = [box for box in answer["boxes"] if box["score"] >= least_score]
    marks = tuple(
        Mark(
            shape=Shape.BOX,
            points=tuple(np.divide(box["xyxy"], size * 2).clip(0, 1).round(6).tolist()),
            label=None if "text" in box else box["label"],
            text=box.get("text"),
        )
        for box in boxes
    )
    # Where many images hold nothing, taking those for the most doubtful would pick no others.
    return Guess(answer=marks, confidence=fmean(box["score"] for box in boxes) if boxes else 0.5)


def _trained(
    kind: MediaKind,
    table: Table,
    items: pd.DataFrame,
    samples: Sequence[Sample],
    spec: SelectionSpec,
    outputs: Path,
    media: Path,
) -> TrainingResult | None:
    """None while the labels are too few."""
    asked = TrainingSpec(**spec.model_dump(include=set(TrainingSpec.model_fields)))
    (checkpoint := outputs / "checkpoint").mkdir()
    try:
        require_trainable(check_media(table, items, Goal(target=spec.target, kind=kind.name), asked.options))
        return kind.train(samples, asked, outputs, Surroundings(checkpoint, media, lambda _: None))
    except Refusal as refusal:
        print(f"No model was trained: {str(refusal).splitlines()[0]}")
        return None


def _starter(kind: MediaKind, spec: SelectionSpec, scratch: Path) -> Model | None:
    if kind.starter is None:
        return None
    kind.starter(scratch / "starter", spec.shape is not Shape.TEXT)
    return load_model(scratch / "starter")


def _guesses(model: Model, files: pd.DataFrame, media: Path, least: int, seconds: float) -> Iterator[Guess]:
    """For the first `least` files, and for more while there is time."""
    end, head = time.monotonic() + seconds, model.manifest.head
    for done, (md5, width, height) in enumerate(files[[MD5, WIDTH, HEIGHT]].to_numpy()):
        if done >= least and time.monotonic() > end:
            return
        (answer,) = model.predict([{FILE: media / md5}])
        yield guess_of(answer, (width, height), (head and head.threshold) or 0)


def _accuracy(test: Scores) -> float:
    """The kind's own metric if higher is better, and otherwise what an error rate leaves."""
    return test.value if signed(test.metric, 1) < 0 else max(0.0, 1 - test.value)

"""Where a model's answers deserve less trust. Not the training's warnings, which may name files."""

from collections.abc import Iterator, Sequence
from typing import Any

from noria_components.capabilities.facts import Facts
from noria_components.tables.schema import RECOMMENDATION
from noria_components.training.media_records import ClassScore
from noria_components.training.records import Confusion, Diagnostics, TrainingResult
from noria_core.database.tables import Training
from noria_core.states import Made

_ALWAYS_A_CLASS = "It always answers with one of its classes, even where none fits."
_FEW_TEST_ROWS = 100
_FEW_CLASS_ROWS = 10
_LOW_RECALL = _LOW_PRECISION = 0.5


def caveats_of(manifest: dict[str, Any], result: TrainingResult | None, found: Diagnostics) -> Iterator[str]:
    if result:
        yield from _of_scores(result)
    if found.confusion:
        yield from _of_classes(found.confusion, manifest["classes"])
    yield from _of_boxes(found.class_scores)
    yield from _of_head(manifest["head"]) if manifest.get("head") else _of_members(manifest)
    if manifest["kind"] == RECOMMENDATION:
        yield "It holds what each user took, and any key may ask for any user's list."
    yield from map(_of_weights, manifest.get("pretrained", ()))


def caveats_of_card(facts: Facts) -> Iterator[str]:
    yield from filter(None, (facts.rules, facts.limits))
    yield "Its quality was measured on other data than yours. Try it on your own before you rely on it."


def caveats_of_making(training: Training | None) -> Iterator[str]:
    if training and training.made is not Made.TRAINED and not training.scores:
        yield "It came without labelled data, so it has no scores. Try it on your own before you rely on it."
    elif training and training.made is Made.IMPORTED:
        yield "It was trained elsewhere. If it met its test rows there, its scores are too high."
    else:
        yield "Its scores hold for data like that which it was trained on."


def _of_scores(result: TrainingResult) -> Iterator[str]:
    if result.test.loss >= result.baseline.loss:
        yield "It does no better than a trivial baseline on its test rows."
    if result.test_rows < _FEW_TEST_ROWS:
        yield f"The test split has only {result.test_rows} of the rows, so its scores are rough."


def _of_members(manifest: dict[str, Any]) -> Iterator[str]:
    yield from dict.fromkeys(filter(None, map(_of_step, manifest["preprocessing"])))
    if manifest["classes"]:
        yield _ALWAYS_A_CLASS
    if manifest.get("recall"):
        yield "A row that repeats a training row is answered with that row's target."
    if manifest.get("decision"):
        yield "A threshold or class weights choose its label, which need not be the likeliest class."


def _of_head(head: dict[str, Any]) -> Iterator[str]:
    if "forecast" in head["fields"]:
        yield "It holds each series up to its training. Send the values since then with each request."
    elif head["together"]:
        yield "It judges a row by the earlier rows of the same request, so send those too."
    if "score" in head["fields"] and "label" in head["fields"]:
        yield "An anomaly is a rare row, which need not be a fault."
    if "probabilities" in head["fields"]:
        yield _ALWAYS_A_CLASS
    if "distance" in head["fields"]:
        yield "Each version numbers its clusters afresh."
    if "text" in head["fields"] and "boxes" not in head["fields"]:
        yield "It reads each image as one line of text, so cut a page into lines first."
    elif "text" in head["fields"]:
        yield "It reads a page row by row, so columns that stand side by side are mixed."
    elif "boxes" in head["fields"]:
        yield "It finds only objects of its own classes, and may miss small or hidden ones."
        if sure := head["threshold"]:
            yield f"Boxes with a score under {sure:.2f} are doubtful. Leave them out to count objects."


def _of_weights(weights: dict[str, Any]) -> str:
    name, licence = weights["name"], weights["licence"]
    if licence:
        return f"It builds on the weights {name}, whose licence ({licence}) goes with it."
    return f"It builds on the weights {name}. Look up their licence, which goes with it."


def _of_boxes(scores: Sequence[ClassScore]) -> Iterator[str]:
    for score in scores:
        if score.boxes < _FEW_CLASS_ROWS:
            yield f'The class "{score.label}" was tested on under {_FEW_CLASS_ROWS} boxes.'
        elif score.ap50 < _LOW_PRECISION:
            yield f'Its average precision for the class "{score.label}" is only {score.ap50:.0%}.'


def _of_classes(confusion: Confusion, classes: list[str]) -> Iterator[str]:
    for at, (label, counts) in enumerate(zip(confusion.classes, confusion.counts, strict=True)):
        if label not in classes:
            continue
        if (rows := sum(counts)) < _FEW_CLASS_ROWS:
            yield f'The class "{label}" was tested on under {_FEW_CLASS_ROWS} rows.'
        elif counts[at] < _LOW_RECALL * rows:
            yield f'It finds only {counts[at] / rows:.0%} of the class "{label}".'


def _of_step(step: dict[str, Any]) -> str | None:
    match step["step"]:
        case "category":
            return "A category that training never saw counts as a missing value."
        case "text-embedding":
            return f"It reads only the first {step['tokens']} tokens of a text."
        case "image-embedding":
            return f"It sees each image at {step['side']} by {step['side']} pixels, so finer detail is lost."
        case "sound-embedding":
            return "It gives one class for a whole sound, and hears nothing above 8 kHz."
    return None

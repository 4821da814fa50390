"""What is wrong or odd about a set's texts. Empty boxes, and those outside, were dropped when it was read."""

from collections.abc import Iterator, Sequence

from noria_components.detection.truth import size_of
from noria_components.kinds.reading import FINDERS
from noria_components.labels.answers import Shape
from noria_components.neural.samples import Sample
from noria_components.ocr.truth import is_page, plain, true_text, written
from noria_components.tables.schema import Problem
from noria_components.tables.wording import error, listed, note, warning
from noria_components.training.options import Options

# In a square of the line's height. Condensed print has about three.
_MOST_LETTERS = 6


def check(samples: Sequence[Sample], options: Options) -> list[Problem]:
    return [*_of_layout(samples, options), *_of_texts(samples), *_of_letters(samples)]


def _of_layout(samples: Sequence[Sample], options: Options) -> Iterator[Problem]:
    pages = [one.name for one in samples if is_page(one)]
    lines = [one.name for one in samples if not is_page(one) and true_text(one)]
    if pages and lines:
        yield error(
            f"Some images have boxes ({listed(pages, 3)}), and others only a text ({listed(lines, 3)}). "
            "A model reads either pages or single lines. Train on each sort apart.",
            "label",
        )
    if not pages and (named := [name for name in options.algorithms if name in FINDERS]):
        yield error(
            f"Only pages with boxes can train {listed(named)}, and these are single lines. "
            "Name crnn, densenet or pretrained with --algorithm."
        )
    for part, is_test in (("training", False), ("test", True)):
        if not any(true_text(one) for one in samples if one.is_test == is_test):
            yield error(f"No {part} image has any text. Label more images.", "label")


def _of_texts(samples: Sequence[Sample]) -> Iterator[Problem]:
    if blank := [one.name for one in samples if not true_text(one)]:
        yield note(f"Images with an empty text, which count as blank: {listed(blank)}.", "label")
    if untyped := [one.name for one in samples if _has_untyped_box(one)]:
        yield warning(
            f"Pages with a box that has no text: {listed(untyped)}. What is read there counts as an error. "
            "Type its text, or delete it.",
            "label",
        )
    if crowded := [one.name for one in samples if _is_crowded(one)]:
        yield warning(
            f"Images with a text too long for one line of that size: {listed(crowded)}. Check that it is the "
            "right text, and give each line its own image or box.",
            "label",
        )


def _of_letters(samples: Sequence[Sample]) -> Iterator[Problem]:
    learnt = {letter for one in samples if not one.is_test for letter in true_text(one)}
    tested = {letter for one in samples if one.is_test for letter in true_text(one) if not letter.isspace()}
    if unseen := sorted(tested - learnt):
        yield warning(
            f"Characters that only test images have: {listed(unseen, 20)}. A recogniser that is trained here "
            "cannot read them. Label more images.",
            "label",
        )


def _has_untyped_box(sample: Sample) -> bool:
    return any(mark.shape is not Shape.TEXT and not plain(mark.text) for mark in sample.marks)


def _is_crowded(sample: Sample) -> bool:
    lines = [(region.line_size, text) for region, text in written(sample)]
    return any(
        len(text) > _MOST_LETTERS * max(width / height, 0.5)
        for (width, height), text in lines or [(size_of(sample), true_text(sample))]
    )

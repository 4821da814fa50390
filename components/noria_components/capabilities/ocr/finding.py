"""Follows a template's rules over the lines that were read."""

import contextlib
import functools
import itertools
import re
import time
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from noria_components.capabilities.ocr.pages import Line, Page, edges_of
from noria_components.capabilities.ocr.templates import Form, Rule, compiled
from noria_components.capabilities.ocr.values import Shape, shape_of
from noria_components.runtime.ocr.regions import rows_of
from noria_components.runtime.values import InputError

MOST_CPU_S = 5.0

_LONGEST_ROW, _OPENING = 1000, 10_000
_FILLER = " \t:#.-/"


@dataclass(frozen=True)
class Strip:
    """Lines in a row. Their text has a tab between two, and narrow forms for full-width signs."""

    page: Page
    lines: Sequence[Line]

    @functools.cached_property
    def pieces(self) -> list[str]:
        return [unicodedata.normalize("NFKC", line.text) for line in self.lines]

    @functools.cached_property
    def text(self) -> str:
        return "\t".join(self.pieces)[:_LONGEST_ROW]

    def under(self, start: int, end: int) -> list[Line]:
        ends = itertools.accumulate(len(piece) + 1 for piece in self.pieces)
        placed = zip(self.lines, self.pieces, ends, strict=True)
        return [line for line, piece, to in placed if start < to - 1 and end > to - 1 - len(piece)]


@dataclass(frozen=True)
class Found:
    text: str
    value: str
    page: Page
    lines: Sequence[Line]


def strips_of(pages: Iterable[Page]) -> list[Strip]:
    return [
        Strip(page, [page.lines[place] for place in row])
        for page in pages
        for row in rows_of([line.region for line in page.lines])
    ]


@functools.lru_cache(maxsize=10_000)
def any_of(words: tuple[str, ...]) -> re.Pattern[str]:
    """Whatever their case and their spaces, but not inside a longer Latin word."""
    spelt = ("".join(unicodedata.normalize("NFKC", word).split()) for word in words)
    patterns = [
        "(?<![a-z])" * _is_latin(word[0])
        + r"\s*".join(map(re.escape, word))
        + "(?![a-z])" * _is_latin(word[-1])
        for word in sorted(filter(None, spelt), key=len, reverse=True)
    ]
    return re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)


def _is_latin(letter: str) -> bool:
    return letter.isascii() and letter.isalpha()


def recognised(signs: Mapping[str, Sequence[str]], strips: Sequence[Strip]) -> str | None:
    """The template with the most signs on the page. It takes two, where a template has that many."""
    text = "\n".join(strip.text for strip in strips)[:_OPENING]
    counts = {name: sum(bool(any_of((sign,)).search(text)) for sign in own) for name, own in signs.items()}
    enough = [name for name, count in counts.items() if count >= max(1, min(2, len(signs[name])))]
    return max(enough, key=counts.__getitem__, default=None)


class Search:
    def __init__(self, form: Form, strips: Sequence[Strip]) -> None:
        self._form, self._strips, self._found = form, strips, dict[str, Found]()
        self._labels = any_of(
            tuple(label for field in form.fields for rule in field.find for label in rule.after + rule.below)
        )
        self._deadline = time.thread_time() + MOST_CPU_S

    def fields(self) -> dict[str, Found]:
        for field in self._form.fields:
            shape = shape_of(field.type, self._form.month_first)
            tried = (
                self._follow(rule, Shape(rule.pattern or shape.pattern, shape.plain)) for rule in field.find
            )
            if found := next(filter(None, tried), None):
                self._found[field.name] = found
        return self._found

    def _follow(self, rule: Rule, shape: Shape) -> Found | None:
        if rule.of:
            return self._within(self._found[rule.of], shape) if rule.of in self._found else None
        candidates = self._candidates(rule, shape)
        if isinstance(rule.pick, int):
            found = next(itertools.islice(candidates, rule.pick - 1, None), None)
        elif rule.pick == "first":
            found = next(filter(None, candidates), None)
        else:
            every = list(filter(None, candidates))[::-1]
            by_height = rule.pick == "tallest"
            found = max(every, key=lambda one: by_height * one.lines[0].region.height, default=None)
        return self._continued(found, rule.lines, shape) if found else None

    def _candidates(self, rule: Rule, shape: Shape) -> Iterator[Found | None]:
        """One for each label, with None where it has no value. Without labels, one for each value."""
        labels = any_of(rule.after or rule.below)
        for strip in itertools.takewhile(lambda one: not any_of(rule.until).search(one.text), self._strips):
            self._mind_the_time()
            if any_of(rule.unless).search(strip.text):
                continue
            if not (rule.after or rule.below):
                alone = [strip] if shape.pattern else [Strip(strip.page, [line]) for line in strip.lines]
                yield from filter(None, (self._value(one, 0, shape) for one in alone))
            for label in labels.finditer(strip.text):
                self._mind_the_time()
                yield self._labelled(strip, label, rule, shape)

    def _labelled(self, strip: Strip, label: re.Match[str], rule: Rule, shape: Shape) -> Found | None:
        anchor, page = strip.under(*label.span())[-1], strip.page
        if rule.below:
            return self._value(Strip(page, _beneath(anchor, page)[:1]), 0, shape)
        # A bilingual document gives a label twice.
        start = _past_filler(strip.text, label.end())
        while again := label.re.match(strip.text, start):
            start = _past_filler(strip.text, again.end())
        if found := self._value(strip, label.end() if shape.pattern else start, shape):
            return found
        askew = [line for line in _to_the_right(anchor, page) if line not in strip.lines]
        return self._value(Strip(page, askew[:1]), 0, shape) if start == len(strip.text) else None

    def _value(self, strip: Strip, start: int, shape: Shape) -> Found | None:
        for begin, end in self._spans(strip.text, start, shape.pattern):
            text = strip.text[begin:end].replace("\t", " ").strip()
            with contextlib.suppress(ValueError):
                if text:
                    return Found(text, shape.plain(text), strip.page, strip.under(begin, end))
        return None

    def _spans(self, text: str, start: int, pattern: str | None) -> Iterator[tuple[int, int]]:
        """A text without a pattern ends with its line, or at the next label."""
        if pattern is None:
            start = _past_filler(text, start)
            label = self._labels.search(text, start)
            yield start, min(label.start() if label else len(text), (text + "\t").index("\t", start))
            return
        program = compiled(pattern)
        for match in itertools.islice(program.finditer(text[start:]), 10):
            begin, end = match.span(min(1, program.groups))
            yield start + begin, start + end

    def _within(self, whole: Found, shape: Shape) -> Found | None:
        strip = Strip(whole.page, [replace(whole.lines[0], text=whole.value)])
        found = self._value(strip, 0, shape)
        return replace(found, lines=whole.lines) if found else None

    def _continued(self, found: Found, most: int, shape: Shape) -> Found:
        """With the lines under it, up to the next label or gap."""
        while len(found.lines) < most and (below := _beneath(last := found.lines[-1], found.page)):
            text = Strip(found.page, below[:1]).text
            row = next(
                strip for strip in self._strips if strip.page is found.page and below[0] in strip.lines
            )
            before = Strip(found.page, row.lines[: row.lines.index(below[0]) + 1])
            near = [line for line in before.lines[-2:] if _gap(line, below[0]) < 4 * last.region.height]
            if self._labels.search(Strip(found.page, near).text) or shape.pattern:
                break
            joined = found.text + " " * (found.text[-1].isascii() and text[0].isascii()) + text
            found = Found(joined, shape.plain(joined), found.page, [*found.lines, below[0]])
        return found

    def _mind_the_time(self) -> None:
        if time.thread_time() > self._deadline:
            raise InputError(
                f'The template "{self._form.name}" takes over {MOST_CPU_S:g} seconds on this document. '
                "Give it fewer or simpler patterns."
            )


def _past_filler(text: str, start: int) -> int:
    return len(text) - len(text[start:].lstrip(_FILLER))


def _gap(line: Line, later: Line) -> float:
    return edges_of(later.region)[0] - edges_of(line.region)[2]


def _beneath(line: Line, page: Page) -> list[Line]:
    """The nearest first, within a line's height."""
    own = line.region
    near = [
        other
        for other in page.lines
        if own.height / 2 < other.region.y - own.y < 1.5 * own.height + other.region.height / 2
        and abs(other.region.x - own.x) < (other.region.width + own.width) / 2
    ]
    return sorted(near, key=lambda other: (round((other.region.y - own.y) / own.height), other.region.x))


def _to_the_right(line: Line, page: Page) -> list[Line]:
    """The most level first. A printer fills a form a little above or below its labels."""
    own = line.region
    near = [
        other
        for other in page.lines
        if _gap(line, other) > -own.height
        and abs(other.region.y - own.y) < 0.9 * own.height
        and other is not line
    ]
    return sorted(near, key=lambda other: abs(other.region.y - own.y))

"""Finds triples in a text. Each pair of a sentence's names is put to the inference model in statements."""

import re
from collections.abc import Iterator
from itertools import islice, permutations
from pathlib import Path
from typing import NamedTuple

from noria_components.capabilities.knowledge.cards import SLOT, Extracted, Extraction, Found
from noria_components.capabilities.knowledge.graph import OnGraph
from noria_components.capabilities.knowledge.terms import spelt
from noria_components.capabilities.language.entities import EntityFinder
from noria_components.capabilities.language.inference import Inference
from noria_components.capabilities.language.sentences import Piece, has_han, sentences
from noria_core.errors import TooLarge

MOST_STATEMENTS = 300

PERSON, BODY, PLACE, THING, DATE = "person", "organisation", "place", "other", "date"
_ANY = (PERSON, BODY, PLACE, THING, DATE)
_DATE = re.compile(r"(?<![\d.,-])(?:1\d|20)\d\d(?:-\d\d-\d\d|年(?:\d\d?月(?:\d\d?日)?)?|(?![\w%]|[.,]\d))")


class Pattern(NamedTuple):
    relation: str
    subjects: tuple[str, ...]
    objects: tuple[str, ...]
    english: str
    chinese: str


def _usual(
    relation: str, subjects: tuple[str, ...], objects: tuple[str, ...], english: str, chinese: str
) -> Pattern:
    return Pattern(
        relation, subjects, objects, f"{{subject}} {english} {{object}}.", f"{{subject}}{chinese}{{object}}。"
    )


USUAL = (
    _usual("located_in", (BODY, PLACE), (PLACE,), "is located in", "位于"),
    _usual("founded_in", (BODY,), (DATE,), "was founded in", "成立于"),
    _usual("founded_by", (BODY,), (PERSON,), "was founded by", "的创始人是"),
    _usual("owns", (BODY,), (BODY,), "owns", "拥有"),
    _usual("supplies", (BODY,), (BODY,), "is a supplier of", "供货给"),
    _usual("makes", (BODY,), (THING,), "makes", "生产"),
    _usual("works_for", (PERSON,), (BODY,), "works for", "任职于"),
    _usual("born_in", (PERSON,), (PLACE,), "was born in", "出生于"),
    _usual("born_on", (PERSON,), (DATE,), "was born in", "出生于"),
)


class Name(NamedTuple):
    start: int
    end: int
    text: str
    sorts: tuple[str, ...]
    entity: str
    """As the graph has it, if it has."""


class Statement(NamedTuple):
    sentence: Piece
    subject: Name
    object: Name
    relation: str
    text: str


class Extractor(OnGraph):
    def __init__(self, weights: Path) -> None:
        self._finder, self._inference = EntityFinder(weights), Inference(weights)

    def answer(self, row: Extraction) -> Extracted:
        patterns = tuple(map(_own, row.relations)) or USUAL
        asked = list(islice(statements(row.text, self._names(row.text), patterns), MOST_STATEMENTS + 1))
        if len(asked) > MOST_STATEMENTS:
            raise TooLarge(f"Its names make over {MOST_STATEMENTS} statements to judge. Send a shorter text.")
        shares = (
            self._inference.entailment([(one.sentence.text, one.text) for one in asked]).tolist()
            if asked
            else []
        )
        return Extracted(triples=chosen(asked, shares, row.least))

    def _names(self, text: str) -> list[Name]:
        """The graph's names come first, unless one is only part of a longer name."""
        graph = self.graph
        found = [
            Name(one.start, one.end, one.text, (one.label or THING,), one.text)
            for one in self._finder.find(text)
        ]
        found += [
            Name(*date.span(), date[0], (DATE,), date[0].removesuffix("年") if len(date[0]) == 5 else date[0])
            for date in _DATE.finditer(text)
        ]
        for mention in graph.names.find(text):
            start, end, candidates, _ = mention
            crossed = [one for one in found if one.start < end and start < one.end]
            if not graph.is_class(mention) and all(len(one.text) <= end - start for one in crossed):
                sorts = next((one.sorts for one in crossed if len(one.text) == end - start), _ANY[:-1])
                entity = text[start:end] if candidates[1:] else spelt(candidates[0])
                found = [one for one in found if one not in crossed] + [
                    Name(start, end, text[start:end], sorts, entity)
                ]
        return sorted(found)


def _own(sentence: str) -> Pattern:
    return Pattern(" ".join(SLOT.sub(" ", sentence).split()).strip(" .。"), _ANY, _ANY, sentence, sentence)


def statements(text: str, names: list[Name], patterns: tuple[Pattern, ...]) -> Iterator[Statement]:
    for sentence in sentences(text):
        own = {one.entity: one for one in names if sentence.start <= one.start and one.end <= sentence.end}
        for subject, other in permutations(own.values(), 2):
            for one in patterns if subject.sorts != (DATE,) else ():
                if set(subject.sorts) & set(one.subjects) and set(other.sorts) & set(one.objects):
                    said = _filled(
                        one.chinese if has_han(sentence.text) else one.english, subject.text, other.text
                    )
                    yield Statement(sentence, subject, other, one.relation, said)


def _filled(pattern: str, subject: str, other: str) -> str:
    return SLOT.sub(lambda slot: subject if slot[1] == "subject" else other, pattern)


def chosen(asked: list[Statement], shares: list[float], least: float) -> list[Found]:
    """In a sentence, each pair of names and each date gets only its likeliest triple."""
    best: dict[tuple[int, frozenset[str]], tuple[float, Statement]] = {}
    for share, one in zip(shares, asked, strict=True):
        ends = (one.object,) if one.object.sorts == (DATE,) else (one.subject, one.object)
        pair = one.sentence.start, frozenset(end.entity for end in ends)
        if share >= least and (pair not in best or share > best[pair][0]):
            best[pair] = share, one
    return [
        Found(
            subject=one.subject.entity,
            relation=one.relation,
            object=one.object.entity,
            score=share,
            sentence=one.sentence.text,
        )
        for share, one in best.values()
    ]

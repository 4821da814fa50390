"""Finds where a question names a relation, and reads from the order of its words which end is asked for."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pyoxigraph import NamedNode

from noria_components.capabilities.knowledge.mentions import Word, words

_SMALL = frozenset({"a", "an", "at", "by", "for", "has", "in", "is", "of", "on", "the", "to", "was", "with"})
_ASKING = frozenset({"are", "did", "do", "does", "s", "were", "what", "where", "which", "who", "whom"})
_ASKING_IN_CHINESE = frozenset("的是谁哪里儿什么在个些了吗呢被")
_ENDING = re.compile(r"(?<=\w{3})(ied|ier|ing|ed|er|or|e|y)$")
_BEFORE_A_NOUN = ("the", "a", "an", "s")
_TURNED = re.compile("[被受由]|是.+的$")


class Naming(NamedTuple):
    """A relation's wording, found in a question's words from `first` up to `last`."""

    relation: NamedNode
    wording: list[Word]
    first: int
    last: int


def namings(question: list[Word], wordings: Iterable[tuple[NamedNode, str]]) -> list[Naming]:
    """Without those that lie within a longer one."""
    places = [place for place, word in enumerate(question) if word.folded not in _SMALL]
    stems, found = [_stem(question[place]) for place in places], []
    for relation, text in wordings:
        wording = words(text)
        wanted = [_stem(word) for word in wording if word.folded not in _SMALL]
        for at in range(len(stems)) if wanted else ():
            if stems[at : at + len(wanted)] == wanted:
                found.append(Naming(relation, wording, places[at], places[at + len(wanted) - 1] + 1))
    spans = {(one.first, one.last) for one in found}
    inner = {one for one in spans for other in spans - {one} if other[0] <= one[0] and one[1] <= other[1]}
    return [one for one in found if (one.first, one.last) not in inner]


def says_something(word: Word) -> bool:
    return not any(word.folded in empty for empty in (_SMALL, _ASKING, _ASKING_IN_CHINESE))


def _stem(word: Word) -> str:
    return _ENDING.sub("", word.key)


def is_forward(question: list[Word], topic: int, naming: Naming) -> bool:
    """Whether the question goes from the relation's subject to its object. Its entity ends at `topic`."""
    said = ["", *(word.folded for word in question), ""]
    before, after, leads = said[naming.first], said[naming.last + 1], topic < naming.first
    end = naming.wording[-1]
    if not end.folded.isascii():
        between = "".join(word.folded for word in question[topic + 1 : naming.first])
        # X是谁的经理, X被谁收购, X是谁制造的, and X的供应商 where the relation is 供应.
        turned = _TURNED.search(between + "的" * (after == "的")) or (
            before == "的" and after in tuple("商者方人")
        )
        return leads != bool(turned)
    if after == "of" or before in _BEFORE_A_NOUN:
        # "The owner of X" and "X's owner", but not "X is the owner of".
        has_it = not (leads and after == "of")
        return has_it == (end.folded == "by" or end.key == question[naming.last - 1].key)
    acts = leads != (after == "by")
    return acts != (end.folded == "by" or end.folded.endswith(("er", "or")))

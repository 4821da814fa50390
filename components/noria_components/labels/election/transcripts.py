"""Transcripts, lined up word by word and settled slot by slot, in the manner of ROVER."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice, zip_longest

from rapidfuzz.distance import LCSseq, Levenshtein

from noria_components.labels.answers import folded
from noria_components.labels.election.counting import Verdict, count
from noria_components.labels.election.questions import commonest
from noria_components.labels.election.records import Rule

# Thai, Chinese and Japanese put no spaces between words, so each character is a word here.
_UNSPACED = "\u0e00-\u0e7f\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
# A word keeps the space before it.
_WORD = re.compile(rf"\s*(?:[{_UNSPACED}]|[^\s{_UNSPACED}]+)")
_SPACED = re.compile(rf"[^\s{_UNSPACED}]")
# Each voter's word at one place, or "" for none.
_Slot = dict[str, str]
_key = lru_cache(maxsize=65_536)(folded)


def settle_texts(texts: Sequence[Mapping[str, str]], rule: Rule) -> list[tuple[str, list[Verdict]]]:
    """For each set of transcripts by voter: the settled text, and the verdicts on its slots."""
    aligned = [_aligned(_words(written)) for written in texts]
    questions = [{voter: _key(word) for voter, word in slot.items()} for slots in aligned for slot in slots]
    verdicts = iter(count(questions, rule).verdicts)
    settled = []
    for slots in aligned:
        own = list(islice(verdicts, len(slots)))
        settled.append(("".join(map(_spelling, slots, own)).strip(), own))
    return settled


def _spelling(slot: _Slot, verdict: Verdict) -> str:
    return commonest(word for word in slot.values() if _key(word) == verdict.choice)


def _words(texts: Mapping[str, str]) -> dict[str, list[str]]:
    """Transcripts that differ only in case or spacing are split alike."""
    keys = {voter: folded(text) for voter, text in texts.items()}
    split = {}
    for key in set(keys.values()):
        text = commonest(text.strip() for voter, text in texts.items() if keys[voter] == key)
        split[key] = _WORD.findall(f" {text}" if _SPACED.match(text) else text)
    return {voter: split[key] for voter, key in keys.items()}


def _aligned(words: Mapping[str, list[str]]) -> list[_Slot]:
    """Voters join one by one, the most central first."""

    def distance(voter: str) -> int:
        return sum(Levenshtein.distance(words[voter], other) for other in words.values())

    slots: list[_Slot] = []
    for voter in sorted(words, key=distance):
        slots = _joined(slots, voter, words[voter])
    return [dict.fromkeys(words, "") | slot for slot in slots]


def _joined(slots: Sequence[_Slot], voter: str, said: Sequence[str]) -> list[_Slot]:
    """Words go to the slots that already hold them. The others fill the slots between, or new ones."""
    keys = [_key(word) for word in said]
    wanted = set(keys)
    held = [commonest([key for key in map(_key, slot.values()) if key in wanted] or [""]) for slot in slots]
    joined, next_slot, next_word = [], 0, 0
    for slot_at, word_at, size in LCSseq.editops(held, keys).as_matching_blocks():
        between = zip_longest(slots[next_slot:slot_at], said[next_word:word_at])
        next_slot, next_word = slot_at + size, word_at + size
        for slot, word in chain(between, zip(slots[slot_at:next_slot], said[word_at:next_word], strict=True)):
            joined.append((slot or {}) | ({voter: word} if word else {}))
    return joined

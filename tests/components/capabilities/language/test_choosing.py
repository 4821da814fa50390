"""What the adapters make of a model's scores."""

import numpy as np
import pytest
from pydantic import ValidationError

from noria_components.capabilities.language.cards import Choice, Correction
from noria_components.capabilities.language.classifying import feelings
from noria_components.capabilities.language.encoding import unit
from noria_components.capabilities.language.entities import names
from noria_components.capabilities.language.homophones import sounds
from noria_components.capabilities.language.keywords import varied
from noria_components.capabilities.language.network import windows
from noria_components.capabilities.language.spelling import corrected
from noria_components.capabilities.language.summaries import covering

TWINS_AND_ANOTHER = unit(np.array([[1, 0.1], [1, 0.11], [0, 1]], np.float32))


@pytest.mark.parametrize("overlap", [0, 4])
def test_windows_cover_every_token_and_none_is_too_long(overlap):
    for length in range(80):
        parts = [range(length)[window] for window in windows(length, 10, overlap)]
        assert {token for part in parts for token in part} == set(range(length))
        assert all(min(overlap + 1, length) <= len(part) <= 10 for part in parts)


def test_tagged_words_are_joined_into_names():
    tags, text = ["O", "B-PER", "I-PER", "I-LOC"], "a b c d e f"
    shares = np.eye(4, dtype=np.float32)[[1, 2, 1, 3, 0, 3]] * np.array([[1], [0.5], [1], [1], [1], [1]])
    found = names(text, [(at, at + 1) for at in range(0, 11, 2)], shares, tags)
    assert [(one.text, one.label, one.score) for one in found] == [
        ("a b", "person", 0.5),
        ("c", "person", 1),
        ("d", "place", 1),
        ("f", "place", 1),
    ]


def test_keywords_and_summaries_do_not_say_one_thing_twice():
    whole = unit(np.array([1, 0.8], np.float32))
    assert [place for place, _ in varied(TWINS_AND_ANOTHER, whole, 2)] == [1, 2]
    assert covering(TWINS_AND_ANOTHER, whole, 2)[1] == 2
    assert covering(TWINS_AND_ANOTHER, whole, 9) == [0, 1, 2]
    assert varied(TWINS_AND_ANOTHER[:0], whole, 2) == []


@pytest.mark.parametrize(
    ("pleased", "displeased", "label"),
    [(0.9, 0.1, "positive"), (0.1, 0.9, "negative"), (0.1, 0.1, "neutral"), (0.9, 0.9, "neutral")],
)
def test_a_text_is_neutral_with_no_feeling_or_with_both(pleased, displeased, label):
    shares = feelings(pleased, displeased)
    assert max(shares, key=shares.get) == label
    assert sum(shares.values()) == pytest.approx(1)


def test_corrections_change_only_their_places_and_spare_own_words():
    found = [(12, 13, "气"), (1, 4, "the"), (5, 10, "noise")]
    text = "😀teh noria，天汽"
    found = [Correction(start=a, end=b, text=text[a:b], label=to) for a, b, to in found]
    answer = corrected(text, found, ["Noria"])
    assert answer.corrected == "😀the noria，天气"
    assert [one.label for one in answer.corrections] == ["the", "气"]


def test_characters_sound_alike_whatever_their_tone_or_accent():
    assert sounds("汽") & sounds("七")
    assert sounds("知") & sounds("资")
    assert not sounds("汽") & sounds("天")
    assert not sounds("[UNK]")


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"labels": ["a", "b", "a "]}, 'names "a" twice'),
        ({"labels": ["a"]}, "at least 2"),
        ({"labels": ["a", "b"], "template": "It is about {0}."}, "must hold {} once"),
    ],
)
def test_labels_that_cannot_be_told_apart_are_refused(options, fault):
    with pytest.raises(ValidationError) as refusal:
        Choice(text="a", **options)
    assert fault in str(refusal.value)

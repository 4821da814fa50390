import pytest

from noria_components.capabilities.language.word_lists import WordList

LISTED = WordList(
    [
        ("赌博", "gambling"),
        ("禁止赌博", "safe"),
        ("bet", "gambling"),
        ("Free Money", "fraud"),
        ("a$$", "abuse"),
        ("🔞", "adult"),
        ("\u0301", "nothing"),
    ]
)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("😀来赌博吧", ["赌博"]),
        ("赌 * 博，赌\u200b博", ["赌 * 博", "赌\u200b博"]),
        ("ＢＥＴ b.e.t bét 去bet吧 bet365", ["ＢＥＴ", "b.e.t", "bét", "bet", "bet"]),
        ("ß ﬁ FREE-money", ["FREE-money"]),
        ("a kick A$$ film 🔞", ["A$$", "🔞"]),
        ("a better alphabet, a tube tour", []),
        ("我跟他打赌，博士会来。", []),
        ("此处禁止赌博", []),
        ("禁止赌博，但赌博很多", ["赌博"]),
    ],
)
def test_listed_words_are_found_in_disguise_and_not_within_others(text, found):
    assert [text[hit.start : hit.end] for hit in LISTED.hits(text)] == found


def test_a_hit_names_its_entry():
    (hit,) = LISTED.hits("freemoney")
    assert (hit.word, hit.label) == ("Free Money", "fraud")

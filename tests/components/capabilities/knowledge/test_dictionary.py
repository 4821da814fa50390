import pytest

from noria_components.capabilities.knowledge.cards import LookUp
from noria_components.capabilities.knowledge.dictionary import Dictionary, marked


@pytest.fixture(scope="module")
def look_up():
    dictionary = Dictionary(None)
    return lambda text, **options: dictionary.answer(LookUp(text=text, **options)).entries


def test_a_word_comes_with_all_its_readings(look_up):
    assert {one.pinyin for one in look_up("行")} == {"háng", "xíng"}


@pytest.mark.parametrize(
    "text",
    [
        "画蛇添足",
        " 畫蛇添足\n",
        "画？添?",
        "*添足",
        "huashe tianzu",
        "huà shé tiān zú",
        "hua4she2tian1zu2",
        "legs on a snake",
    ],
)
def test_an_idiom_is_found_by_characters_pattern_pinyin_or_meaning(look_up, text):
    assert [(one.simplified, one.pinyin) for one in look_up(text, idioms=True)] == [
        ("画蛇添足", "huà shé tiān zú")
    ]


def test_tones_narrow_a_search_and_an_exact_meaning_comes_first(look_up):
    assert {one.pinyin.lower() for one in look_up("lv4 se4")} == {"lǜ sè"}
    assert "panda" in look_up("Panda")[0].meanings
    assert look_up("成语", idioms=True) == look_up("[龙*") == []


def test_tone_marks_go_on_the_right_vowel():
    assert marked("liu2 gui4 zhou1 xiao3 nu:e4 Er4 de5 T") == "liú guì zhōu xiǎo nüè Èr de T"

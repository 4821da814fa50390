import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noria_components.capabilities.language.cards import OwnWord, Passage
from noria_components.capabilities.language.entities import chinese_names
from noria_components.capabilities.language.fields import proposals
from noria_components.capabilities.language.keywords import noun_phrases
from noria_components.capabilities.language.sentences import is_chinese, sentences
from noria_components.capabilities.language.tagging import Tagger
from noria_components.capabilities.language.words import Segmentation, Segmenter
from noria_components.capabilities.shelves import stock

FAMILY = "👨‍👩‍👧"


@pytest.fixture(scope="module")
def segmenter():
    return Segmenter()


@pytest.fixture(scope="module")
def tagger():
    return Tagger()


@pytest.mark.parametrize(
    "expected",
    [
        "他说：“走吧。”|我没动！|为什么？",
        "Dr. Watts paid 3.5 dollars, e.g. in cash.| Really?!| See https://a.example/?q=1 now.",
        "A heading|\nA line that was\nwrapped.|\r\n\r\n好的!|Yes",
    ],
)
def test_sentences_end_where_a_reader_ends_them(expected):
    found = sentences(text := expected.replace("|", ""))
    assert [one.text for one in found] == [one.strip() for one in expected.split("|")]
    assert all(text[start:end] == words for start, end, words in found)


def test_a_text_is_chinese_by_most_of_its_words():
    assert is_chinese("这台 MacBook Pro 很好用")
    assert not is_chinese("The sign on the door said 出口")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("南京市长江大桥很长。", "南京市 长江大桥 很长 。"),
        ("这件T恤卖1,280.50元", "这件 T恤 卖 1,280.50 元"),
        (
            "请发到a.b@example.com或https://example.com/x?y=1。",
            "请 发到 a.b@example.com 或 https://example.com/x?y=1 。",
        ),
        ("I don't like the U.S. café's well-known tea.", "I do n't like the U.S. café 's well-known tea ."),
        (f"{FAMILY}👍🏽🇨🇳5G手机", f"{FAMILY} 👍🏽 🇨🇳 5G 手机"),
    ],
)
def test_words_numbers_addresses_and_emoji_stay_whole(segmenter, text, words):
    assert segmenter.cut(text) == words.split()


def test_the_shelfs_words_stay_whole_until_they_are_deleted(tmp_path):
    adapter, row = Segmentation(tmp_path), Passage(text="云帆智造发布了新品")
    shelf = stock(adapter, words=[OwnWord(word="云帆智造")])
    assert adapter.answer(row).words[0] == "云帆智造"
    adapter.restock(shelf.change([], [1]))
    assert adapter.answer(row).words[0] == "云帆"


def test_one_english_word_is_a_verb_or_a_noun_by_its_context(tagger):
    words = tagger.answer(Passage(text="I will book it. The book is red. 我们喜欢北京😀！")).words
    assert [word.label for word in words if word.text == "book"] == ["VERB", "NOUN"]
    assert [word.label for word in words[-5:]] == ["PRON", "VERB", "PROPN", "SYM", "PUNCT"]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from([FAMILY, *"北京𠮷T'’.。\n \u200d\u0301ßİ1%_\x1c", "n't", "the "]), min_size=1)
)
def test_every_character_is_in_one_word_at_its_place(tagger, segmenter, parts):
    text = "a" + "".join(parts)
    words = tagger.answer(Passage(text=text)).words
    assert all(text[word.start : word.end] == word.text for word in words)
    assert "".join(word.text for word in words) == "".join(segmenter.cut(text)) == "".join(text.split())


def test_a_chinese_firms_name_takes_in_its_place_and_trade(segmenter):
    text = f"{FAMILY}好。鲁迅在绍兴，深圳市云帆科技有限公司不在北京大学。这家公司很小。"
    found = [name for sentence in sentences(text) for name in chinese_names(segmenter, sentence)]
    assert [(text[name.start : name.end], name.label) for name in found] == [
        ("鲁迅", "person"),
        ("绍兴", "place"),
        ("深圳市云帆科技有限公司", "organisation"),
        ("北京大学", "organisation"),
    ]


def test_noun_phrases_are_given_once(tagger):
    text = "Solar panels are on the roof. We clean the solar panels. 今天我们讨论网络安全。"
    assert noun_phrases(tagger, text) == ["Solar panels", "roof", "网络安全"]


def test_a_proposed_value_leaves_out_the_fields_name(segmenter):
    text = "😀。月租金4,500元，地址：朝阳路18号。"
    found = proposals(segmenter, sentences(text)[1], "月租金")
    assert {"4,500元", "朝阳路18号"} <= {text[start:end] for start, end, _ in found}
    assert not any("月租金" in piece.text for piece in found)

"""Plain cases that each pretrained model must get right. They download about 2 GB."""

import pytest

from noria_components.capabilities.folder import write_folder
from noria_components.capabilities.language import cards
from noria_components.runtime import load_model

pytestmark = pytest.mark.frameworks


@pytest.fixture
def answers(tmp_path):
    def answers(card, *texts, **options):
        write_folder(card, tmp_path / card.name)
        return load_model(tmp_path / card.name).predict([{"text": text, **options} for text in texts])

    return answers


def test_sentiment_in_both_languages(answers):
    texts = ("这家店太棒了，我很喜欢。", "商店九点开门。", "太差了，我要退货。", "I love it.", "It is awful.")
    found = [one["label"] for one in answers(cards.SENTIMENT, *texts)]
    assert found == ["positive", "neutral", "negative", "positive", "negative"]


def test_names_keep_their_places_after_emoji_and_in_a_long_mixed_text(answers):
    text = "👨‍👩‍👧鲁迅生于绍兴。" + "It rained all day. " * 100 + "😀 Marie Curie lived in Paris."
    (answer,) = answers(cards.ENTITIES, text)
    assert [text[one["start"] : one["end"]] for one in answer["entities"]] == [
        "鲁迅",
        "绍兴",
        "Marie Curie",
        "Paris",
    ]


def test_spelling_mends_typos_and_leaves_names_and_addresses(answers):
    text = "😀今天天汽很好。Plese send the adress to Noria at helpp@example.com."
    (answer,) = answers(cards.SPELLING, text)
    assert answer["corrected"] == "😀今天天气很好。Please send the address to Noria at helpp@example.com."


def test_a_field_that_the_text_lacks_stays_empty(answers):
    (answer,) = answers(cards.TEXT_FIELDS, "😀这本书的价格是45元。", fields=["价格", "电话号码"])
    assert [field.get("text") for field in answer["fields"]] == ["45元", None]

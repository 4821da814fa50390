import re

import pytest

from noria.portal.extraction import template
from noria.portal.languages import catalogue_of, translate_message
from tests.furniture import furnish, pages_of
from tests.people import person

VALUES = re.compile(r"%\(\w+\)s|\{\d+\}")


def test_every_text_has_its_chinese_with_the_same_values():
    """`make translations` adds the new ones to the catalogue."""
    chinese, wanted = catalogue_of("zh-Hans"), [message for message in template() if message.id]
    assert len(wanted) > 700
    for message in wanted:
        translation = chinese.get(message.id, message.context)
        assert translation, message.id
        assert translation.string, message.id
        assert set(VALUES.findall(translation.string)) == set(VALUES.findall(message.id))


def test_the_checks_and_warnings_of_every_kind_for_files_are_to_be_translated():
    wanted = "\n".join(str(message.id) for message in template())
    for text in ("the same box twice", "a box that has no text", "too few files to set", "to fine-tune"):
        assert text in wanted


def test_a_refusal_is_translated_and_the_users_text_in_it_is_not():
    message = translate_message("zh-Hans", 'There is no scene "3 rows" in this workspace.')
    assert "场景" in message
    assert "3 rows" in message
    assert translate_message("zh-Hans", "Something new.") == "Something new."


@pytest.mark.parametrize(
    ("header", "word"),
    [("zh-CN,zh;q=0.9,en;q=0.8", "密码"), ("de,en;q=0.8,zh;q=0.5", "Password"), ("", "Password")],
)
def test_the_browsers_language_holds_until_one_is_chosen(portal, header, word):
    browser = portal.browser(headers={"Accept-Language": header})
    assert word in browser.get("/sign-in").text
    browser.get("/language/zh-Hans")
    assert "密码" in browser.get("/sign-in").text


def test_every_page_renders_in_chinese(portal, context, tmp_path):
    furnish(context, tmp_path)
    browser = portal.signed_in(person(context, "workspace-admin"), headers={"Accept-Language": "zh"})
    assert [
        url for url in pages_of("default") if "AI超市" not in browser.get(url).raise_for_status().text
    ] == []
    assert "待训练" in browser.get("/w/default/trainings").text

"""The shared checks, over every card. Those with large models are installed only by `make frameworks`."""

import re
from pathlib import Path
from typing import get_args

import pytest

from noria_components.capabilities import checks
from noria_components.capabilities.facts import Group
from noria_components.capabilities.records import Capability, Supplied
from noria_components.capabilities.registry import card_named
from noria_core.extensions import extension_names
from noria_pipelines.market.categories import SUBCATEGORIES
from tests.capability_table import table

CARDS = [card_named(name) for name in extension_names("capabilities")]
CAPABILITIES = [card for card in CARDS if isinstance(card, Capability)]
INSTALLABLE = [
    pytest.param(card, id=card.name, marks=() if card.small else pytest.mark.frameworks)
    for card in CAPABILITIES
    if not any(isinstance(source, Supplied) for source in card.weights)
]


@pytest.mark.parametrize("card", CARDS, ids=lambda card: card.name)
def test_its_card_is_complete(card):
    checks.check_card(card)
    assert getattr(card, "subcategory", "") in ("", *SUBCATEGORIES[card.group])


@pytest.mark.parametrize("card", CAPABILITIES, ids=lambda card: card.name)
def test_empty_silent_huge_corrupt_and_wrong_input_is_refused(card):
    checks.check_refusals(card)


@pytest.mark.parametrize("card", INSTALLABLE)
def test_it_installs_and_answers_in_its_declared_shape(card, tmp_path):
    checks.check(card, tmp_path / "model")


def test_every_group_has_a_card():
    assert {card.group for card in CARDS} == set(get_args(Group))


def test_the_table_in_the_docs_is_that_of_the_cards():
    page = (Path(__file__).parents[3] / "docs/capabilities.md").read_text(encoding="utf-8")
    found = re.search(r"^\| capability \| model \|.*?\n\n", page, re.MULTILINE | re.DOTALL)
    assert found[0] == table(), "Run: python -m tests.capability_table"

"""Finds the cards. None is imported until someone asks for it."""

import logging
from collections.abc import Iterator
from difflib import get_close_matches
from importlib.metadata import entry_points, requires

from packaging.requirements import Requirement

from noria_components.capabilities.records import Capability, Template
from noria_core.environments import building
from noria_core.environments.records import Environment
from noria_core.errors import NoriaError, NotFound, Refusal
from noria_core.extensions import extension_names, load_extension

_GROUP = "capabilities"
_unlisted: dict[str, Capability] = {}

logger = logging.getLogger(__name__)


def cards() -> Iterator[Capability | Template]:
    """A broken one of another package hides no other."""
    for name in extension_names(_GROUP):
        try:
            yield card_named(name)
        except NoriaError as error:
            logger.warning("%s", error)


def card_named(name: str) -> Capability | Template:
    if name in _unlisted:
        return _unlisted[name]
    if name not in (names := extension_names(_GROUP)):
        hint = "".join(f' Closest: "{one}".' for one in get_close_matches(name, names, 1))
        raise NotFound(f'There is no capability "{name[:100]}".{hint} `noria capabilities list` shows them.')
    try:
        card = load_extension(_GROUP, name)
    except Exception as error:
        raise NoriaError(f'The capability "{name}" cannot be imported: {error}') from error
    if not isinstance(card, Capability | Template) or card.name != name:
        raise NoriaError(f'The entry point "{name}" does not lead to a card of that name.')
    return card


def capability_named(name: str) -> Capability:
    if isinstance(card := card_named(name), Template):
        raise Refusal(f'"{name}" needs your data, so it has no model of its own. {card.advice}')
    return card


def remember(card: Capability) -> None:
    """Lets this process load the folders of a card that has no entry point yet."""
    _unlisted[card.name] = card


def environment_for(card: Capability) -> Environment | None:
    """The one that a guest must run it in. None if Noria's own packages have all that it needs."""
    if card.environment:
        return building.built_in(card.environment)
    environment = Environment(name=card.name, requirements=requirements_of(card))
    return None if building.is_norias(environment) else environment


def requirements_of(card: Capability) -> tuple[str, ...]:
    """Those of its extra, in the package that brings it."""
    if not card.extra:
        return ()
    point = next(iter(entry_points(group=f"noria.{_GROUP}", name=card.name)), None)
    package, found = point.dist.name if point and point.dist else "noria", []
    for one in map(Requirement, requires(package) or ()):
        if (
            one.marker
            and one.marker.evaluate({"extra": card.extra})
            and not one.marker.evaluate({"extra": ""})
        ):
            one.marker = None
            found.append(str(one))
    if not found:
        raise NoriaError(f'"{card.name}" needs the extra "{card.extra}", which {package} does not have.')
    return tuple(found)

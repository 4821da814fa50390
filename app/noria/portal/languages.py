"""The pages' languages, through gettext.

Messages from the use cases arrive as finished English. Their patterns are in the catalogue too, with `{0}`
for each value, so one is translated by finding the pattern that it fits.
"""

import re
from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from io import BytesIO

from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from starlette.requests import Request

LANGUAGES = {"en": "English", "zh-Hans": "简体中文"}
MESSAGE_CONTEXT = "message"
_VALUE = re.compile(r"\{(\d+)\}")
# Longer lines are lists of the user's own text, and matching them could take long.
_LONGEST_LINE = 600


def language_of(request: Request) -> str:
    chosen = request.scope.get("session", {}).get("language")
    if chosen in LANGUAGES:
        return str(chosen)
    preferred = re.search(r"\b(en|zh)\b", request.headers.get("accept-language", ""))
    return "zh-Hans" if preferred and preferred[1] == "zh" else "en"


@cache
def catalogue_of(language: str) -> Catalog:
    if language == "en":
        return Catalog()
    with files("noria.portal").joinpath("locale", f"{language}.po").open("rb") as file:
        return read_po(file)


@cache
def translations_of(language: str) -> NullTranslations:
    """Compiled here, so that no binary file has to be kept in step with the catalogue."""
    write_mo(compiled := BytesIO(), catalogue_of(language), use_fuzzy=False)
    compiled.seek(0)
    return GNUTranslations(compiled)


def translate_message(language: str, message: str) -> str:
    return "\n".join(_translate(language, line) for line in message.split("\n"))


def _translate(language: str, text: str) -> str:
    if len(text) > _LONGEST_LINE:
        return text
    if len(parts := text.split("; ")) > 1:
        # One pattern would take a list of shortfalls for a single one.
        translated = [_translate(language, part) for part in parts]
        if not set(translated) & set(parts):
            return "; ".join(translated)
    for pattern, translation in _patterns(language):
        if found := pattern.fullmatch(text):
            # A value in quotes is the user's text. Any other may be a message itself.
            values = [
                value if text[: found.start(n)].endswith('"') else _translate(language, value)
                for n, value in enumerate(found.groups(), 1)
            ]
            return "".join(
                values[int(part)] if at % 2 else part for at, part in enumerate(_VALUE.split(translation))
            )
    return text


@cache
def _patterns(language: str) -> list[tuple[re.Pattern[str], str]]:
    """The one with the most fixed text comes first."""
    messages = [one for one in catalogue_of(language) if one.context == MESSAGE_CONTEXT and one.string]
    messages.sort(key=lambda message: -len(_VALUE.sub("", str(message.id))))
    return [
        (re.compile("(.*?)".join(map(re.escape, _VALUE.split(str(one.id))[::2]))), str(one.string))
        for one in messages
    ]

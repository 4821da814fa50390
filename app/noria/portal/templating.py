"""Jinja's environment for each language, with the filters that the templates share."""

import json
import math
import re
import shlex
from datetime import datetime
from functools import cache, partial
from importlib.resources import files
from urllib.parse import quote

from babel.dates import format_timedelta
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from noria.portal import charts
from noria.portal.languages import LANGUAGES, translate_message, translations_of
from noria.portal.terms import TERM_CONTEXT, TERMS
from noria.portal.words import ABOUT_KINDS, WORDS
from noria_components.tables.masking import MASK
from noria_components.tables.schema import ColumnType
from noria_components.training.measure import signed
from noria_core.accounts.passwords import MIN_LENGTH
from noria_core.accounts.permissions import Role
from noria_core.extensions import extension_names
from noria_core.timetables import DAYS

# These should be near what was asked for, so a change is neither a gain nor a loss.
_AIMED_AT = ("coverage", "alarm_rate", "noise_share")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


@cache
def environment_of(language: str) -> Environment:
    environment = Environment(
        loader=PackageLoader("noria.portal"),
        autoescape=True,
        undefined=StrictUndefined,
        extensions=["jinja2.ext.i18n"],
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    translations = translations_of(language)
    environment.install_gettext_translations(translations, newstyle=True)  # type: ignore[attr-defined]
    environment.filters.update(
        word=lambda code: translations.gettext(WORDS[code]) if code in WORDS else code,
        about=lambda kind: translations.gettext(ABOUT_KINDS[kind]) if kind in ABOUT_KINDS else "",
        term=lambda code: translations.pgettext(TERM_CONTEXT, TERMS[code]) if code in TERMS else code,
        said=partial(translate_message, language),
        count="{:,.0f}".format,
        percent="{:.0%}".format,
        score=_score,
        signed=lambda loss, metric: loss and signed(metric, loss),
        when=_when,
        amount=_amount,
        size=_size,
        duration=partial(format_timedelta, threshold=2, format="short", locale=language.replace("-", "_")),
        command=shlex.join,
        plain=partial(_TERMINAL_CODE.sub, ""),
        segment=partial(quote, safe="@"),
        pretty=partial(json.dumps, ensure_ascii=False, indent=2),
    )
    environment.globals.update(
        language=language,
        languages=LANGUAGES,
        icon=_icon,
        charts=charts,
        kinds=extension_names("kinds"),
        roles=list(Role),
        column_types=list(ColumnType),
        week=DAYS,
        aimed_at=_AIMED_AT,
        mask=MASK,
        shortest_password=MIN_LENGTH,
    )
    return environment


def _score(value: float | None) -> str:
    """Four digits that matter, with no exponent at everyday sizes."""
    if value is None:
        return "–"
    if not 1e-4 <= abs(value) < 1e12:
        return f"{value:.4g}"
    return f"{value:,.{min(4, max(0, 3 - math.floor(math.log10(abs(value)))))}f}"


def _amount(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def _size(megabytes: float) -> str:
    power = (megabytes >= 2**10) + (megabytes >= 2**20)
    return f"{_amount(round(megabytes / 1024**power, 1))}\N{NO-BREAK SPACE}{'MGT'[power]}iB"


def _when(moment: datetime) -> Markup:
    """The page's script turns it into the reader's own time zone."""
    return Markup('<time datetime="{}">{}</time>').format(moment.isoformat(), f"{moment:%Y-%m-%d %H:%M} UTC")


@cache
def _icon(name: str) -> Markup:
    source = (
        files("noria.portal")
        .joinpath("static", "vendor", "lucide", f"{name}.svg")
        .read_text(encoding="utf-8")
    )
    return Markup(
        " ".join(source[source.index("<svg") :].split()).replace("<svg", '<svg aria-hidden="true"', 1)
    )

"""What a value of each type looks like in print, and how it is written in an answer."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import NamedTuple

from noria_components.capabilities.ocr.templates import Sort

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY, _YEAR, _NUMERAL = r"[0-3]?\d", r"(?:19|20)\d\d", "[〇○零O0一二三四五六七八九十]"
_DATE = "|".join(
    (
        rf"(?:{_YEAR}|{_NUMERAL}{{4}})\s*年\s*(?:\d|{_NUMERAL}){{1,2}}\s*月\s*(?:\d|{_NUMERAL}){{1,3}}\s*日?",
        rf"{_YEAR}[-/.][01]?\d[-/.]{_DAY}",
        # A time often follows with no space between, so a year of two digits may stand before its hour.
        rf"{_DAY}[-/.]{_DAY}[-/.](?:{_YEAR}|\d\d)",
        rf"{_DAY}(?:st|nd|rd|th)?[-/ ]?{_MONTH}[-/, ]{{0,2}}(?:{_YEAR}|\d\d)",
        rf"{_MONTH} ?{_DAY}(?:st|nd|rd|th)?[, ] ?{_YEAR}",
    )
)
_SMALL = {letter: digit for digit, letter in enumerate("〇一二三四五六七八九")} | dict.fromkeys("○零o", 0)
_CAPITALS = {letter: digit for digit, letter in enumerate("零壹贰叁肆伍陆柒捌玖")} | {
    "貳": 2,
    "參": 3,
    "陸": 6,
}
_PLACES = {"拾": 10, "佰": 100, "仟": 1000}
_GROUPS = {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_CENTS = {"圆": 100, "圓": 100, "元": 100, "角": 10, "分": 1}
_AS_DIGITS = str.maketrans("OQDILZSB", "00011258")


class Shape(NamedTuple):
    pattern: str | None
    """RE2's, for a rule that has none of its own."""
    plain: Callable[[str], str]
    """Raises ValueError where the text is no such value."""


def shape_of(sort: Sort, month_first: bool = False) -> Shape:
    dated = rf"(?:^|\D)({_DATE})(?:$|\D|\d\d?:)"
    capital = "".join([*_CAPITALS, *_PLACES, *_GROUPS, *_CENTS])
    return {
        "text": Shape(None, lambda text: " ".join(text.split())),
        "code": Shape(r"[A-Z0-9][A-Z0-9/-]*\d[A-Z0-9]*", _compact),
        "date": Shape(dated, lambda text: day_in(text, month_first, years_ahead=30)),
        "birth-date": Shape(dated, lambda text: day_in(text, month_first, years_ahead=0)),
        "amount": Shape(
            r"(?:^|[^\d.,])(-?\d{1,3}(?:[,.]\d{3})+[.,]\d\d|-?\d+ ?[.,] ?\d\d)(?:$|[^\d%])", amount_in
        ),
        "capitals": Shape(f"[{capital}][{capital} ]+[整正]?", capitals_in),
        "identity-number": Shape(r"(?:^|\D)(\d(?: ?\d){16} ?[\dX])(?:$|\D)", _compact),
        # These two alphabets lack the letters that look like digits.
        "credit-code": Shape(r"\b[0-9A-Z]{15,20}\b", lambda text: _lacking("IOZS", _compact(text), 18)),
        "vin": Shape(r"\b[0-9A-Z]{17}\b", lambda text: _lacking("IOQ", _compact(text), 17)),
        "card-number": Shape(r"(?:^|\D)(\d(?:\s?\d){12,18})(?:$|\D)", _compact),
        "mrz": Shape(r"[A-Z0-9<]{9}[\dO][A-Z0<]{3}[\dO]{7}[MFX<][\dO]{7}[A-Z0-9< ]{2,24}", second_mrz_line),
        "mrz-name": Shape("[A-Z]+(?:<[A-Z]+)*", lambda text: text.replace("<", " ")),
        "plate": Shape(r"\p{Han}?[A-Z0-9][A-Z0-9· -]{2,8}[A-Z0-9挂学警港澳]", _plate),
    }[sort]


def day_in(text: str, month_first: bool, years_ahead: int) -> str:
    """A year of two digits is the latest that is not further ahead."""
    year, month, day = _parts_of_date(text.lower(), month_first)
    if year < 100:
        latest = datetime.now(UTC).year + years_ahead
        year = latest - (latest - year) % 100
    if not 1800 < year < 2200 or max(month, day) > 31:
        raise ValueError(text)
    return date(year, month, day).isoformat()


def _parts_of_date(text: str, month_first: bool) -> tuple[int, int, int]:
    if "年" in text:
        year, month, day = map(_counted, re.findall(r"[^\s年月日]+", text))
        return year, month, day
    numbers = re.findall(r"\d+", text)
    if named := re.search("|".join(_MONTHS), text):
        day, year = map(int, numbers)
        return year, _MONTHS.index(named[0]) + 1, day
    if len(numbers) == 1:
        numbers = [numbers[0][:-4].zfill(4), numbers[0][-4:-2], numbers[0][-2:]]
    first, second, third = map(int, numbers)
    if len(numbers[0]) == 4:
        return first, second, third
    return (third, first, second) if second > 12 or (month_first and first <= 12) else (third, second, first)


def _counted(word: str) -> int:
    tens, ten, ones = word.rpartition("十")
    digits = (tens or "1") + (ones or "0") if ten else word
    return int("".join(str(_SMALL.get(letter, letter)) for letter in digits))


def amount_in(text: str) -> str:
    """A mark before the last one or two digits is the decimal point, and any other parts thousands."""
    if not (found := re.fullmatch(r"(-?)\D*?(\d[\d.,]{0,24}?)(?:[.,](\d\d?))?\D*", _compact(text))):
        raise ValueError(text)
    sign, whole, cents = found.groups("")
    return f"{sign}{int(re.sub(r'[.,]', '', whole))}.{cents:0<2}"


def capitals_in(text: str) -> str:
    """壹仟零伍圆叁角 is 1005.30."""
    letters = _compact(text).rstrip("整正")
    if not letters or letters[-1] not in _CENTS or len(letters) > 40:
        raise ValueError(text)
    cents = whole = group = digit = 0
    for letter in letters:
        if letter in _CAPITALS and not digit:
            digit = _CAPITALS[letter]
        elif letter in _PLACES:
            group, digit = group + (digit or 1) * _PLACES[letter], 0
        elif letter in _GROUPS:
            lower = whole % _GROUPS[letter]
            whole, group, digit = whole - lower + (lower + group + digit) * _GROUPS[letter], 0, 0
        elif letter in _CENTS:
            cents, whole, group, digit = cents + (whole + group + digit) * _CENTS[letter], 0, 0, 0
        else:
            raise ValueError(text)
    return f"{Decimal(cents) / 100:.2f}"


def second_mrz_line(text: str) -> str:
    """A passport's, of 44 characters. A recogniser miscounts a run of fillers, which are worth nothing."""
    if len(line := _compact(text)) < 30:
        raise ValueError(text)
    head = line[:9] + line[9].translate(_AS_DIGITS) + line[10:13].replace("0", "O")
    dates, checks = line[13:28].translate(_AS_DIGITS), line[-2:].translate(_AS_DIGITS)
    return head + dates + line[28:-2][:14].ljust(14, "<") + checks


def _plate(text: str) -> str:
    """A Chinese one has neither I nor O after its city's letter."""
    plate = "".join(filter(str.isalnum, text.upper()))
    return plate if plate.isascii() else plate[:2] + _lacking("IO", plate[2:], len(plate) - 2)


def _compact(text: str) -> str:
    return "".join(text.split()).upper()


def _lacking(letters: str, code: str, length: int) -> str:
    mended = "".join(one.translate(_AS_DIGITS) if one in letters else one for one in code)
    return mended if len(code) == length else code

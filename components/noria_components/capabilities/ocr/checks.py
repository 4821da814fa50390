"""Check digits, sums and agreements. They show a misreading or a careless forgery, and no more than that."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal

from stdnum import luhn
from stdnum.cn import ric, uscc

from noria_components.capabilities.answers import Check
from noria_components.capabilities.ocr.templates import Agreement, Form

_VIN_VALUES = dict(zip("0123456789ABCDEFGHJKLMNPRSTUVWXYZ", "012345678912345678123457923456789", strict=True))
_VIN_WEIGHTS = (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2)
# The last digit but one of an identity number.
_SEXES = dict.fromkeys("13579", ("男", "M", "MALE")) | dict.fromkeys("02468", ("女", "F", "FEMALE"))


def checks_of(form: Form, values: Mapping[str, str]) -> Iterator[Check]:
    """`values` has the fields that were found."""
    for field in form.fields:
        if field.type in _DIGITS:
            yield _check_digit(f"{field.name}: check digit", field.type, values.get(field.name))
    for agreement in form.checks:
        yield _agreement(agreement, values)


def _check_digit(name: str, sort: str, value: str | None) -> Check:
    lengths, holds = _DIGITS[sort]
    if value is None:
        return Check(name=name, result="not made", detail="It was not found.")
    if len(value) not in lengths:
        return Check(name=name, result="not made", detail=f"One of {len(value)} characters has none.")
    try:
        return _verdict(name, holds(value), value)
    except (ValueError, KeyError):
        return _verdict(name, False, f"{value} holds a character or a date that it cannot have.")


def _agreement(agreement: Agreement, values: Mapping[str, str]) -> Check:
    say, holds = _AGREEMENTS[agreement.check]
    name = say(list(agreement.fields))
    if missing := [field for field in agreement.fields if field not in values]:
        return Check(name=name, result="not made", detail=f"Not found: {', '.join(missing)}.")
    given = [values[field] for field in agreement.fields]
    return _verdict(name, holds(given), say(given))


def _verdict(name: str, holds: bool, detail: str) -> Check:
    return Check(name=name, result="passed" if holds else "failed", detail=detail)


def _is_identity_number(number: str) -> bool:
    """`ric.validate` would also want the county to have existed in the year of birth, which many did not."""
    return (
        number[:-1].isdecimal()
        and bool(ric.get_birth_date(number))
        and ric.calc_check_digit(number) == number[-1]
    )


def _is_vin(number: str) -> bool:
    total = sum(int(_VIN_VALUES[one]) * weight for one, weight in zip(number, _VIN_WEIGHTS, strict=True))
    return number[8] == "0123456789X"[total % 11]


def _is_mrz(line: str) -> bool:
    """ICAO 9303's five digits: of the number, the birth, the expiry, the optional data, and all these."""
    parts = (line[:10], line[13:20], line[21:28], line[28:43], line[:10] + line[13:20] + line[21:])
    return all(mrz_digit(part[:-1]) == part[-1].replace("<", "0") for part in parts)


def mrz_digit(text: str) -> str:
    weighted = zip(text.replace("<", "0"), itertools.cycle((7, 3, 1)))
    return str(sum(int(letter, 36) * weight for letter, weight in weighted) % 10)


_DIGITS: dict[str, tuple[range, Callable[[str], bool]]] = {
    "identity-number": (range(18, 19), _is_identity_number),
    "credit-code": (range(18, 19), uscc.is_valid),
    "card-number": (range(12, 20), luhn.is_valid),
    "vin": (range(17, 18), _is_vin),
    "mrz": (range(44, 45), _is_mrz),
}
_AGREEMENTS: dict[str, tuple[Callable[[list[str]], str], Callable[[list[str]], bool]]] = {
    "sum": (
        lambda given: f"{' + '.join(given[:-1])} = {given[-1]}",
        lambda given: sum(map(Decimal, given[:-1])) == Decimal(given[-1]),
    ),
    "equal": (" = ".join, lambda given: given[0] == given[1]),
    "order": (" ≤ ".join, lambda given: given == sorted(given)),
    "born": (" holds ".join, lambda given: given[0][6:14] == given[1].replace("-", "")),
    "sex": (" holds ".join, lambda given: given[1].upper() in _SEXES.get(given[0][16:17], ())),
}

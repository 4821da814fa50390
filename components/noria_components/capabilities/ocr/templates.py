"""A template says, as data, where a sort of document has its fields and how they must agree.

The portal checks users' templates with these records, so this imports no NumPy.
"""

import functools
from collections import Counter
from importlib import resources
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from noria_core.records import Input

_LARGEST_PROGRAM, _MOST_WORDS = 5000, 500
_COUNTS = {"sum": (3, 10), "equal": (2, 2), "order": (2, 10), "born": (2, 2), "sex": (2, 2)}


@functools.lru_cache(maxsize=512)
def compiled(pattern: str) -> Any:
    """By RE2, whose time grows only in step with the text, whatever the pattern."""
    import re2

    options = re2.Options()
    options.log_errors, options.case_sensitive, options.max_mem = False, False, 2**19
    try:
        program = re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise ValueError(f"{pattern} is no RE2 pattern, which has no look-around ({cause})") from None
    if program.programsize > _LARGEST_PROGRAM or program.groups > 20:
        raise ValueError(f"{pattern} is too large a pattern, so lower its counts of repeats")
    return program


def _compiles(pattern: str) -> str:
    compiled(pattern)
    return pattern


Key = Annotated[str, StringConstraints(pattern=r"^\w[\w-]{0,49}$")]
Words = Annotated[
    tuple[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)], ...],
    Field(max_length=40),
]
Pattern = Annotated[str, StringConstraints(min_length=1, max_length=400), AfterValidator(_compiles)]
Sort = Literal[
    "text",
    "code",
    "date",
    "birth-date",
    "amount",
    "capitals",
    "identity-number",
    "credit-code",
    "card-number",
    "vin",
    "plate",
    "mrz",
    "mrz-name",
]


class Rule(Input):
    after: Words = Field((), description="Labels, one of which stands before the value.")
    below: Words = Field((), description="Labels, one of which stands above it.")
    of: Key | None = Field(None, description="An earlier field, whose value is searched and not the page.")
    pattern: Pattern | None = Field(
        None, description="What the value is like. Its first group, if it has one."
    )
    unless: Words = Field((), description="A row with one of these words is passed over.")
    until: Words = Field((), description="The rows from the first with one of these words are passed over.")
    pick: Literal["first", "last", "tallest"] | Annotated[int, Field(ge=1, le=100)] = "first"
    lines: int = Field(1, ge=1, le=20, description="How many lines a text may run over.")

    @model_validator(mode="after")
    def _has_one_anchor(self) -> Self:
        if sum(map(bool, (self.after, self.below, self.of))) > 1:
            raise ValueError('a rule takes only one of "after", "below" and "of"')
        return self


class Wanted(Input):
    name: Key
    type: Sort = "text"
    find: tuple[Rule, ...] = Field(min_length=1, max_length=12, description="The first that finds it counts.")


class Agreement(Input):
    check: Literal["sum", "equal", "order", "born", "sex"]
    fields: tuple[Key, ...]

    @model_validator(mode="after")
    def _has_its_fields(self) -> Self:
        least, most = _COUNTS[self.check]
        if not least <= len(self.fields) <= most:
            count = least if least == most else f"{least} to {most}"
            raise ValueError(f'the check "{self.check}" takes {count} fields')
        return self


class Form(Input):
    name: Key = Field(description="What a call names. It takes the place of a built-in one of that name.")
    signs: Words = Field(
        (), description="Words by which the document is known where a call names no template."
    )
    fields: tuple[Wanted, ...] = Field(
        min_length=1,
        max_length=40,
        description='Such as [{"name": "order", "find": [{"after": ["Order no"]}]}].',
    )
    checks: tuple[Agreement, ...] = Field(
        (), max_length=20, description='Such as [{"check": "sum", "fields": ["net", "tax", "total"]}].'
    )
    month_first: bool = Field(False, description="Whether 03/04/2024 is in March.")

    @model_validator(mode="after")
    def _fields_are_known(self) -> Self:
        names = [field.name for field in self.fields]
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise ValueError(f'two fields are called "{twice[0]}"')
        for place, field in enumerate(self.fields):
            if later := [rule.of for rule in field.find if rule.of and rule.of not in names[:place]]:
                raise ValueError(f'"{field.name}" is looked for in "{later[0]}", which is no earlier field')
        if unknown := [name for check in self.checks for name in check.fields if name not in names]:
            raise ValueError(f'a check names "{unknown[0]}", which is no field')
        return self

    @model_validator(mode="after")
    def _is_not_too_wordy(self) -> Self:
        rules = [rule for field in self.fields for rule in field.find]
        if sum(len(rule.after + rule.below + rule.unless + rule.until) for rule in rules) > _MOST_WORDS:
            raise ValueError(f"its rules have over {_MOST_WORDS} labels and words in all")
        return self

    @model_validator(mode="after")
    def _checks_suit_their_fields(self) -> Self:
        sorts = {field.name: field.type for field in self.fields}
        for one in self.checks:
            given = [sorts.get(name) for name in one.fields]
            if one.check == "sum" and not set(given) <= {"amount", "capitals"}:
                raise ValueError('the check "sum" takes amounts')
            if one.check == "order" and not set(given) <= {"date", "birth-date"}:
                raise ValueError('the check "order" takes dates')
            if one.check in ("born", "sex") and given[0] != "identity-number":
                raise ValueError(f'the check "{one.check}" takes an identity number first')
        return self


@functools.cache
def built_in() -> dict[str, Form]:
    import yaml

    written = yaml.safe_load(resources.files(__package__).joinpath("templates.yaml").read_bytes())
    return {name: Form(name=name, **form) for name, form in written.items()}

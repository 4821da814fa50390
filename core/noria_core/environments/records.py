"""What an environment is. A model's manifest holds one, so this stays light."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from noria_core.errors import Refusal
from noria_core.records import Input

MOST_REQUIREMENTS = 1000
LONGEST_FILE = 1 << 20
# A package of the operator's index. An address, a path or one of pip's options would reach further.
_REQUIREMENT = r"^[A-Za-z0-9][A-Za-z0-9_.-]* *(\[[A-Za-z0-9_., -]*\])? *([<>=!~(;][ -.0-?A-\[\]-~]*)?$"
_LONGEST = 500

Requirement = Annotated[str, Field(pattern=_REQUIREMENT, max_length=_LONGEST)]
PythonRelease = Annotated[str, Field(pattern=r"^3\.([7-9]|[1-9][0-9])$")]


class Environment(Input):
    name: str = Field(min_length=1, max_length=100)
    requirements: tuple[Requirement, ...] = Field((), max_length=MOST_REQUIREMENTS)
    python: PythonRelease | None = Field(
        None,
        description="Such as 3.9, which a node has as the command python3.9. Without it, Noria's own.",
    )
    standalone: bool = Field(False, description="If not, it has Noria's own packages after its own.")
    pinned: bool = Field(False, description="Whether the requirements name every package and its release.")

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if self.python and not self.standalone:
            raise ValueError("another Python cannot use Noria's packages, so it must stand alone")
        return self


OWN = Environment(name="noria", pinned=True)
"""Noria's own packages and nothing else. There is nothing to build."""


def requirements_in(file: Path) -> tuple[str, ...]:
    try:
        with file.open("rb") as content:
            return read_requirements(content.read(LONGEST_FILE + 1), file.name)
    except OSError as error:
        raise Refusal(f"{file} cannot be read: {error.strerror}.") from error


def read_requirements(content: bytes, file: str = "The requirements file") -> tuple[str, ...]:
    """The packages of a requirements.txt. Its comments and hashes are left out."""
    if len(content) > LONGEST_FILE:
        raise Refusal(f"{file} is longer than {LONGEST_FILE >> 20} MB.")
    try:
        # PowerShell writes `pip freeze > requirements.txt` in UTF-16.
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise Refusal(f"{file} is not text in UTF-8.") from error
    lines = (" ".join(line.split()) for line in re.sub(r"\\\r?\n", " ", text).splitlines())
    found = [re.sub(r"(^| )#.*| --hash[= ]\S+", "", line) for line in lines]
    for line in filter(None, found):
        if len(line) > _LONGEST or not re.match(_REQUIREMENT, line):
            raise Refusal(
                f"{file} has the line {line[:80]!r}, which is no package of an index. Write one such as "
                "numpy==1.23.5. Addresses, paths and pip's options are not allowed."
            )
    return tuple(dict.fromkeys(filter(None, found)))

"""What people send and see of environments."""

from datetime import datetime

from pydantic import Field

from noria_core.environments.records import LONGEST_FILE, PythonRelease
from noria_core.records import Input, Name, Record


class NewEnvironment(Input):
    name: Name
    requirements: str = Field(max_length=LONGEST_FILE, description="The text of a requirements.txt.")
    python: PythonRelease | None = Field(None, description="Such as 3.9. By default, Noria's own.")
    standalone: bool = Field(False, description="Without Noria's packages, as it always is with `python`.")


class EnvironmentView(Record):
    name: str
    built_in: bool
    python: str | None = Field(description="Null for Noria's own.")
    standalone: bool
    asked: tuple[str, ...] = Field(description="The requirements that it was made from.")
    pins: tuple[str, ...] = Field(description="What each node installs.")
    created_by: str | None
    created_at: datetime | None

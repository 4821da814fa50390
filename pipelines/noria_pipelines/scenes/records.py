"""What is asked for, and what is shown, about scenes."""

from datetime import datetime

from pydantic import Field

from noria_core.paging import Search
from noria_core.records import Description, Input, Name, Record
from noria_core.states import ListingState


class NewScene(Input):
    kind: str
    name: Name
    code: str | None = Field(None, description="The model's name in addresses. By default, from the name.")
    description: Description = ""


class SceneChange(Input):
    name: Name | None = None
    code: str | None = Field(None, description="Addresses with the old code keep working.")
    description: Description | None = None


class SceneSearch(Search):
    kind: str | None = None


class SceneView(Record):
    code: str
    name: str
    kind: str
    description: str
    created_by: str
    created_at: datetime
    versions: int = Field(description="How many its model has.")
    latest_version: int | None
    state: ListingState
    live_version: int | None


class SceneDetail(SceneView):
    """Adds what would go with the scene if it were deleted."""

    aliases: tuple[str, ...] = Field(description="Its earlier codes.")
    trainings: int
    running: int
    keys: int
    calls: int

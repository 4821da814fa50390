"""What is asked for, and what is shown, about capabilities."""

from enum import StrEnum
from typing import Any

from pydantic import Field

from noria_components.capabilities.facts import Card, Group, Quality
from noria_core.paging import Search
from noria_core.records import Input


class State(StrEnum):
    AVAILABLE = "available"
    INSTALLING = "installing"
    INSTALLED = "installed"
    FAILED = "failed"
    NEEDS_DATA = "needs your data"


class CapabilitySearch(Search):
    group: Group | None = None
    state: State | None = None


class Install(Input):
    code: str | None = Field(None, description="Of its scene and model. By default, the capability's name.")
    upload: str | None = Field(None, description="The id of an upload that holds a folder of its weights.")
    again: bool = Field(False, description="Make a new version, though one is published.")


class CapabilityView(Card):
    """A scene template has `advice`, and no model."""

    state: State
    model: str | None = None
    licence: str | None = None
    quality: tuple[Quality, ...] = ()
    rules: str = ""
    limits: str = ""
    advice: str | None = None
    scene: str | None = Field(None, description="The code of its scene, once it has one here.")
    version: int | None = Field(None, description="The one that is published.")
    training: int | None = Field(None, description="Its latest installation.")
    progress: float | None = Field(None, description="The share that is done, while it is being installed.")
    doing: str | None = None
    failure: str | None = None


class CapabilityDetail(CapabilityView):
    weights: tuple[str, ...] = Field((), description="The files that a folder of its weights must hold.")
    extra: str | None = None
    environment: str | None = None
    row: dict[str, Any] | None = Field(None, description="Its JSON schema.")
    answer: dict[str, Any] | None = Field(None, description="Its JSON schema.")
    kind: str | None = Field(None, description="Of the scene that a template makes.")
    classes: tuple[str, ...] = ()

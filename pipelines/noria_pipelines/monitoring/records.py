"""What is asked for, and what is shown, about monitors."""

from datetime import datetime
from typing import Annotated

from pydantic import Field, StringConstraints

from noria_components.drift.records import Accuracy, Findings
from noria_core.database.tables.monitoring import AlarmKind
from noria_core.gateway.log.records import Refused
from noria_core.records import Input, Record


class Watch(Input):
    window: int = Field(500, ge=30, le=5000, description="How many logged rows are judged together.")
    ignore: tuple[str, ...] = Field((), max_length=1000, description="Inputs that are not judged.")


class Addresses(Input):
    urls: tuple[Annotated[str, StringConstraints(max_length=2000)], ...] = Field(
        (), max_length=10, description="Apprise URLs. They replace the scene's own, and are never shown."
    )


class AlarmView(Record):
    id: int
    kind: AlarmKind
    version: int
    reason: str
    told: bool = Field(description="False while no address has taken its alert.")
    created_at: datetime
    ended_at: datetime | None


class WindowView(Record):
    id: int
    version: int
    number: int = Field(description="Among those of its version.")
    first_at: datetime
    last_at: datetime
    rows: int
    findings: Findings
    accuracy: Accuracy | None


class MonitorView(Watch):
    model: str
    active: bool
    logging: bool = Field(description="Whether the prediction log is on. Without it, no window fills.")
    addresses: int = Field(description="How many the scene has, beside those of `notify_urls`.")
    looked_at: datetime | None
    failure: str | None = Field(description="Why the last look could not be finished.")
    alarms: tuple[AlarmView, ...] = Field(description="Those that are open.")
    refused: Refused = Field(description="In the last hour.")


class LookView(Record):
    run: str
    state: str = Field(description="Airflow's: queued, running, success or failed.")
    url: str

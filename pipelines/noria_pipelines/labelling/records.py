"""How far a labelling round is."""

from datetime import datetime

from noria_core.database.tables import Round
from noria_core.records import Record
from noria_core.settings import Service, Settings

_DOMAIN = "@noria.localhost"


def studio_email(username: str) -> str:
    """Label Studio knows people by e-mail address. Nothing is ever sent to it."""
    return username.replace("@", "=") + _DOMAIN


def username_of(email: str) -> str:
    return email.removesuffix(_DOMAIN).replace("=", "@")


class RoundStatus(Record):
    id: int
    dataset: str
    created_at: datetime
    url: str
    project_id: int | None
    votes_per_item: int
    items: int
    items_done: int
    items_settled: int | None
    over: bool

    @classmethod
    def of(cls, row: Round, settings: Settings) -> "RoundStatus":
        return cls(
            id=row.id,
            dataset=row.version.dataset.name,
            created_at=row.created_at,
            url=f"{settings.link_to(Service.LABEL_STUDIO)}/projects/{row.project_id or ''}",
            project_id=row.project_id,
            votes_per_item=row.votes_per_item,
            items=row.items,
            items_done=row.items_done,
            items_settled=row.items_settled,
            over=row.closed_at is not None,
        )

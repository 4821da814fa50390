"""How far a labelling round is."""

from noria_core.database.tables import Round
from noria_core.records import Record
from noria_core.settings import Service, Settings


class RoundStatus(Record):
    id: int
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
            url=f"{settings.url_of(Service.LABEL_STUDIO)}/projects/{row.project_id or ''}",
            project_id=row.project_id,
            votes_per_item=row.votes_per_item,
            items=row.items,
            items_done=row.items_done,
            items_settled=row.items_settled,
            over=row.closed_at is not None,
        )

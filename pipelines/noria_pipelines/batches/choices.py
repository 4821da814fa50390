"""What a form offers to someone who starts a batch."""

from pydantic import Field
from sqlalchemy import select

from noria_components.answer_fields import Medium
from noria_components.capabilities.forms import FormField
from noria_components.tables.schema import REGRESSION
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Dataset, Listing
from noria_core.records import Record
from noria_core.states import ListingState
from noria_pipelines.batches.admission import interface_of, published, versions_of
from noria_pipelines.datasets.inbox import inbox_names
from noria_pipelines.datasets.lookup import address_of, readable
from noria_pipelines.datasets.records import Holds


class Choices(Record):
    models: dict[str, str] = Field(description="Names, by code.")
    model: str
    takes: Medium | None
    options: tuple[FormField, ...] = Field(description="A capability's, which may hold for every row.")
    offers_intervals: bool
    versions: dict[str, int]
    datasets: dict[str, str]
    files: list[str]


@needs(Permission.TRAIN)
def choices_for(context: Context, model: str) -> Choices | None:
    """For this model, or else the newest. None if the workspace has published none."""
    query = context.select(Listing).filter_by(state=ListingState.PUBLISHED)
    if not (listings := context.all(query.order_by(Listing.published_at.desc()))):
        return None
    listing = published(context, model) if model else listings[0]
    interface = interface_of(context, listing, listing.live_version)
    takes, fields = interface.takes, interface.capability.fields if interface.capability else ()
    fitting = select(Dataset).filter_by(holds=Holds.MEDIA if takes else Holds.TABLE)
    datasets = context.all(fitting.where(readable(context)).order_by(Dataset.id.desc()))
    return Choices(
        models={one.scene.code: one.scene.name for one in listings},
        model=listing.scene.code,
        takes=takes,
        options=tuple(one for one in fields if not one.medium and one.name != "text"),
        offers_intervals=listing.scene.kind == REGRESSION,
        versions=versions_of(listing),
        datasets={address_of(context, one): one.name for one in datasets},
        files=inbox_names(context.folder),
    )

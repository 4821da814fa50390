"""Routes for the market's listings and their keys."""

from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import Field

from noria.api.access import Caller
from noria_core.records import Record
from noria_pipelines.market import keys, listings
from noria_pipelines.market.records import IssuedKey, ListingView
from noria_pipelines.runs.records import MAX_ID

router = APIRouter(prefix="/listings", tags=["market"])


class Publication(Record):
    version: int | None = Field(None, ge=1, le=MAX_ID, description="By default, the champion.")


@router.get("")
def list_listings(context: Caller) -> list[ListingView]:
    return listings.list_listings(context)


@router.put("/{name}")
def publish(context: Caller, name: str, publication: Publication) -> ListingView:
    """Have the gateway answer with this version, whatever the gate said of it."""
    # MLflow and BentoML take memory that an idle portal should not hold.
    from noria_pipelines.market.publishing import publish_version

    return publish_version(context, name, publication.version)


@router.post("/{name}/keys", status_code=201)
def issue_key(context: Caller, name: str) -> IssuedKey:
    """Make a key for the model. It is shown this once."""
    return keys.issue_key(context, name)


@router.delete("/{name}/keys/{key_id}", status_code=204)
def revoke_key(context: Caller, name: str, key_id: Annotated[int, Path(ge=1, le=MAX_ID)]) -> None:
    keys.revoke_key(context, name, key_id)

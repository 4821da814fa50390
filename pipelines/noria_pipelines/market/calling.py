"""Calling a published model for someone who is signed in."""

import json
import time
from typing import Any

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import Listing
from noria_core.errors import NoriaError, Refusal, TooLarge
from noria_core.states import ListingType
from noria_pipelines.market import packages
from noria_pipelines.market.gateway import call_gateway, model_name
from noria_pipelines.market.listings import get_listing, get_published, get_served, live_folder
from noria_pipelines.market.records import Interface, Verification


@needs(Permission.CALL)
def interface_of(context: Context, name: str) -> Interface:
    # Read as plain JSON, because the runtime would bring NumPy into the portal.
    manifest = json.loads((live_folder(context, get_listing(context, name)) / "manifest.json").read_bytes())
    return Interface(**{field: manifest[field] for field in Interface.model_fields})


@needs(Permission.CALL)
def predict(context: Context, name: str, rows: list[dict[str, Any]]) -> dict[str, Any]:
    return _ask_gateway(context, get_served(context, name), rows)


@needs(Permission.CALL)
def verify(context: Context, name: str) -> Verification:
    listing, row = get_published(context, name), interface_of(context, name).example
    started, answer, problem = time.perf_counter(), None, None
    try:
        if listing.type is ListingType.SDK:
            answer = packages.try_package(packages.live_package(context, name)[0], row)
        elif (answer := _ask_gateway(context, listing, [row]))["version"] != listing.live_version:
            problem = f"Version {answer['version']} answered, and not version {listing.live_version}."
    except (NoriaError, OSError) as error:
        problem = str(error)
    verification = Verification(
        passed=problem is None,
        version=listing.live_version,
        at=now(),
        milliseconds=1000 * (time.perf_counter() - started),
        request={"rows": [row]},
        answer=answer,
        problem=problem,
    )
    context.update(listing, verification=verification.model_dump(mode="json"))
    return verification


def _ask_gateway(context: Context, listing: Listing, rows: list[dict[str, Any]]) -> dict[str, Any]:
    body = json.dumps({"rows": rows}).encode()
    answer = call_gateway(context.settings, "POST", f"/v1/models/{model_name(listing)}/predict", body)
    if not answer.is_success:
        errors: dict[int, type[NoriaError]] = {400: Refusal, 413: TooLarge, 422: Refusal}
        raise errors.get(answer.status_code, NoriaError)(answer.json()["detail"])
    return dict(answer.json())

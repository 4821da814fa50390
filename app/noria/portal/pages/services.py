"""The pages of published models."""

from fastapi import APIRouter, Response

from noria.api.access import Number
from noria.portal.pages.visits import Member
from noria.portal.words import N_
from noria.snippets import curl_line, python_lines
from noria_core.paging import Paging
from noria_pipelines.market import calling, catalogue, keys, listings, publishing, usage
from noria_pipelines.market.records import ListingSearch, Publication

router = APIRouter(prefix="/services")


@router.get("")
def services_page(visit: Member) -> Response:
    return visit.page(
        "services/list.html", found=catalogue.list_listings(visit.context, visit.query(ListingSearch))
    )


@router.get("/{name}")
def service_page(visit: Member, name: str) -> Response:
    listing, interface = (
        listings.describe_listing(visit.context, name),
        calling.interface_of(visit.context, name),
    )
    body = {"rows": [interface.example]}
    return visit.page(
        "services/service.html",
        listing=listing,
        interface=interface,
        curl=curl_line(listing.endpoint, "YOUR_KEY", body),
        python=python_lines(listing, body),
        calls=usage.recent_calls(visit.context, name),
        found=keys.list_keys(visit.context, name, visit.query(Paging)),
    )


@router.post("/{name}/publish")
def publish_model(visit: Member, name: str) -> Response:
    listing = publishing.publish_version(visit.context, name, visit.filled(Publication))
    return visit.to(f"services/{listing.code}", N_("The version is published."))


@router.post("/{name}/verify")
def verify_model(visit: Member, name: str) -> Response:
    calling.verify(visit.context, name)
    return visit.to(f"services/{name}")


@router.post("/{name}/roll-back")
def roll_model_back(visit: Member, name: str) -> Response:
    return visit.to(
        f"services/{publishing.roll_back(visit.context, name).code}", N_("The earlier version is live again.")
    )


@router.post("/{name}/close")
def close_model(visit: Member, name: str) -> Response:
    return visit.to(
        f"services/{publishing.close_service(visit.context, name).code}", N_("The service is closed.")
    )


@router.post("/{name}/keys")
def make_key(visit: Member, name: str) -> Response:
    return visit.fragment("parts/secret.html", what="key", secret=keys.issue_key(visit.context, name).api_key)


@router.post("/{name}/keys/{key_id}/revoke")
def drop_key(visit: Member, name: str, key_id: Number) -> Response:
    keys.revoke_key(visit.context, name, key_id)
    return visit.to(f"services/{name}", N_("The key is revoked."))

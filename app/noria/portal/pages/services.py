"""The market's catalogue, and what an owner does with a listing."""

from fastapi import APIRouter, Response

from noria.portal.pages.visits import Member, MemberVisit
from noria.portal.words import N_
from noria_core.accounts.permissions import Permission
from noria_core.gateway.plans import Limits
from noria_core.paging import MAX_PAGE_SIZE
from noria_core.states import Visibility
from noria_pipelines.capabilities.catalogue import list_capabilities
from noria_pipelines.capabilities.records import CapabilitySearch, CapabilityView
from noria_pipelines.market import catalogue, editing, listings, publishing, subscribers
from noria_pipelines.market.categories import SUBCATEGORIES
from noria_pipelines.market.records import Audience, ListingChange, ListingSearch, Publication, Terms
from noria_pipelines.shelves.confinement import faces_enabled

router = APIRouter(prefix="/services")


@router.get("")
def services_page(visit: Member) -> Response:
    # The cards fill rows of two, three or four.
    search = visit.query(ListingSearch, page_size=24)
    return visit.page(
        "services/list.html",
        search=search,
        found=catalogue.list_listings(visit.context, search),
        categories=catalogue.count_categories(visit.context, search),
        waiting=subscribers.count_waiting(visit.context),
        offered=_offered(visit, search),
        faces=faces_enabled(visit.context),
    )


def _offered(visit: MemberVisit, search: ListingSearch) -> list[CapabilityView]:
    """The ready-made capabilities that are not among the listings yet."""
    if search.source or not visit.context.may(Permission.READ):
        return []
    found = list_capabilities(visit.context, CapabilitySearch(q=search.q, page_size=MAX_PAGE_SIZE))
    return [card for card in found.items if not card.version]


@router.post("/{name}/publish")
def publish_model(visit: Member, name: str) -> Response:
    listing = publishing.publish_version(visit.context, name, visit.filled(Publication))
    return visit.to(f"services/{listing.code}", N_("The version is published."))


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


@router.get("/{name}/settings")
def listing_settings_page(visit: Member, name: str) -> Response:
    visit.context.require(Permission.PUBLISH)
    listing = listings.get_owned(visit.context, name)
    return visit.page(
        "services/settings.html",
        listing=listings.view_of(visit.context, listing),
        summary=listing.summary,
        subcategories=SUBCATEGORIES,
    )


@router.post("/{name}/settings")
def save_listing(visit: Member, name: str) -> Response:
    category, _, subcategory = visit.field("place").partition("/")
    place = {"category": category, "subcategory": subcategory} if category else {}
    texts = {field: visit.field(field).replace("\r\n", "\n") for field in ("summary", "notes")}
    listing = editing.change_listing(visit.context, name, ListingChange.checked(texts | place))
    return visit.to(f"services/{listing.code}/settings", N_("Saved."))


@router.post("/{name}/sharing")
def save_listing_sharing(visit: Member, name: str) -> Response:
    visibility = visit.field("visibility") or Visibility.PRIVATE
    named = visit.field("workspaces").replace(",", " ").replace("，", " ").split()
    audience = Audience.checked(
        {"visibility": visibility, "workspaces": named if visibility == "shared" else ()}
    )
    listing = editing.share_listing(visit.context, name, audience)
    return visit.to(f"services/{listing.code}/settings", N_("Saved."))


@router.post("/{name}/terms")
def save_listing_terms(visit: Member, name: str) -> Response:
    listing = editing.set_terms(visit.context, name, visit.filled(Terms, limits=visit.filled(Limits)))
    return visit.to(f"services/{listing.code}/settings", N_("Saved."))

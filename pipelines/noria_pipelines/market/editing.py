"""What an owner says about a listing: how it is described, who sees it, and on which terms."""

from sqlalchemy import delete, select, update

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import Workspace, now
from noria_core.database.tables import Listing, ListingShare, Subscription
from noria_core.errors import NotFound, Refusal
from noria_core.gateway.plans import Limits
from noria_core.states import SubscriptionState, Visibility
from noria_pipelines.market.categories import SUBCATEGORIES, Category, category_of
from noria_pipelines.market.gateway import refresh_gateway
from noria_pipelines.market.listings import describe_listing, get_owned
from noria_pipelines.market.records import Audience, ListingChange, ListingView, Terms
from noria_pipelines.market.subscriptions import lock_listing
from noria_pipelines.shelves.confinement import require_shareable


@needs(Permission.PUBLISH)
def change_listing(context: Context, name: str, change: ListingChange) -> ListingView:
    listing, values = get_owned(context, name), change.model_dump(mode="json", exclude_none=True)
    if change.category or change.subcategory is not None:
        values |= _place(listing, change.category, change.subcategory)
    context.update(listing, **values)
    changed = sorted(field for field, value in values.items() if value != getattr(listing, field))
    context.audit("listing.changed", listing.scene.code, fields=changed)
    return describe_listing(context, name)


@needs(Permission.SHARE)
def share_listing(context: Context, name: str, audience: Audience) -> ListingView:
    """The keys made in a workspace that loses sight of it stop, until it sees it again."""
    listing = get_owned(context, name)
    if audience.visibility is not Visibility.PRIVATE:
        require_shareable(context, listing)
    readers = sorted({code.strip().lower() for code in audience.workspaces} - {"", context.workspace})
    if audience.visibility is Visibility.SHARED and not readers:
        raise Refusal("Name at least one other workspace to share it with.")
    with context.writing() as session:
        known = set(session.scalars(select(Workspace.code).where(Workspace.code.in_(readers))))
        if unknown := [code for code in readers if code not in known]:
            raise NotFound(f'There is no workspace with the code "{unknown[0]}".')
        session.execute(update(Listing).filter_by(id=listing.id).values(visibility=audience.visibility))
        session.execute(delete(ListingShare).filter_by(listing_id=listing.id))
        session.add_all(
            ListingShare(workspace=context.workspace, listing_id=listing.id, reader=code) for code in readers
        )
    context.audit("listing.shared", listing.scene.code, visibility=audience.visibility, workspaces=readers)
    refresh_gateway(context.settings)
    return describe_listing(context, name)


@needs(Permission.PUBLISH)
def set_terms(context: Context, name: str, terms: Terms) -> ListingView:
    """All of them, as a form gives them: what is left out takes its default."""
    return change_terms(context, name, Terms(**terms.model_dump()))


@needs(Permission.PUBLISH)
def change_terms(context: Context, name: str, change: Terms) -> ListingView:
    """Asking for approval ends no subscription. Ceasing to ask lets in those who wait, unless barred."""
    listing, given = get_owned(context, name), change.model_dump(mode="json", exclude_unset=True)
    waiting = update(Subscription).filter_by(
        listing_id=listing.id, state=SubscriptionState.PENDING, barred=False
    )
    with context.writing() as session:
        lock_listing(session, listing)
        row = session.get_one(Listing, listing.id)
        row.approval = given.get("approval", row.approval)
        row.limits = Limits(**row.limits | given.get("limits", {})).model_dump(mode="json")
        if not row.approval:
            session.execute(waiting.values(state=SubscriptionState.ACTIVE, changed_at=now()))
    context.audit("listing.terms", listing.scene.code, approval=row.approval, **row.limits)
    refresh_gateway(context.settings)
    return describe_listing(context, name)


def _place(listing: Listing, category: Category | None, subcategory: str | None) -> dict[str, str]:
    category = category or category_of(subcategory or "") or Category(listing.category)
    if subcategory is None:
        subcategory = listing.subcategory if category == listing.category else ""
    if subcategory and subcategory not in SUBCATEGORIES[category]:
        choices = ", ".join(SUBCATEGORIES[category])
        raise Refusal(f'"{subcategory}" is not a sub-category of {category}. Choose from: {choices}.')
    return {"category": category, "subcategory": subcategory}

"""`noria market`: the catalogue, and what an owner says about a listing."""

from typing import Annotated

import typer

from noria.cli.connection import connect
from noria.cli.options import Json
from noria.cli.output import Search, show
from noria.cli.subscriptions import LIMITS, Listed, Period, PerMinute, Quota, changed_limits

group = typer.Typer()

Category = Annotated[str | None, typer.Option(metavar="CODE", help="See `noria market categories`.")]

_TERMS = ("approval", *LIMITS)


@group.command("list")
def list_listings(
    search: Search = None,
    category: Category = None,
    subcategory: Category = None,
    order: Annotated[str | None, typer.Option(metavar="BY", help="newest, calls or rating.")] = None,
    as_json: Json = False,
) -> None:
    """Show the published models, and where to call them."""
    found = connect().market.list(search, category=category, subcategory=subcategory, order=order)
    show(
        found,
        as_json,
        "code",
        "name",
        "category",
        "subcategory",
        "version",
        "rating",
        "week_calls",
        "endpoint",
    )


@group.command()
def categories(search: Search = None, as_json: Json = False) -> None:
    """Show the categories and their sub-categories, with how many models each has."""
    found = connect().market.categories(search)
    rows = [
        one | {"subcategories": [f"{code} ({count})" for code, count in one["subcategories"].items()]}
        for one in found
    ]
    show(found if as_json else rows, as_json, "category", "listings", "subcategories")


@group.command("show")
def show_listing(name: Listed, as_json: Json = False) -> None:
    """Show a listing, its terms and its model card."""
    from noria.cli.card import show_card

    market = connect().market
    listing, card = market.get(name), market.card(name)
    if as_json:
        return show(listing | {"card": card}, as_json)
    fields = ("code", "name", "summary", "category", "subcategory", "state", "visibility", "rating", *_TERMS)
    show(listing | listing["terms"], as_json, *fields)
    typer.echo()
    return show_card(card)


@group.command()
def edit(
    name: Listed,
    summary: Annotated[str | None, typer.Option(metavar="TEXT", help="One line for the catalogue.")] = None,
    notes: Annotated[str | None, typer.Option(metavar="TEXT", help="For the model card.")] = None,
    category: Category = None,
    subcategory: Category = None,
    as_json: Json = False,
) -> None:
    """Change how a listing is described, and where it is listed."""
    listing = connect().market.change(
        name, summary=summary, notes=notes, category=category, subcategory=subcategory
    )
    show(listing, as_json, "code", "category", "subcategory", "summary", "notes")


@group.command()
def share(
    name: Listed,
    workspaces: Annotated[list[str] | None, typer.Argument(metavar="[WORKSPACE]...")] = None,
    public: Annotated[bool, typer.Option("--public", help="Let every workspace see it.")] = False,
    as_json: Json = False,
) -> None:
    """Let exactly these workspaces see a listing. With none, it is private."""
    show(
        connect().market.share(name, workspaces or (), public=public),
        as_json,
        "code",
        "visibility",
        "shared_with",
    )


@group.command()
def terms(
    name: Listed,
    approval: Annotated[bool | None, typer.Option(help="Whether a new subscription waits for you.")] = None,
    per_minute: PerMinute = None,
    quota: Quota = None,
    period: Period = None,
    as_json: Json = False,
) -> None:
    """Show or change a listing's terms. Those that are not given stay as they are."""
    market, limits = connect().market, changed_limits(per_minute, quota, period)
    changes = limits or approval is not None
    listing = market.change_terms(name, approval=approval, **limits) if changes else market.get(name)
    show(listing["terms"], as_json, *_TERMS)

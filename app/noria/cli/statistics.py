"""`noria ratings` and `noria statistics`."""

from typing import Annotated, Any, Literal

import typer

from noria.cli.connection import connect
from noria.cli.options import Json
from noria.cli.output import Search, show

group, figures = typer.Typer(), typer.Typer()

Model = Annotated[str, typer.Argument(metavar="MODEL", help="Its name on the market.")]
Days = Annotated[int, typer.Option("--days", metavar="N", help="The period: whole days in UTC, until today.")]
_RATING = ("id", "author", "function", "accuracy", "version", "rated_at", "comment")
_CALLS = ("calls", "refused", "failed", "latency.mean_ms", "latency.median_ms", "latency.p95_ms")
_SCORES = ("scores.function", "scores.accuracy")


@group.command("list")
def list_ratings(model: Model, as_json: Json = False) -> None:
    """Show a model's ratings, the newest first."""
    show(connect().ratings.list(model), as_json, *_RATING)


@group.command()
def summary(model: Model, as_json: Json = False) -> None:
    """Show a model's mean scores, and how many people gave each score."""
    show(connect().ratings.summary(model), as_json)


@group.command()
def give(
    model: Model,
    function: Annotated[int, typer.Option(metavar="1-5", help="Whether it does what you need.")],
    accuracy: Annotated[int, typer.Option(metavar="1-5", help="Whether its answers are right.")],
    comment: Annotated[str | None, typer.Option(metavar="TEXT", help="By default, your earlier one.")] = None,
    as_json: Json = False,
) -> None:
    """Rate a model, or change your rating."""
    show(
        connect().ratings.give(model, function=function, accuracy=accuracy, comment=comment),
        as_json,
        *_RATING,
    )


@group.command()
def remove(
    model: Model,
    number: Annotated[
        int | None, typer.Argument(metavar="[ID]", help="Anyone's, for a platform admin.")
    ] = None,
) -> None:
    """Remove your rating."""
    connect().ratings.remove(model, number)
    typer.echo(f"Removed your rating of {model}." if number is None else f"Removed rating {number}.")


@figures.command("show")
def show_statistics(
    model: Annotated[
        str | None, typer.Argument(metavar="[MODEL]", help="By default, the whole market.")
    ] = None,
    days: Days = 30,
    as_json: Json = False,
) -> None:
    """Show users, and the calls, errors, latency and ratings of each day and version."""
    statistics = connect().statistics
    found = statistics.market(days) if model is None else statistics.model(model, days)
    if as_json:
        return show(found, as_json)
    typer.echo("Users: {online} online, {total} in total.\n".format(**found["users"]))
    by_day = _rows("day", found["by_day"] | {"total": found["total"]})
    show(
        [row | {"ratings": row["ratings"]["count"]} for row in by_day],
        False,
        "day",
        *_CALLS,
        "ratings",
        *_SCORES,
    )
    if found.get("by_version"):
        typer.echo()
        show(_rows("version", found["by_version"]), False, "version", *_CALLS)
    return None


@figures.command()
def ranking(
    order: Annotated[
        Literal["calls", "errors", "latency", "ratings", "function", "accuracy"],
        typer.Option(help="The highest comes first."),
    ] = "calls",
    search: Search = None,
    days: Days = 30,
    as_json: Json = False,
) -> None:
    """Compare the models that you can see."""
    found = connect().statistics.ranking(days, order=order, q=search)
    rows = found if as_json else [row | {"ratings": row["scores"]["count"]} for row in found]
    show(rows, as_json, "code", *_CALLS, "ratings", *_SCORES)


@figures.command()
def subscribers(model: Model, days: Days = 30, as_json: Json = False) -> None:
    """Show who called your model, the busiest first."""
    show(connect().statistics.subscribers(model, days), as_json, "username", *_CALLS, "last_at")


def _rows(field: str, by_key: dict[str, Any]) -> list[dict[str, Any]]:
    return [{field: key, **values} for key, values in by_key.items()]

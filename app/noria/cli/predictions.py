"""`noria predictions`."""

from pathlib import Path
from typing import Annotated

import typer

from noria.cli import options
from noria.cli.connection import connect
from noria.cli.output import Yes, confirm, show
from noria.cli.table_options import Reading, reads_tables
from noria_core.errors import Refusal

group = typer.Typer()

Model = Annotated[str, typer.Argument(metavar="NAME", help="The model's scene.")]
_SETTINGS = ("logging.sample", "logging.days", "logging.megabytes", "logging.truth_from")
_STATUS = (*_SETTINGS, "rows", "truths", "megabytes", "refused", "dropped")


@group.command()
def on(
    model: Model,
    sample: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Of the calls, up to 1. At first, all.")
    ] = None,
    days: Annotated[
        int | None, typer.Option(metavar="N", help="How long a call is kept: 30 at first.")
    ] = None,
    megabytes: Annotated[int | None, typer.Option(metavar="N", help="The log's size: 1024 at first.")] = None,
    truth_from: Annotated[
        str | None, typer.Option(metavar="WHOM", help="Whose keys: nobody, workspace (at first) or everyone.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Log a model's calls, or change how."""
    log = connect().predictions
    share = log.status(model)["logging"]["sample"] or 1 if sample is None else sample
    if not 0 < share <= 1:
        raise Refusal("--sample is a share above 0 and up to 1, such as 0.1 for every tenth call.")
    show(
        log.set(model, sample=share, days=days, megabytes=megabytes, truth_from=truth_from), as_json, *_STATUS
    )


@group.command()
def off(model: Model, as_json: options.Json = False) -> None:
    """Log no more calls. Those that are logged stay until their days are over."""
    show(connect().predictions.set(model, sample=0), as_json, *_STATUS)


@group.command()
def status(model: Model, as_json: options.Json = False) -> None:
    """Show how a model's calls are logged, and how much the log holds."""
    show(connect().predictions.status(model), as_json, *_STATUS)


@group.command("list")
def list_predictions(
    model: Model,
    request: Annotated[str | None, typer.Argument(metavar="[REQUEST_ID]", help="Only this call.")] = None,
    with_truth: Annotated[bool, typer.Option("--with-truth", help="Only rows whose truth has come.")] = False,
    limit: Annotated[int, typer.Option(metavar="N", help="Up to 200.")] = 25,
    as_json: options.Json = False,
) -> None:
    """Show the newest logged rows. --json gives their inputs too."""
    rows = connect().predictions.list(model, request, with_truth=with_truth, limit=limit)
    if not as_json:
        rows = [row | {"logged_at": row["at"], "answer": next(iter(row["answer"].values()))} for row in rows]
    show(rows, as_json, "request_id", "row", "logged_at", "version", "answer", "truth", "truth_by")


@group.command()
@reads_tables("encoding", "sep", "na", "header", "decimal", "sheet")
def truth(
    model: Model,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table: request_id, truth, and maybe row.")],
    new_classes: Annotated[
        bool, typer.Option("--new-classes", help="Take classes that the model does not know.")
    ] = False,
    *,
    reading: Reading,
    as_json: options.Json = False,
) -> None:
    """Send the true answers to logged calls."""
    receipt = connect().predictions.send_truth(model, file, new_classes=new_classes, **dict(reading))
    if as_json:
        return show(receipt, as_json)
    return typer.echo(
        f"Truths stored: {receipt['stored']:,}. Calls not in the log: {len(receipt['unknown']):,}."
    )


@group.command()
def withdraw(
    model: Model,
    sender: Annotated[str, typer.Argument(metavar="SENDER", help='A username, or "subscription 12".')],
    yes: Yes = False,
) -> None:
    """Delete all the truths of one sender."""
    confirm(f"Delete the truths that {sender} sent for {model}?", yes)
    typer.echo(f"Truths withdrawn: {connect().predictions.withdraw_truth(model, sender)['withdrawn']:,}.")


@group.command()
def clear(model: Model, yes: Yes = False) -> None:
    """Delete every logged call of a model, with its truth."""
    confirm(f"Delete every logged call of {model}?", yes)
    connect().predictions.clear(model)
    typer.echo(f"The log of {model} is empty.")

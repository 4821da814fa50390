"""`noria assignments`."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from noria.cli.connection import connect
from noria.cli.options import Json, NewName, text_in
from noria.cli.output import Yes, confirm, show
from noria_core.errors import Refusal

group = typer.Typer()


def _people(name: str, text: str) -> Any:
    return typer.Option(name, metavar="USER", help=f"{text} Repeatable.")


def _time(text: str) -> Any:
    return typer.Option(
        metavar="TIME", help=f"{text}, such as 2030-01-31T18:00. Without a zone, in local time."
    )


Number = Annotated[int, typer.Argument(metavar="ASSIGNMENT", help="Its number.")]
Project = Annotated[str | None, typer.Option("--project", metavar="PROJECT")]
State = Annotated[str | None, typer.Option("--state", metavar="STATE")]
Label = Annotated[
    str | None, typer.Option("--label", metavar="NAME", help="Only items that have this label.")
]
Annotators = Annotated[list[str] | None, _people("--annotator", "With none, any member takes items.")]
Instructions = Annotated[str | None, typer.Option(metavar="TEXT", help="For those who label and review.")]
Ends = Annotated[str | None, _time("The end")]
Remind = Annotated[str | None, _time("The first reminder")]
PlanFile = Annotated[
    Path | None, typer.Option("--plan", metavar="FILE", help="TOML with any field of the plan.")
]
_VIEW = ("id", "name", "project", "dataset", "state", "items", "items_done")


@group.command("list")
def list_assignments(project: Project = None, state: State = None, as_json: Json = False) -> None:
    """Show the assignments, the newest first."""
    show(connect().assignments.list(project=project, state=state), as_json, *_VIEW)


@group.command()
def new(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    project: Annotated[str, typer.Option("--project", metavar="PROJECT")],
    dataset: Annotated[str, typer.Option("--dataset", metavar="NAME")],
    tool: Annotated[str | None, typer.Option("--tool", metavar="TOOL", help="Such as image-boxes.")] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Or a Label Studio configuration.")
    ] = None,
    category: Annotated[str | None, typer.Option(metavar="NAME", help="From the catalogue.")] = None,
    label: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Or a label. Repeatable.")] = None,
    annotator: Annotators = None,
    copies: Annotated[int | None, typer.Option(metavar="N", help="People on each item.")] = None,
    max_copies: Annotated[
        int | None, typer.Option(metavar="N", help="The limit for an undecided item.")
    ] = None,
    reviewer: Annotated[list[str] | None, _people("--reviewer", "Of the first level.")] = None,
    sampling_rate: Annotated[float, typer.Option(metavar="SHARE", help="Of each annotator's batch.")] = 0.2,
    pass_rate: Annotated[float, typer.Option(metavar="SHARE", help="Below it, the batch goes back.")] = 0.9,
    pick: Annotated[
        int | None, typer.Option(metavar="N", help="Have a model pick and pre-label so many items a round.")
    ] = None,
    instructions: Instructions = None,
    starts: Annotated[str | None, _time("The start")] = None,
    ends: Ends = None,
    remind: Remind = None,
    plan: PlanFile = None,
    as_json: Json = False,
) -> None:
    """Make an assignment, and start it."""
    level = {"reviewers": reviewer, "sampling_rate": sampling_rate, "pass_rate": pass_rate}
    given = {"tool": tool, "config": config and text_in(config), "category": category, "labels": label}
    given |= {"annotators": annotator, "instructions": instructions}
    numbers: dict[str, object] = {
        "copies": copies,
        "max_copies": max_copies,
        "reviews": [level] if reviewer else None,
    }
    numbers |= {"picking": None if pick is None else {"batch": pick}}
    fields = _planned(plan, given | numbers, starts_at=starts, ends_at=ends, remind_at=remind)
    fields = {key: value for key, value in fields.items() if key not in ("name", "project", "dataset")}
    show(connect().assignments.create(name, project, dataset, **fields), as_json, *_VIEW, "url", "failure")


@group.command()
def alarms(
    model: Annotated[str, typer.Argument(metavar="MODEL")],
    version: Annotated[
        int | None, typer.Option(metavar="N", help="By default, the last that passed the gate.")
    ] = None,
    items: Annotated[int | None, typer.Option(metavar="N", help="How many at most. By default, 100.")] = None,
    annotator: Annotators = None,
    copies: Annotated[int | None, typer.Option(metavar="N", help="People on each item.")] = None,
    as_json: Json = False,
) -> None:
    """Have people label an anomaly model's worst alarms on its dataset."""
    choice = {"version": version, "items": items, "annotators": annotator, "copies": copies}
    show(connect().assignments.from_alarms(model, **choice), as_json, *_VIEW, "url", "failure")


@group.command("show")
def show_assignment(assignment: Number, as_json: Json = False) -> None:
    """Show an assignment's progress, its rounds and its people."""
    found = connect().assignments.get(assignment)
    show(found, as_json, *_VIEW, "counts", "gaps", "alpha", "url", "failure")
    if not as_json:
        show(found["rounds"], False, "number", "level", "total", "answered", "closed_at", "version")
        show(
            found["people"],
            False,
            "person",
            "waiting",
            "done",
            "reviewed",
            "accuracy",
            "agreement",
            "seconds_each",
        )


@group.command()
def edit(
    assignment: Number,
    name: NewName = None,
    annotator: Annotators = None,
    instructions: Instructions = None,
    ends: Ends = None,
    remind: Remind = None,
    plan: PlanFile = None,
    as_json: Json = False,
) -> None:
    """Change an assignment, also while it runs."""
    given = {"name": name, "annotators": annotator, "instructions": instructions}
    changes = _planned(plan, given, ends_at=ends, remind_at=remind)
    show(connect().assignments.change(assignment, **changes), as_json, *_VIEW)


@group.command()
def start(assignment: Number, as_json: Json = False) -> None:
    """Start an assignment. It goes on from where it was."""
    show(connect().assignments.start(assignment), as_json, *_VIEW)


@group.command()
def close_round(assignment: Number) -> None:
    """End the round with the answers that it has. The assignment goes on."""
    connect().assignments.close_round(assignment)
    typer.echo("The round is closed.")


@group.command()
def finish(assignment: Number) -> None:
    """End the assignment with what it has."""
    connect().assignments.finish(assignment)
    typer.echo(f"It is ending. `noria assignments show {assignment}` says what is missing.")


@group.command()
def delete(assignment: Number, yes: Yes = False) -> None:
    """Delete an assignment. The dataset versions that it made stay."""
    confirm(f"Delete assignment {assignment}, with its votes and reviews?", yes)
    connect().assignments.delete(assignment)
    typer.echo(f"Deleted assignment {assignment}.")


@group.command()
def reassign(
    assignment: Number,
    person: Annotated[str, typer.Argument(metavar="USER")],
    to: Annotated[list[str] | None, _people("--to", "By default, the round's other people.")] = None,
    count: Annotated[int | None, typer.Option(metavar="N", help="By default, all.")] = None,
) -> None:
    """Move someone's unanswered items to others."""
    typer.echo(f"Items moved: {connect().assignments.reassign(assignment, person, to or (), count=count):,}")


@group.command()
def add_items(
    assignment: Number,
    items: Annotated[list[str] | None, typer.Argument(metavar="[ITEM]...")] = None,
    label: Label = None,
) -> None:
    """Add or reopen items. By default, the dataset's new ones and those that ended without a label."""
    typer.echo(f"Items added: {connect().assignments.add_items(assignment, items or (), label=label):,}")


@group.command()
def items(assignment: Number, label: Label = None, state: State = None, as_json: Json = False) -> None:
    """Show an assignment's items."""
    found = connect().assignments.items(assignment, label=label, state=state)
    show(found, as_json, "item", "state", "gap", "answer", "confidence", "origin", "version")


@group.command()
def questions(assignment: Number, as_json: Json = False) -> None:
    """Show what annotators have asked."""
    show(connect().assignments.questions(assignment), as_json, "id", "item", "person", "comment", "reply")


@group.command()
def reply(assignment: Number, question: int, text: str) -> None:
    """Answer an annotator's question."""
    connect().assignments.reply(assignment, question, text)


@group.command()
def timesheet(
    assignment: Annotated[int | None, typer.Argument(metavar="[ASSIGNMENT]")] = None, project: Project = None
) -> None:
    """Print each person's work by day, as CSV."""
    sys.stdout.buffer.write(connect().assignments.timesheet(assignment, project=project).encode())


@group.command()
def mine(as_json: Json = False) -> None:
    """Show your own work."""
    show(
        connect().assignments.mine(),
        as_json,
        "assignment",
        "name",
        "review",
        "done",
        "total",
        "to_take",
        "url",
    )


@group.command()
def take(assignment: Number) -> None:
    """Take items from an assignment that names no annotators."""
    typer.echo(f"Items taken: {connect().assignments.take(assignment):,}")


def _planned(file: Path | None, given: dict[str, Any], **times: str | None) -> dict[str, Any]:
    """The file's fields, under those that options give."""
    import tomllib

    try:
        fields = tomllib.loads(text_in(file)) if file else {}
        fields |= {name: datetime.fromisoformat(time) for name, time in times.items() if time}
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"{file} is not valid TOML: {error}.") from error
    except ValueError as error:
        raise Refusal(f"A time is written as 2030-01-31T18:00 ({error}).") from error
    for name in fields.keys() & times.keys():
        fields[name] = str(fields[name].astimezone() if isinstance(fields[name], datetime) else fields[name])
    return fields | {name: value for name, value in given.items() if value is not None}

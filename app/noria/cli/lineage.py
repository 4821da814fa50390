"""`noria lineage` and `noria reproduce`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from noria.cli import options
from noria.cli.connection import connect
from noria.cli.options import Json
from noria.cli.output import show

group = typer.Typer()

Model = Annotated[str, typer.Argument(metavar="NAME", help="The model's name.")]
Version = Annotated[int, typer.Argument(metavar="VERSION")]
_AFFECTED = ("model", "version", "serving", "dataset", "dataset_version")


@group.command()
def request(request_id: Annotated[str, typer.Argument(metavar="ID")], as_json: Json = False) -> None:
    """From a logged call's request_id to the version that answered, and on to its code and data."""
    found = connect().lineage.request(request_id)
    if as_json:
        return show(found, as_json)
    show(found | {"called_at": found["at"]}, as_json, "request_id", "called_at", "rows")
    if not found["lineage"]:
        return typer.echo(f"Version {found['version']} of {found['model']} answered, and has been deleted.")
    return _print_version(found["lineage"])


@group.command()
def version(name: Model, number: Version, as_json: Json = False) -> None:
    """Show a version's trials, code and data."""
    found = connect().lineage.version(name, number)
    return show(found, as_json) if as_json else _print_version(found)


@group.command()
def labels(
    name: Model,
    number: Version,
    page: Annotated[int, typer.Option(metavar="N", help="Each has 25 labels.")] = 1,
    as_json: Json = False,
) -> None:
    """Show the votes and reviews behind the labels that a version learned."""
    found = connect().lineage.labels(name, number, page=page)
    if as_json:
        return show(found, as_json)
    lines = [one | {"votes": "; ".join(_votes(one))} for one in found["items"]]
    show(lines, as_json, "item", "label", "origin", "confidence", "request", "votes")
    return typer.echo(f"Page {page}: {len(lines)} of {found['total']:,} labels.")


@group.command()
def dataset(
    name: options.Dataset,
    number: Annotated[
        int | None, typer.Option("--version", metavar="N", help="Only this one, and those that add to it.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show the model versions that learned from a dataset."""
    show(connect().lineage.dataset(name, number), as_json, *_AFFECTED, "feature_set")


@group.command()
def annotator(person: Annotated[str, typer.Argument(metavar="USER")], as_json: Json = False) -> None:
    """Show the model versions that learned from an item that a person voted on or reviewed."""
    show(connect().lineage.annotator(person), as_json, *_AFFECTED, "voted_items")


def reproduce(
    name: Model,
    number: Version,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="PATH", help="Save the rebuilt model folder, as a zip.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Rebuild a version from its lineage, and compare the answers of the two."""
    found = connect().lineage.reproduce(name, number, out)
    if as_json:
        return show(found, as_json)
    metric = found["original"]["metric"]
    before, after = (found[which]["values"].get(metric) for which in ("original", "rebuilt"))
    changes = [f"{part} {then} -> {now}" for part, (then, now) in found["code_changes"].items()]
    lines = {
        "method": "the recorded members, fitted again" if found["replayed"] else "a new search",
        "training items": "the same" if found["same_items"] else "not the same",
        "code": "; ".join(changes) or "the same",
        f"{metric}, original": before,
        f"{metric}, rebuilt": after,
    }
    agreement = {field: value for field, value in (found["agreement"] or {}).items() if value is not None}
    return show(lines | agreement, as_json)


def _print_version(found: dict[str, Any]) -> None:
    training, code = found["training"], found["code"] or {}
    facts = {
        name: training[name] for name in ("model", "version", "made", "live", "created_by", "created_at")
    }
    facts |= {f"source {name}": value for name, value in (training["source"] or {}).items() if value}
    if found["derived"]:
        facts["optimised as"] = [f"{one['scene']} v{one['version']}" for one in found["derived"]]
    facts["training"] = training["id"]
    if training["made"] == "trained":
        facts |= {"seed": found["seed"], "trials": len(found["trials"])}
    libraries = [f"{name} {release}" for name, release in code.get("libraries", {}).items()]
    show(facts | code | {"libraries": libraries}, False)
    settings = {trial["number"]: trial["params"] for trial in found["trials"]}
    members = [member | {"settings": settings.get(member["trial"])} for member in found["members"]]
    if members:
        typer.echo()
        by_region = ("region",) if any(member["region"] for member in members) else ()
        show(members, False, *by_region, "trial", "algorithm", "weight", "settings")
    named = {f"Feature set {name}": data for name, data in found["feature_sets"].items()}
    for title, data in ({"Dataset": found["data"]} | named).items():
        if data:
            typer.echo(f"\n{title}: {data['dataset']} v{data['version']}, DVC revision {data['revision']}")
            steps = [one | {"sources": [read["code"] for read in one["sources"]]} for one in data["steps"]]
            show(steps, False, "version", "source", "rows", "feed", "sources", "created_by", "created_at")


def _votes(label: dict[str, Any]) -> list[str]:
    def said(handout: dict[str, Any]) -> str:
        marks = [
            str(mark.get("label") or mark.get("text") or mark.get("points"))
            for mark in handout["answer"] or ()
        ]
        return handout["verdict"] or ", ".join(marks)

    handouts = (one for assignment in label["assignments"] for one in assignment["handouts"])
    return [f"{one['person'] or 'hidden'}: {said(one)}" for one in handouts]

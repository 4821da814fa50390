"""`noria models inspect` and `report`, of a version or, with no server, of a file or folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noria.cli.connection import connect
from noria.cli.models_migrating import Model, Version
from noria.cli.options import Json
from noria.cli.output import show
from noria_core.errors import NotFound

if TYPE_CHECKING:
    from noria.client import Client
    from noria_components.inspecting.records import Network, Value


def inspect(
    model: Model,
    version: Version = None,
    target: Annotated[
        str | None, typer.Option("--target", metavar="PROVIDER", help="List what it lacks. By default, cpu.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show a model's operators with their shapes and types, its parameters, and its size."""
    from noria_components.inspecting.records import Inspection

    if _is_path(model):
        from noria_components.inspecting.inspection import inspect

        found = inspect(Path(model).expanduser(), target)
    else:
        client = connect()
        found = Inspection(**client.models.inspect(model, version or _usual(client, model), target=target))
    if as_json:
        return show(found.model_dump(mode="json"), as_json)
    for network in found.networks:
        _print_network(network, found.target)
    if found.parts:
        show(
            list(map(dict, found.parts)), False, "file", "algorithm", "weight", "trees", "parameters", "bytes"
        )
    return typer.echo(f"{found.parameters:,} parameters in {found.bytes:,} bytes.")


def report(model: Model, version: Version = None, as_json: Json = False) -> None:
    """Show an imported or optimised model beside its source."""
    from noria.cli.migration_output import print_report
    from noria_components.optimising.records import MIGRATION_FILE, MigrationReport

    if not _is_path(model):
        client = connect()
        found = MigrationReport(**client.models.report(model, version or _usual(client, model)))
    elif (file := Path(model, "report", MIGRATION_FILE).expanduser()).is_file():
        found = MigrationReport.model_validate_json(file.read_bytes())
    else:
        raise NotFound(f"{model} is not a folder that `noria models import` or `optimise` wrote.")
    return show(found.model_dump(mode="json"), as_json) if as_json else print_report(found)


def _is_path(model: str) -> bool:
    """A scene's code has neither a dot nor a slash."""
    return "/" in model or "." in model or Path(model, "manifest.json").exists()


def _usual(client: "Client", model: str) -> int:
    if not (versions := client.models.versions(model)):
        raise NotFound(f'The model "{model}" has no version yet.')
    return int(max(versions, key=lambda one: (one["live"], one["version"]))["version"])


def _print_network(network: "Network", target: str) -> None:
    lines = [
        dict(one) | {"inputs": "; ".join(map(str, one.inputs)), "outputs": _named(one.outputs)}
        for one in network.operators
    ]
    show(lines, False, "type", "outputs", "inputs", "parameters")
    facts = {
        "file": f"{network.file}, {network.bytes:,} bytes, from {network.producer or 'an unknown producer'}",
        "inputs": _named(network.inputs),
        "outputs": _named(network.outputs),
        "opsets": ", ".join(f"{domain} {number}" for domain, number in network.opsets.items()),
        "operators": _counted(network.counts),
        "lacking": f"on {target}: {_counted(network.lacking) or network.fault or 'none'}",
    }
    typer.echo()
    show(facts, False)
    typer.echo()


def _named(values: "tuple[Value, ...]") -> str:
    return "; ".join(f"{one.name}: {one}" for one in values)


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())

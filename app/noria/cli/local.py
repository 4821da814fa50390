"""`noria train` and `noria predict`, which need no server."""

import json
import sys
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noria.cli import learning, options
from noria.cli.table_options import Reading, reads_tables
from noria_core.errors import NotFound, Refusal

if TYPE_CHECKING:
    from noria_core.settings import Settings

_INTERRUPTED = 130


@learning.asking(learning.GOAL | learning.OPTIONS)
@reads_tables()
def train(
    data: options.Data,
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The model folder to write.")],
    asked: learning.Asked,
    test: learning.Test = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The name in the result.")
    ] = None,
    budget: options.Budget = 60,
    contract: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A contract to enforce. If it is not there, it is inferred and written."
        ),
    ] = None,
    *,
    reading: Reading,
    as_json: options.Json = False,
) -> None:
    """Check a table, images or sounds, search for a model and write it to a folder. Needs no server."""
    from noria.cli import summary
    from noria.cli.progress import Display
    from noria_pipelines.local.training import diagnostics_in, train_locally
    from noria_pipelines.runs.records import RunRequest

    request = RunRequest.parse({**asked, "budget": budget, **dict(reading)})
    try:
        with Display() as display:
            result = train_locally(data, out, request, contract, display.note, display.search, test)
    except KeyboardInterrupt:
        typer.echo("\nStopped; nothing keeps running. The same command resumes the search.", err=True)
        raise typer.Exit(_INTERRUPTED) from None
    if as_json:
        summary.print_warnings(result, err=True)
        model = {"model": name or out.resolve().name, "out": str(out), "kind": result.kind}
        typer.echo(json.dumps(model | {"metrics": summary.metrics_of(result)}))
    else:
        summary.print_scores(result)
        summary.print_findings(diagnostics_in(out))
        typer.echo(f"Wrote {out}. `noria predict` takes it, and its report folder holds the plots.")


@reads_tables()
def predict(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A model folder, or a published model's name.")
    ],
    data: options.Data,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="A column to carry through, such as an id. Repeatable."),
    ] = None,
    intervals: options.Intervals = False,
    values: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="OPTION=VALUE", help="A capability's, for every row. Repeatable."),
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Print a model's answers as CSV for a table, and as JSON Lines for files. Needs no server."""
    from noria_core.names import DEFAULT_WORKSPACE, unqualified
    from noria_core.settings import load_settings
    from noria_pipelines.local.lines import write_lines
    from noria_pipelines.local.prediction import predict_file

    asked = (data, reading, keep or [], intervals, options.pairs("--set", values))
    if Path(model, "manifest.json").exists() or "/" in model:
        lines = predict_file(Path(model), *asked)
    else:
        settings = load_settings()
        workspace, name = unqualified(model) if "." in model else (settings.workspace, model)
        if settings.url:
            from noria.client import Client, answer_lines

            lines = answer_lines(Client(workspace=workspace, progress=False), name, *asked)
        else:
            stores = settings.paths.features(workspace or DEFAULT_WORKSPACE)
            folder, shelf = _live_folder(settings, workspace, name)
            lines = predict_file(folder, *asked, stores, shelf)
    names = next(lines)
    of_files = names[0] == "file" and not keep
    write_lines(sys.stdout, names, lines if of_files else chain([names], lines), as_json=of_files)


def _live_folder(settings: "Settings", workspace: str | None, name: str) -> tuple[Path, Path]:
    """The model's, and its shelf's."""
    from noria_core.accounts.identity import owner
    from noria_core.database.migration import is_outdated, upgrade
    from noria_core.names import DEFAULT_WORKSPACE
    from noria_pipelines.market.interfaces import read_manifest
    from noria_pipelines.market.listings import get_published, live_folder
    from noria_pipelines.own_stores import require_own_database
    from noria_pipelines.shelves.confinement import shelf_of

    if not settings.paths.secrets_file.exists():
        raise NotFound(f'"{name}" is neither a model folder nor a published model.')
    require_own_database(settings)
    if is_outdated(settings):
        raise Refusal("An earlier release wrote this installation. Run `noria up`, which upgrades it.")
    upgrade(settings)
    context = owner(settings).enter(workspace or DEFAULT_WORKSPACE)
    folder = live_folder(context, listing := get_published(context, name))
    return folder, shelf_of(context, listing.scene_id, read_manifest(folder))

"""`noria up`, `down`, `status` and `logs`. Imports are late so that `--help` stays quick."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from noria_core.settings import Settings

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]

_INTERRUPTED = 130


def up(
    foreground: Annotated[
        bool, typer.Option("--foreground", help="Stay until a signal comes, and then stop the services.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Start every service in the background, and return when all are healthy."""
    from noria.services.foreground import run_until_stopped
    from noria_core.settings import load_settings

    settings = load_settings()
    if foreground:
        run_until_stopped(settings, _tell, lambda started: _print_started(settings, started, as_json))
    else:
        _print_started(settings, _up(settings), as_json)


def _print_started(settings: "Settings", started: bool, as_json: bool) -> None:
    from noria.services import stack

    running = stack.as_running(settings)
    if as_json:
        typer.echo(json.dumps({"started": started} | stack.status(running).model_dump(mode="json")))
        return
    typer.echo("Noria is up." if started else "Noria is already up.")
    if running.port != settings.port:
        typer.echo(f"It runs on port {running.port}. To move it to {settings.port}, run `noria down` first.")
    print_addresses(running)


def down(as_json: AsJson = False) -> None:
    """Stop every service, and any job that is running. Nothing stored is lost."""
    from noria.services import stack
    from noria_core.settings import load_settings

    stopped = stack.down(load_settings())
    if as_json:
        typer.echo(json.dumps({"stopped": stopped}))
    else:
        typer.echo("Noria is down." if stopped else "Noria was not running.")


def status(as_json: AsJson = False) -> None:
    """Show each service's address, whether it is healthy, and what is wrong."""
    from noria.services import stack
    from noria_core.settings import load_settings

    found = stack.status(load_settings())
    if as_json:
        typer.echo(found.model_dump_json())
        return
    for name, service in found.services.items():
        state = typer.style("healthy", fg="green") if service.healthy else typer.style("down", fg="red")
        typer.echo(f"{name:<13} {service.url}  {state}")
    for problem in found.problems:
        typer.echo(problem)
    for alert in found.alerts:
        typer.echo(f"{typer.style('Alert:', fg='red')} {alert}")
    if not found.healthy and not found.problems:
        typer.echo("Noria is not running. Start it with `noria up`.")


def logs(
    service: Annotated[
        str | None,
        typer.Argument(help="portal, airflow, mlflow, label-studio, gateway or supervisor. Default: all."),
    ] = None,
    lines: Annotated[int, typer.Option("--lines", "-n", min=0, help="Lines to show from each log.")] = 20,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new lines.")] = False,
) -> None:
    """Print the end of the services' logs."""
    from itertools import chain

    from noria.services import logs as service_logs
    from noria_core.settings import load_settings

    files = service_logs.find_logs(load_settings().paths, service)
    past = [line for file in files for line in service_logs.last_lines(file, lines)]
    width = max(len(file.stem) for file in files)
    try:
        for line in chain(past, service_logs.follow(files) if follow else ()):
            typer.echo(f"{line.program:<{width}} | {line.text}" if len(files) > 1 else line.text)
    except KeyboardInterrupt:
        raise typer.Exit(_INTERRUPTED) from None


def start_services(settings: "Settings") -> "Settings":
    """Start what does not run yet, with progress on stderr. Returns the settings to reach it with."""
    from noria.services import stack

    _up(settings)
    return stack.as_running(settings)


def print_addresses(settings: "Settings") -> None:
    """Where each service is, and how to sign in. The password stays out of terminals and CI logs."""
    from noria.services import stack
    from noria_core.secrets import ADMIN_USER
    from noria_core.settings import Service

    running = stack.as_running(settings)
    for service in Service:
        typer.echo(f"  {service:<13} {running.link_to(service)}")
    typer.echo(
        f"Sign in at the portal as {ADMIN_USER}. That opens the tools too.\n"
        f"The first password is admin_password in {settings.paths.secrets_file}\n"
        f"`noria accounts reset-link {ADMIN_USER}` gives a link that sets another."
    )


def _tell(event: str) -> None:
    typer.echo(event, err=True)


def _up(settings: "Settings") -> bool:
    from noria.services import stack

    try:
        return stack.up(settings, _tell)
    except KeyboardInterrupt:
        typer.echo(
            "\nInterrupted. The services that were started keep running in the background: "
            "`noria status` shows them, and `noria down` stops them.",
            err=True,
        )
        raise typer.Exit(_INTERRUPTED) from None

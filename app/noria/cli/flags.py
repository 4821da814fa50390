"""Declaring flags briefly, and whole groups of them that several commands take alike."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import typer

Command = Callable[..., None]


def flag(name: str, metavar: str | None, text: str, panel: str | None = None) -> object:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=panel)


def option(form: Any, name: str, metavar: str, text: str, panel: str) -> Any:
    return Annotated[form | None, flag(name, metavar, text, panel)]


def expanding(
    parameter: str, flags: Mapping[str, Any], gather: Callable[..., object]
) -> Callable[[Command], Command]:
    """Put `flags` in the place of a command's `parameter`, which gets `gather` of those that were given."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_flags(**others: Any) -> None:
            given = {name: value for name in flags if (value := others.pop(name, None)) is not None}
            command(**others, **{parameter: gather(**given)})

        named = inspect.Parameter.KEYWORD_ONLY
        added = [inspect.Parameter(name, named, default=None, annotation=one) for name, one in flags.items()]
        parameters = [
            one.replace(kind=named)
            for own in inspect.signature(command).parameters.values()
            for one in (added if own.name == parameter else [own])
        ]
        with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {one.name: one.annotation for one in parameters}
        return with_flags

    return decorate

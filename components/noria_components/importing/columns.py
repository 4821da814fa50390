"""Settles a model's columns and classes, from what the user says, what the model knows and the data."""

from collections.abc import Sequence

from noria_components.importing.protocol import Request
from noria_components.tables.schema import Column, ColumnType
from noria_components.tables.wording import counted, listed, require_columns
from noria_core.errors import Refusal


def input_columns(request: Request, own: Sequence[str], count: int) -> tuple[Column, ...]:
    """In the model's order. `own` are its names for them, if it has any. Without data, all are numbers."""
    names, known = declared_columns(request), {column.name: column for column in request.columns}
    if names and len(names) != count:
        raise Refusal(f"{request.name} reads {counted(count, 'column')}, and --column names {len(names)}.")
    if names and set(names) == set(own) and list(names) != list(own):
        raise Refusal(f"{request.name} reads its columns in the order {listed(own)}. Leave out --column.")
    if not (names := names or tuple(own)) and known and len(known) != count:
        raise Refusal(
            f"{request.name} reads {counted(count, 'column')} without names, and the data has {len(known)} "
            "beside the target. Name them in the model's order, each with --column."
        )
    names = names or tuple(known) or tuple(f"x{place}" for place in range(count))
    if known:
        require_columns("The data", list(known), names, f"{request.name} reads it.")
    return tuple(Column(name=name, type=known[name].type if known else ColumnType.NUMBER) for name in names)


def declared_columns(request: Request) -> tuple[str, ...]:
    declared = request.options.signature.columns if request.options.signature else ()
    return request.options.columns or (declared if isinstance(declared, tuple) else ())


def class_names(request: Request, own: Sequence[str], count: int) -> tuple[str, ...]:
    """In the order of the model's scores. Without any names, a class is called by its place."""
    names = request.options.classes
    if names and len(names) != count:
        raise Refusal(f"{request.name} has {count} classes, and --classes names {len(names)}.")
    if set(names) == set(own) and list(names) != list(own):
        raise Refusal(f"{request.name} has its classes in the order {listed(own)}. Leave out --classes.")
    return names or tuple(own) or tuple(map(str, range(count)))

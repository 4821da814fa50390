"""Imports an MLflow model as it is, to be served by a guest through its pyfunc flavour."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from noria_components.importing.columns import class_names
from noria_components.importing.finding import files_in
from noria_components.importing.guest_folder import write_guest, write_guest_graph, zipped
from noria_components.importing.hosted import SCRIPTS
from noria_components.importing.mlmodel import MLmodel, TensorSpec
from noria_components.importing.protocol import Converted, Request
from noria_components.importing.pyfunc_inputs import Reading, examples, reading_of, table_tensor
from noria_components.runtime import InputError
from noria_components.runtime.graphs.ports import STRING, Port
from noria_components.runtime.guest.predictor import columns_of
from noria_components.runtime.guest.process import Declined, Guest
from noria_components.runtime.manifest import Head, Manifest, Row
from noria_components.signatures import CUSTOM, Signature
from noria_components.tables import schema
from noria_components.tables.wording import listed, printable
from noria_core.environments.building import clashes_with_noria, has_other_python, pin
from noria_core.environments.guests import GuestFailed
from noria_core.environments.records import OWN, Environment, requirements_in
from noria_core.errors import Refusal

_SCRIPT = SCRIPTS / "pyfunc_model.py"
_UNWRAPPED = ("sklearn", "lightgbm")
_REAL_EXAMPLE = "Its example is the first row of its input_example, which every caller can see."
_RAW = (
    "Its answers are passed on as they are, and cannot be scored. For a classifier, name its classes with "
    "--classes. For a number, use --kind table-regression."
)


class _Facts(BaseModel):
    """What the guest says of its model."""

    release: str
    names: tuple[str, ...]
    width: int
    classes: tuple[str, ...]


def import_pyfunc(request: Request, described: MLmodel) -> Converted:
    if described.pyfunc is None:
        raise Refusal(
            f"{request.name} has no flavour that Noria can serve: it has {listed(list(described.flavors))}. "
            "Save it with the flavour python_function."
        )
    files = {file.relative_to(request.path).as_posix(): file for file in files_in(request.path)}
    python = described.pyfunc.get("python_version")
    environment = pin(request.environment or own_environment(request.path, request.name, python))
    has_tensors = any(one.tensor for one in described.inputs)
    try:
        if has_tensors and (request.options.signature or not table_tensor(described)):
            _import_tensors(request, described, environment, files)
            return Converted("MLflow", "guest")
        return _import_table(request, described, environment, files)
    except (GuestFailed, InputError, ValidationError) as error:
        cause = (
            "it describes itself wrongly" if isinstance(error, ValidationError) else str(error).rstrip(".")
        )
        raise Refusal(
            f'{request.name} does not work in the environment "{environment.name}": {cause}.'
        ) from error


def own_environment(folder: Path, name: str, python_version: object) -> Environment:
    """Over Noria's packages where it only adds to them, and otherwise alone."""
    if not (file := folder / "requirements.txt").is_file():
        return OWN
    try:
        requirements = requirements_in(file)
    except Refusal as error:
        raise Refusal(f"{name}: {error} Or name an environment with --environment.") from error
    saved_with = re.match(r"3\.([7-9]|[1-9]\d)\b", str(python_version))
    # A pickled function loads only in the Python that saved it.
    python = saved_with[0] if saved_with and has_other_python(saved_with[0]) else None
    if alone := bool(python) or clashes_with_noria(requirements):
        # Older releases of MLflow import pkg_resources, and do not say so.
        named = any(line.lower().startswith("setuptools") for line in requirements)
        requirements += () if named else ("setuptools<81",)
    return Environment.checked(
        {"name": "requirements.txt", "requirements": requirements, "python": python, "standalone": alone}
    )


def _import_tensors(
    request: Request, described: MLmodel, environment: Environment, files: dict[str, Path]
) -> None:
    options = request.options
    write_guest_graph(
        request.out,
        environment,
        _SCRIPT,
        files,
        options.signature or Signature(),
        [_port(str(one.name or "input"), one.tensor) for one in described.inputs if one.tensor],
        kind=options.kind,
        target=options.target,
        classes=options.classes,
        settings={"named": described.inputs[0].name is not None},
        name=request.name,
    )


def _port(name: str, tensor: TensorSpec) -> Port:
    dtype = STRING if tensor.dtype == "str" else tensor.dtype
    return Port(name, dtype, tuple(size if size > 0 else None for size in tensor.shape))


def _import_table(
    request: Request, described: MLmodel, environment: Environment, files: dict[str, Path]
) -> Converted:
    gives_labels = (described.pyfunc or {}).get("predict_fn") in (None, "predict")
    settings: dict[str, Any] = {"unwraps": described.flavour in _UNWRAPPED and gives_labels}
    with Guest(environment, _SCRIPT.read_bytes(), zipped(files), settings) as guest:
        facts = _Facts.model_validate(guest.call(None))
        reading = reading_of(request, described, facts.names, facts.width)
        example, is_made_up, answer = _first_answer(request, reading, guest)
    gives, classes = _gives(request, facts.classes, answer)
    write_guest(
        request.out,
        environment,
        _SCRIPT,
        files,
        kind=_kind(request, reading, gives),
        target=request.options.target,
        inputs=reading.columns,
        classes=classes,
        example=example,
        settings=settings | reading.settings | {"gives": gives, "classes": classes},
        fields=("outputs",) if gives == "raw" else (),
        takes=reading.takes,
        optional=reading.optional,
    )
    warnings = [_REAL_EXAMPLE] * (not is_made_up) + [_RAW] * (gives == "raw" and not request.options.kind)
    return Converted(f"MLflow {printable(facts.release)[:20]}", "guest", warnings=tuple(warnings))


def _first_answer(request: Request, reading: Reading, guest: Guest) -> tuple[Row, bool, list[Any]]:
    """An example that it answers, whether that is made up, and the values of that answer."""
    head = Head(predictor="guest", takes=reading.takes, fields=("outputs",))
    for example, is_made_up in examples(request, reading):
        draft = Manifest(kind=CUSTOM, inputs=reading.columns, example=example, head=head, files={})
        try:
            return example, is_made_up, _leaves(guest.call([columns_of(draft, [example]), reading.settings]))
        except Declined as error:
            cause = error.cause
    raise Refusal(
        f"{request.name} answers no made-up row ({cause}). Give it data, or save it with an input_example."
    )


def _leaves(part: Any) -> list[Any]:
    if isinstance(part, dict | list):
        return [leaf for one in (part.values() if isinstance(part, dict) else part) for leaf in _leaves(one)]
    return [part]


def _gives(request: Request, own: Sequence[str], answer: list[Any]) -> tuple[str, tuple[str, ...]]:
    kind, classes = request.options.kind, request.options.classes
    if kind == CUSTOM:
        return "raw", ()
    if own:
        return "estimator", class_names(request, own, len(own))
    if len(classes) > 1:
        return "classes", classes
    if classes or (kind or "").endswith("classification"):
        raise Refusal(f"{request.name} does not tell its classes. Name all of them with --classes.")
    return ("value" if kind == schema.REGRESSION or [*map(type, answer)] == [float] else "raw"), ()


def _kind(request: Request, reading: Reading, gives: str) -> str:
    asked = request.options.kind
    if gives in ("raw", "value"):
        fitting = [schema.REGRESSION if gives == "value" else CUSTOM]
    elif [column.type for column in reading.columns] == [schema.ColumnType.TEXT]:
        fitting = [schema.TEXT_CLASSIFICATION, schema.CLASSIFICATION]
    else:
        fitting = [asked if asked and reading.takes else schema.CLASSIFICATION]
    if asked not in (None, *fitting):
        raise Refusal(f"{request.name} is for {fitting[0]}, not for {asked}. Leave out --kind.")
    return asked or fitting[0]

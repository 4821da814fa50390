"""Imports a model: finds its importer, lets it write the folder, and proves that against the source."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from noria_components.importing.finding import files_in
from noria_components.importing.identifying import choose, importer, name_of, opened, size_of
from noria_components.importing.proof import compare
from noria_components.importing.protocol import Converted, Request
from noria_components.importing.records import Imported, ImportOptions, Proof
from noria_components.runtime import InputError, Model, load_model
from noria_components.runtime.rows import Rows
from noria_components.tables.schema import Column
from noria_core.environments.records import Environment
from noria_core.errors import Forbidden, Refusal
from noria_core.files import staged_folder

# A conversion is refused if it is this far off on more than this share of the rows.
_FAR_OFF, _MOST_FAR_OFF = 0.01, 0.05


def import_model(
    source: Path,
    options: ImportOptions,
    out: Path,
    *,
    rows: Rows = (),
    columns: Sequence[Column] = (),
    environment: Environment | None = None,
    may_run_code: bool = False,
) -> Imported:
    """Write the model folder `out`, whole or not at all. `rows` have no target, and all are answered."""
    name = name_of(source)
    with (
        staged_folder(out.absolute()) as draft,
        tempfile.TemporaryDirectory(dir=draft.parent) as scratch,
        opened(source, draft.parent) as path,
    ):
        format, found = choose(path, name, options.format)
        if found.runs_code and not may_run_code:
            raise Forbidden(
                f"{name} can execute code when it is loaded, and importing such a model needs a permission "
                "of its own. Ask an admin of the workspace, or bring it as ONNX."
            )
        given = (rows, tuple(columns), environment, tuple(files_in(path)))
        converted = importer(format).convert(Request(found.path, name, options, draft, Path(scratch), *given))
        model = load_model(draft)
        proof, doubts = _prove(model, converted, name, made_up=not rows)
        return Imported(
            format=format,
            runs_code=found.runs_code,
            framework=converted.framework,
            kind=model.manifest.kind,
            served_as=converted.served_as,
            source_bytes=size_of(path),
            source=converted.source,
            proof=proof,
            warnings=(*converted.warnings, *doubts),
        )


def _prove(model: Model, converted: Converted, name: str, made_up: bool) -> tuple[Proof | None, list[str]]:
    if not converted.source:
        return None, []
    try:
        found = compare(converted.source.answers, model.predict(converted.rows))
    except InputError as error:
        raise Refusal(f"{name} answers a row that its conversion does not. {error}") from error
    proof = Proof(
        rows=len(converted.rows),
        made_up=made_up,
        agreeing=int(found.agreeing.sum()),
        largest_difference=float(found.differences.max()),
    )
    finding = (
        f"gives the answer of {converted.framework} on {proof.agreeing:,} of {proof.rows:,} "
        f"{'made-up ' * made_up}rows, and its numbers differ by up to {proof.largest_difference:.2g}."
    )
    if (found.gaps > _FAR_OFF).mean() > _MOST_FAR_OFF:
        raise Refusal(
            f"{name} cannot be converted faithfully. The result {finding} "
            "A model that draws random numbers, as dropout does in training, cannot be proved."
        )
    return proof, [f"The imported model {finding}"] if found.inexact else []

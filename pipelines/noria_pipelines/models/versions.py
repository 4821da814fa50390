"""A model's versions, with the scores and diagnostics that their trainings left."""

import json
from collections.abc import Iterator
from pathlib import Path

from pydantic import Field
from sqlalchemy import Select

from noria_components.optimising.records import MigrationReport
from noria_components.training.records import Diagnostics, TrainingResult
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Training
from noria_core.errors import NotFound
from noria_core.paging import Page, Paging
from noria_core.records import Record
from noria_core.states import Made
from noria_pipelines.models.mistakes import files_of
from noria_pipelines.registry import links
from noria_pipelines.runs import ledger
from noria_pipelines.runs.outputs import outputs_of
from noria_pipelines.runs.records import Comparison, Verdict
from noria_pipelines.runs.status import TrainingView
from noria_pipelines.runs.watching import view_of
from noria_pipelines.scenes.lookup import get_scene


class Standing(Record):
    """A line of the leaderboard: the finished model, or an algorithm's best trial."""

    model: str
    score: float | None = Field(description="The metric's value in validation.")
    weight: float
    us_per_row: float | None
    trials: int
    seconds: float


class VersionDetail(TrainingView):
    leaderboard: tuple[Standing, ...]
    environment: str | None = Field(description="The one that serves it, if it runs in a sandbox.")
    derived: tuple[TrainingView, ...] = Field(description="The versions that were optimised from it.")
    result: TrainingResult | None = Field(description="Null for a version that came without labelled data.")
    report: MigrationReport | None = Field(description="Against its source, if it was imported or optimised.")
    diagnostics: Diagnostics
    files: dict[str, str] = Field(
        description="The MD5 of each mistake's item, for the dataset's media route."
    )
    comparison: Comparison | None = Field(description="With the version before it, if there was one.")
    mlflow_url: str
    mlflow_comparison_url: str | None


def versions_of(context: Context, scene_id: int | None) -> Select[Training]:
    query = context.select(Training).filter_by(scene_id=scene_id).where(Training.model_version > 0)
    return query.order_by(Training.model_version.desc())


def heir_of(context: Context, scene_id: int, number: int) -> int | None:
    """The last other version that was the champion, and was not rolled back."""
    others = context.all(versions_of(context, scene_id).where(Training.model_version != number))
    verdicts = ((one.model_version, Verdict(**one.verdict)) for one in others if one.verdict)
    return next((version for version, verdict in verdicts if verdict.promoted and not verdict.held), None)


def get_version(context: Context, name: str, number: int) -> Training:
    if training := context.first(
        versions_of(context, get_scene(context, name).id).filter_by(model_version=number)
    ):
        return training
    raise NotFound(f'The model "{name}" has no version {number}.')


@needs(Permission.READ)
def list_versions(context: Context, name: str, paging: Paging) -> Page[TrainingView]:
    query = versions_of(context, get_scene(context, name).id)
    with context.reading() as session:
        return paging.of(session, query, lambda row: view_of(session, context, row))


@needs(Permission.READ)
def describe_version(context: Context, name: str, number: int) -> VersionDetail:
    training = get_version(context, name, number)
    previous = context.first(versions_of(context, training.scene_id).where(Training.model_version < number))
    outputs = outputs_of(context, training)
    with context.reading() as session:
        view = view_of(session, context, training)
    diagnostics = diagnostics_of(context, training)
    files = files_of(context, training, diagnostics.mistakes)
    mistakes = tuple(one for one in diagnostics.mistakes if one.item in files)
    return VersionDetail(
        **dict(view),
        environment=outputs.environment,
        derived=derived_from(context, training),
        result=outputs.result,
        report=outputs.report,
        leaderboard=tuple(_standings(outputs.folder / "leaderboard.json"))
        if training.made is Made.TRAINED
        else (),
        diagnostics=diagnostics.model_copy(update={"mistakes": mistakes}),
        files=files,
        comparison=Comparison(**training.comparison) if training.comparison else None,
        mlflow_url=links.run_page(context, training),
        mlflow_comparison_url=links.comparison_page(context, [previous, training]) if previous else None,
    )


def derived_from(context: Context, training: Training) -> tuple[TrainingView, ...]:
    query = context.select(Training).filter_by(source_id=training.id).where(Training.model_version > 0)
    with context.reading() as session:
        return tuple(view_of(session, context, one) for one in session.scalars(query.order_by(Training.id)))


def diagnostics_of(context: Context, training: Training) -> Diagnostics:
    """Regions are masked as they are read, because their column may be marked later."""
    found = outputs_of(context, training).diagnostics
    if found.regions and found.regions.column in ledger.sensitive_of(training):
        return found.model_copy(update={"regions": found.regions.masked()})
    return found


def _standings(file: Path) -> Iterator[Standing]:
    table = json.loads(file.read_bytes())
    for line in table["data"]:
        cells = dict(zip(table["columns"], line, strict=True))
        yield Standing(
            **{name: cells[name] for name in ("model", "weight", "trials", "seconds")},
            score=next(value for name, value in cells.items() if name.startswith("validation_")),
            us_per_row=cells["measured_us_per_row"] or cells["estimated_us_per_row"],
        )

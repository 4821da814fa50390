"""What a run of `optimise_model` is asked for. A request holds names and ids, and no path or URL."""

from collections.abc import Mapping
from typing import Any, ClassVar

from noria_components.importing.records import ImportOptions
from noria_components.optimising.records import USUAL_BUDGET_S, OptimiseOptions
from noria_components.training.options import Word
from noria_core.errors import Refusal
from noria_core.records import MAX_ID, Input
from noria_core.states import Made
from noria_pipelines.datasets.records import titled
from noria_pipelines.runs.records import MAX_BUDGET_S, RunRequest, Terms

# A scene's code has no dot, so the names of jobs' models never meet a scene's.
JOB_PREFIX = "job."


class Migration(Terms):
    model: Word | None = titled(None, "Model", "A scene's code to optimise, or job.NAME to import.")
    version: int | None = titled(
        None, "Version", "Of that model. By default the live one, or else the latest.", ge=1, le=MAX_ID
    )
    name: str | None = titled(
        None, "Name", "Of the scene that gets the version. By default it follows the source.", max_length=100
    )
    dataset: str | None = titled(
        None, "Dataset", "To score the model on, in its latest version. For a version, by default its own."
    )
    dataset_version: int | None = titled(
        None, "Dataset version", "The id of a dataset version, instead of a dataset.", ge=1, le=MAX_ID
    )
    cut: tuple[Word, ...] = titled(
        (), "Cut at", "Tensors that become the outputs. One a line.", max_length=100
    )


class ImportRequest(Migration, ImportOptions):
    """The source is an upload, a file or folder in the inbox, or a model that a job has registered."""

    MADE: ClassVar = Made.IMPORTED

    file: str | None = titled(None, "File", "A model's file or folder in the workspace's inbox, to import.")
    upload: str | None = titled(None, "Upload", "The id of an upload, instead of a file.")
    environment: Word | None = titled(None, "Environment", "For a model that needs packages of its own.")

    def require_one_source(self) -> None:
        if sum(map(bool, (self.file, self.upload, self.model))) != 1:
            raise Refusal(
                "An import needs exactly one of a file from the inbox, an upload and a job's model."
            )
        if self.model and not self.model.startswith(JOB_PREFIX):
            raise Refusal(f'A job\'s model is named "{JOB_PREFIX}NAME", and "{self.model}" is not.')

    def options(self) -> ImportOptions:
        return ImportOptions(**{name: getattr(self, name) for name in ImportOptions.model_fields})


class OptimiseRequest(Migration, OptimiseOptions):
    MADE: ClassVar = Made.OPTIMISED

    budget: float = titled(USUAL_BUDGET_S, "Budget", "Seconds for trying methods.", ge=1, le=MAX_BUDGET_S)

    def require_one_source(self) -> None:
        if not self.model:
            raise Refusal("Name a file to import, or a model to optimise.")

    def limits(self) -> OptimiseOptions:
        return OptimiseOptions(**{name: getattr(self, name) for name in OptimiseOptions.model_fields})

    @property
    def only_cuts(self) -> bool:
        return bool(self.cut) and self.limits() == OptimiseOptions()


class InstallRequest(Terms):
    """Of a capability. Airflow's form does not offer it."""

    MADE: ClassVar = Made.INSTALLED

    capability: str
    name: str
    upload: str | None = None

    def terms(self) -> RunRequest:
        return Terms.among(dict(self)).as_run()


class MigrationParams(ImportRequest, OptimiseRequest):
    """The DAG's parameters."""


class InspectionQuery(Input):
    target: Word | None = titled(None, "Target", "A provider, whose missing operators are listed.")


def request_in(params: Mapping[str, Any]) -> ImportRequest | OptimiseRequest:
    """From Airflow's form, which sends the fields of both."""
    given = MigrationParams.parse(dict(params)).model_dump(exclude_defaults=True)
    imports = given.keys() & {"file", "upload"} or given.get("model", "").startswith(JOB_PREFIX)
    record, work = (ImportRequest, "an import") if imports else (OptimiseRequest, "an optimisation")
    if others := sorted(given.keys() - record.model_fields.keys()):
        raise Refusal(
            f'"{others[0]}" is not for {work}. Import a model first, and then optimise its version.'
        )
    return record(**given)


def stored_request(made: Made, stored: Mapping[str, Any]) -> ImportRequest | OptimiseRequest:
    record = ImportRequest if made is Made.IMPORTED else OptimiseRequest
    return record.among(stored)

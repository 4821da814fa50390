"""The validate step: the run's dataset version is held to the dataset's contract, and files to their kind."""

from noria_components.tables.schema import Goal, Problem, Severity
from noria_core.context import Context
from noria_core.database.tables import DatasetVersion, Training
from noria_core.errors import Refusal
from noria_pipelines.datasets.contracts import check_version
from noria_pipelines.datasets.records import Holds
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.runs import ledger
from noria_pipelines.runs.records import RunRequest


def validate(context: Context, training_id: int) -> None:
    training = context.get(Training, training_id)
    version = training.ingested or ledger.data_of(training)
    if training.request.get("features"):
        from noria_pipelines.features.joining import features_for

        # Before anyone labels its rows.
        features_for(context, training, load_content(context, version).table)
    if version.dataset.holds == Holds.MEDIA:
        _check_files(context, training, version)
    report = check_version(context, version)
    which = f"{version.dataset.code} --version {version.number}"
    if not report.passed:
        raise Refusal(
            f"{report.summary()}\nCorrect the file, or the rules: on the dataset's page, or with "
            f"`noria contract edit {version.dataset.code}`."
        )
    if report.warnings:
        message = (
            f"{report.summary()}\nIf the data is right, accept it: on the dataset's page, or with "
            f"`noria contract accept {which}`."
        )
        ledger.add_notes(context, training, [Problem(severity=Severity.WARNING, message=message)])
    else:
        print(report.summary())


def _check_files(context: Context, training: Training, version: DatasetVersion) -> None:
    """Before anyone labels them. What more labels will change is noted when the training begins."""
    from noria_pipelines.runs.admission import admitted

    content, request = load_content(context, version), RunRequest(**training.request)
    goal = Goal.model_validate(training.goal)
    _, check = admitted(content.table, goal, request.options(), label=request.label, files=content.items)
    lasting = [one for one in check.problems if not (request.label and one.column == goal.target)]
    ledger.add_notes(context, training, lasting)

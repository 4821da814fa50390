"""The validate step: the run's dataset version is held to the dataset's contract."""

from noria_components.tables.schema import Problem, Severity
from noria_core.context import Context
from noria_core.database.tables import Training
from noria_core.errors import Refusal
from noria_pipelines.datasets.contracts import check_version
from noria_pipelines.runs import ledger


def validate(context: Context, training_id: int) -> None:
    training = context.get(Training, training_id)
    version = training.ingested or ledger.data_of(training)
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

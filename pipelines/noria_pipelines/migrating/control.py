"""Beginning an import or an optimisation. It is stopped, started and deleted as a training is."""

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_pipelines.migrating.admission import admit
from noria_pipelines.migrating.records import ImportRequest, OptimiseRequest
from noria_pipelines.runs import ledger
from noria_pipelines.runs.control import start_training
from noria_pipelines.runs.status import TrainingStatus


@needs(Permission.TRAIN)
def import_model(context: Context, request: ImportRequest) -> TrainingStatus:
    """It returns at once. The scene is made only when the model has been read."""
    return _begin(context, request)


@needs(Permission.TRAIN)
def optimise_version(context: Context, request: OptimiseRequest) -> TrainingStatus:
    """It returns at once."""
    return _begin(context, request)


def _begin(context: Context, request: ImportRequest | OptimiseRequest) -> TrainingStatus:
    columns = admit(context, request)
    training = ledger.add(context, ledger.new_run_id(), request, **columns)
    return start_training(context, str(training.id))

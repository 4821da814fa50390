"""Adding a dataset, or a version of one, from an upload."""

from noria_components.kinds.traits import ROLES
from noria_components.labels.media import holds_media
from noria_components.tables.schema import Goal, TableCheck
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.errors import Conflict, Refusal
from noria_core.names import code_of
from noria_pipelines.apart import apart
from noria_pipelines.datasets import catalogue, contracts, files, previews, uploads
from noria_pipelines.datasets.goals import goal_for
from noria_pipelines.datasets.lookup import find_dataset, get_own_version, latest_version
from noria_pipelines.datasets.records import AddedVersion, DatasetView, Holds, NewDataset, NewVersion, Reading


@needs(Permission.EDIT)
@apart
def check_upload(context: Context, upload: str, reading: Reading) -> TableCheck | None:
    """How an upload would be read as a table, or None if it holds media. Nothing is stored."""
    if holds_media(uploads.entry_of(context, upload)):
        return None

    from noria_components.tables.checking import check_table
    from noria_components.tables.reading import read_table

    return check_table(read_table(uploads.entry_of(context, upload), reading.read_options()), Goal())


@needs(Permission.EDIT)
def create_dataset(context: Context, new: NewDataset) -> DatasetView:
    """After a refusal the upload stays, for another try with other options."""
    code = code_of(new.name)
    source = uploads.entry_of(context, new.upload)
    new = new.model_copy(update={"holds": new.holds or (Holds.MEDIA if holds_media(source) else Holds.TABLE)})
    if (new.holds is Holds.FILES and new.target) or (new.holds is not Holds.TABLE and new.sensitive):
        raise Refusal("A dataset of files has no columns to predict or to mask.")
    with context.lock(f"new-dataset.{code}"):
        if (taken := find_dataset(context, code)) and latest_version(context, taken):
            raise Conflict(
                f'There is a dataset "{code}" already. Add a version to it, or choose another name.'
            )
        _store_first(context, code, new)
    uploads.discard(context, new.upload, new.test_upload)
    return catalogue.get_dataset(context, code)


@needs(Permission.EDIT)
def add_version(context: Context, name: str, new: NewVersion) -> AddedVersion:
    """What the dataset has been given before makes no second version: the earlier one comes back."""
    dataset = get_own_version(context, name).dataset
    uploads.entry_of(context, new.upload)
    if not new.replace and new.test_upload:
        raise Refusal("Test rows come with a whole version. Replace the rows instead of appending.")
    goal = goal_for(dataset, new.goal())
    if not new.replace and dataset.holds != Holds.MEDIA and goal != Goal(**dataset.goal):
        raise Refusal("Appending cannot change the target or the columns left out. Replace the rows instead.")
    version = _store_next(context, dataset.code, new)
    uploads.discard(context, new.upload, new.test_upload)
    return version


@apart
def _store_first(context: Context, code: str, new: NewDataset) -> None:
    draft = Dataset(
        code=code, name=new.name, description=new.description, holds=new.holds, sensitive=list(new.sensitive)
    )
    _store(context, draft, new, append=False)


@apart
def _store_next(context: Context, code: str, new: NewVersion) -> AddedVersion:
    dataset = get_own_version(context, code).dataset
    version = _store(context, dataset, new, append=not new.replace)
    report = (
        None if dataset.holds == Holds.FILES else contracts.read_validation(context, code, version.number)
    )
    broken = report.summary() if report and not report.passed else None
    problems = previews.read_preview(context, code, version.number).problems
    return AddedVersion(**dict(catalogue.version_view(version)), broken=broken, problems=problems)


def _store(
    context: Context, dataset: Dataset, new: NewDataset | NewVersion, *, append: bool
) -> DatasetVersion:
    source = uploads.entry_of(context, new.upload)
    test = uploads.entry_of(context, new.test_upload) if new.test_upload else None
    if dataset.holds == Holds.FILES:
        if test or any(getattr(new, role) for role in ROLES):
            raise Refusal("Files that are stored unread take no --time, --group, --series or --test.")
        return files.ingest_files(context, dataset, source, append=append)

    from noria_pipelines.datasets.ingestion import append_table, ingest_table
    from noria_pipelines.datasets.media import ingest_media
    from noria_pipelines.runs.admission import admit_to_storage

    options, replacing = new.read_options(), not append
    if dataset.holds == Holds.MEDIA:
        version = ingest_media(
            context, dataset, source, options, new.goal(), append=append, test=test, replacing=replacing
        )
    elif append:
        version = append_table(context, dataset.code, source, options)
    else:
        version = ingest_table(
            context, dataset, source, options, new.goal(), admit_to_storage, replacing=replacing, test=test
        )
    contracts.check_version(context, version)
    return version

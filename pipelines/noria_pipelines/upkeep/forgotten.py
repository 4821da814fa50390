"""Versions and trainings that the database once had, as when an earlier copy of it alone was put back.

The files are looked at before the rows, so that what is recorded meanwhile is not taken for forgotten.
"""

from sqlalchemy import func, select, text

from noria_core.context import Context
from noria_core.database.tables import AuditEntry, Dataset, DatasetVersion
from noria_pipelines.datasets.store import DatasetStore, tag_of

_LAST_TRAINING = {
    "sqlite": text("SELECT seq FROM sqlite_sequence WHERE name = 'trainings'"),
    "postgresql": text("SELECT last_value FROM trainings_id_seq"),
}


def forgotten(context: Context) -> list[str]:
    return [*_versions(context), *_trainings(context)]


def _versions(context: Context) -> list[str]:
    """Work that is cut off leaves a deleted dataset's tags, or the next version's without its preview."""
    tags = DatasetStore(context).tags()
    previews = context.folder.glob("dataset-notes/*/preview-v*.json")
    previewed = {f"{file.parent.name}/{file.stem.removeprefix('preview-')}" for file in previews}
    own = select(Dataset.code, func.count(DatasetVersion.id)).where(Dataset.workspace == context.workspace)
    counting = own.outerjoin_from(Dataset, DatasetVersion).group_by(Dataset.code)
    deletions = select(AuditEntry.subject).filter_by(workspace=context.workspace, action="dataset.deleted")
    with context.reading() as session:
        counts = dict(session.execute(counting).all())
        deleted = set(session.scalars(deletions))
    recorded = {tag_of(code, number + 1) for code, count in counts.items() for number in range(count)}
    cut_off = {tag_of(code, count + 1) for code, count in counts.items()} - previewed
    return sorted(tag for tag in tags.keys() - recorded - cut_off if tag.partition("/")[0] not in deleted)


def _trainings(context: Context) -> list[str]:
    """A training has its id before its folder, and no id is given out twice."""
    ids = [folder.name.removeprefix("training-") for folder in context.folder.glob("jobs/training-*")]
    with context.reading() as session:
        last = session.scalar(_LAST_TRAINING[session.get_bind().dialect.name]) or 0
    return sorted(f"jobs/training-{one}" for one in ids if one.isdecimal() and int(one) > last)

"""A workspace's own copy of a dataset that another shares. Labels need a dataset that can take versions."""

from dataclasses import replace

from noria_components.labels.media_table import MD5
from noria_components.tables.items import assign_items
from noria_components.tables.schema import Goal
from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.errors import Conflict
from noria_core.names import code_of
from noria_pipelines.datasets import media, versions
from noria_pipelines.datasets.content import LABEL_COLUMNS
from noria_pipelines.datasets.labels import without_secrets
from noria_pipelines.datasets.lookup import find_dataset, latest_version
from noria_pipelines.datasets.records import Holds


def own_copy(context: Context, version: DatasetVersion) -> DatasetVersion:
    """The copy lacks the sensitive columns. One that was made before is used again, with its labels."""
    theirs = version.dataset
    if theirs.workspace == context.workspace:
        return version
    source = f"{theirs.workspace}.{theirs.code} v{version.number}"
    code, description = code_of(source), f"A copy of {source}, for labelling."
    with context.lock(f"dataset.{code}"):
        if (ours := find_dataset(context, code)) and ours.description != description:
            raise Conflict(f'There is a dataset "{code}" already, and it is not a copy of {source}.')
        if ours and (latest := latest_version(context, ours)):
            return latest
        content = without_secrets(versions.load_content(context, version), theirs)
        columns = tuple(one for one in content.table.columns if one.name not in theirs.sensitive)
        table = replace(
            content.table, frame=content.table.frame[[one.name for one in columns]], columns=columns
        )
        key = [name for name in theirs.key_columns if name not in theirs.sensitive]
        items = assign_items(table, theirs.goal["target"], key, (content.table, content.items))
        # Without a sensitive column, rows of different groups or splits can look alike.
        if (goal := Goal(**theirs.goal)).time or goal.group or goal.own_test:
            items[["group", "split"]] = content.items[["group", "split"]]
        kept = {
            "drop": [name for name in goal.drop if name not in theirs.sensitive],
            "group": None if goal.group in theirs.sensitive else goal.group,
        }
        ours = ours or versions.add_dataset(
            context,
            Dataset(code=code, name=source, description=description, holds=theirs.holds),
            read_options=theirs.read_options,
            goal=theirs.goal | kept,
            columns=[one.model_dump(mode="json") for one in columns],
            key_columns=key,
        )
        md5s = list(table.frame[MD5]) if theirs.holds == Holds.MEDIA else []
        files = dict(zip(md5s, media.paths_of(context, theirs, md5s), strict=True))
        items = content.items if md5s else items.join(content.items[list(LABEL_COLUMNS)])
        copy = replace(content, table=table, items=items)
        return versions.add_version(context, ours, copy, version.digest, source, files=files)

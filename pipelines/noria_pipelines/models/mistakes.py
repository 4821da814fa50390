"""Finds the test files that a version got wrong. They stay in the dataset, under its permissions."""

import json
from collections.abc import Sequence
from pathlib import Path

from noria_components.training.media_records import Shown
from noria_core.context import Context
from noria_core.database.tables import Training
from noria_core.errors import NotFound
from noria_core.files import write_atomically
from noria_pipelines.apart import apart
from noria_pipelines.datasets.lookup import version_by_id
from noria_pipelines.runs import ledger


def files_of(context: Context, training: Training, mistakes: Sequence[Shown]) -> dict[str, str]:
    """MD5s by item. There are none once the dataset is closed to this workspace."""
    if not mistakes:
        return {}
    try:
        version = version_by_id(context, ledger.data_of(training).id)
    except NotFound:
        return {}
    index = ledger.job_shard(context, training).outputs / "mistakes.json"
    if not index.exists():
        _write_index(context, version.id, {one.item for one in mistakes}, index)
    return dict(json.loads(index.read_bytes()))


@apart
def _write_index(context: Context, version_id: int, items: set[str], index: Path) -> None:
    from noria_components.labels.media_table import MD5
    from noria_pipelines.datasets.versions import load_content

    content = load_content(context, version_by_id(context, version_id))
    files = zip(content.items["item"], content.table.frame[MD5], strict=True)
    write_atomically(index, json.dumps({item: md5 for item, md5 in files if item in items}))

"""Runs a selection as a job: `python -m noria_components.labels.selection.job`, in the shard it is given."""

import sys

import pandas as pd

from noria_components.embeddings.place import workspace_cache
from noria_components.labels.media_table import MEDIA_FOLDER
from noria_components.labels.selection.records import SelectionSpec
from noria_components.labels.selection.selecting import select
from noria_components.tables.table import load_table
from noria_core.collector import collect_rarely
from noria_core.errors import Refusal
from noria_core.files import write_atomically
from noria_core.jobs.protocol import Shard


def run(shard: Shard) -> int:
    """Write outputs/selection.json, and return the exit code."""
    try:
        selection = select(
            load_table(shard.inputs / "table.parquet"),
            pd.read_parquet(shard.inputs / "items.parquet"),
            SelectionSpec.model_validate(shard.spec() | {"cache": str(workspace_cache(shard.job))}),
            shard.inputs / MEDIA_FOLDER,
        )
    except Refusal as refusal:
        shard.refuse(str(refusal))
        print(refusal, file=sys.stderr, flush=True)
        return 2
    write_atomically(shard.outputs / "selection.json", selection.model_dump_json())
    print(
        f"Learned from {selection.trained_on} labels: {len(selection.picks)} picked, "
        f"{len(selection.guesses)} pre-labelled, {len(selection.suspects)} suspect."
    )
    return 0


if __name__ == "__main__":
    collect_rarely()
    sys.exit(run(Shard.current()))

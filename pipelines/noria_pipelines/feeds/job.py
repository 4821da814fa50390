"""Prepares a feed's rows as a job: `python -m noria_pipelines.feeds.job`, in the shard that it is given."""

import math
import shutil
import sys
from collections.abc import Collection
from functools import partial

from noria_components.preparation.running import Preparation
from noria_components.tables import limits
from noria_components.tables.wording import require_columns
from noria_core.errors import Refusal, TooLarge
from noria_core.files import write_atomically
from noria_core.jobs.protocol import Shard
from noria_pipelines.feeds.records import RESULT, SUMMARY, FeedDefinition, JobSpec


def run(shard: Shard) -> int:
    """It keeps no checkpoint, so a job that was suspended starts afresh."""
    spec = JobSpec(**shard.spec())
    definition = spec.definition
    shutil.rmtree(shard.outputs, ignore_errors=True)
    shard.outputs.mkdir(parents=True)
    preparation = Preparation(
        definition,
        {name: sorted((shard.inputs / str(at)).iterdir()) for at, name in enumerate(definition.sources)},
        frozen=spec.frozen,
        discreet=spec.discreet,
        memory_mb=spec.memory_mb,
        threads=math.ceil(definition.cpus),
        on_count=lambda count: print(f"{count.step}: {count.rows:,} rows", flush=True),
    )
    try:
        prepared = preparation.run(shard.outputs / RESULT, partial(admit, definition))
    except Refusal as refusal:
        shard.refuse(str(refusal))
        print(refusal, file=sys.stderr, flush=True)
        return 2
    write_atomically(shard.outputs / SUMMARY, prepared.model_dump_json())
    return 0


def admit(definition: FeedDefinition, rows: int, columns: Collection[str]) -> None:
    """Refuse what storing would, before the result is written."""
    roles = (definition.target, definition.time, definition.group, definition.series, *definition.sensitive)
    require_columns("The result", list(columns), filter(None, roles), "Correct the name.")
    if definition.holds == "table":
        try:
            limits.require_shape("The result", rows, len(columns))
        except TooLarge as error:
            raise TooLarge(f'{error} A feed with "holds: files" stores any number.') from None


if __name__ == "__main__":
    sys.exit(run(Shard.current()))

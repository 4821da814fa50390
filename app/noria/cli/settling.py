"""`noria labels settle`, which needs no server."""

import csv
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from noria.cli.table_options import Reading, reads_tables
from noria_components.labels.election.records import Rule


@reads_tables("encoding", "sep", "header", "sheet")
def settle(
    votes: Annotated[
        Path, typer.Argument(metavar="VOTES.csv", help="A table with the columns item, worker and label.")
    ],
    rule: Annotated[
        Rule, typer.Option(help="majority counts heads; dawid-skene weighs each worker by estimated skill.")
    ] = Rule.DAWID_SKENE,
    *,
    reading: Reading,
) -> None:
    """Settle votes, and print each item's label and confidence as CSV. Needs no server."""
    from noria_pipelines.local.settling import settle_file

    lines = settle_file(votes, rule, reading, partial(typer.echo, err=True))
    csv.writer(sys.stdout, lineterminator="\n").writerows(lines)

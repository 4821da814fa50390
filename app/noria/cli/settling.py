"""`noria labels settle`, which needs no server."""

import csv
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from noria.cli import options
from noria_components.labels.election.records import Rule


def settle(
    votes: Annotated[
        Path, typer.Argument(metavar="VOTES.csv", help="A table with the columns item, worker and label.")
    ],
    rule: Annotated[
        Rule, typer.Option(help="majority counts heads; dawid-skene weighs each worker by estimated skill.")
    ] = Rule.DAWID_SKENE,
    encoding: options.Encoding = None,
    sep: options.Sep = None,
    header: options.Header = None,
    sheet: options.Sheet = None,
) -> None:
    """Settle votes, and print each item's label and confidence as CSV. Needs no server."""
    from noria_pipelines.local.settling import settle_file

    reading = options.read_options(encoding, sep, header=header, sheet=sheet)
    lines = settle_file(votes, rule, reading, partial(typer.echo, err=True))
    csv.writer(sys.stdout, lineterminator="\n").writerows(lines)

"""`noria labels audit`."""

import csv
import sys

from noria.cli import options
from noria.cli.table_options import Reading, reads_tables


@reads_tables()
def audit(
    data: options.Data,
    target: options.Target = None,
    kind: options.Kind = None,
    drop: options.Drop = None,
    *,
    reading: Reading,
) -> None:
    """Print the labels that are likely wrong as CSV, the most suspicious first. Needs no server."""
    from noria.cli.progress import Display
    from noria_components.tables.schema import Goal
    from noria_pipelines.local.auditing import audit_file

    lines = audit_file(data, reading, Goal(target=target, kind=kind, drop=tuple(drop or ())), Display().note)
    csv.writer(sys.stdout, lineterminator="\n").writerows(lines)

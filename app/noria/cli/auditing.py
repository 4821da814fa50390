"""`noria labels audit`."""

import csv
import sys

from noria.cli import options


def audit(
    data: options.Data,
    target: options.Target = None,
    kind: options.Kind = None,
    drop: options.Drop = None,
    encoding: options.Encoding = None,
    sep: options.Sep = None,
    na: options.Na = None,
    types: options.Type = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    date_order: options.DateOrder = None,
    sheet: options.Sheet = None,
) -> None:
    """Print the labels that are likely wrong as CSV, the most suspicious first. Needs no server."""
    from noria.cli.progress import Display
    from noria_components.tables.schema import Goal
    from noria_pipelines.local.auditing import audit_file

    reading = options.read_options(encoding, sep, na, types, header, decimal, date_order, sheet)
    lines = audit_file(data, reading, Goal(target=target, kind=kind, drop=tuple(drop or ())), Display().note)
    csv.writer(sys.stdout, lineterminator="\n").writerows(lines)

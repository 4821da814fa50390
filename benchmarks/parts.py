"""The command line of a benchmark that has parts."""

import argparse
import tempfile
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from benchmarks.figures import PUBLIC_DATA, report


def run_parts(name: str, parts: Sequence[str]) -> None:
    """Each part is a module of the package `name`, with `measure(data, scratch)`."""
    parser = argparse.ArgumentParser(prog=f"python -m benchmarks.{name}")
    parser.add_argument("data", nargs="?", type=Path, default=PUBLIC_DATA)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options, figures = parser.parse_args(), []
    for part in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            measure = import_module(f"{__package__}.{name}.{part}").measure
            figures += measure(options.data.resolve(), Path(scratch).resolve())
    report(name, figures)

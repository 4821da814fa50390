"""python -m benchmarks.vision [DATA] [--only PART ...] [--budget SECONDS]"""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.figures import PUBLIC_DATA, report

# Each is a module with `measure(data, scratch, budget_s)`.
PARTS = ("images", "sounds", "objects", "reading")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=PUBLIC_DATA)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--budget", type=float, help="For each training, in place of the part's own.")
    options, figures = parser.parse_args(), []
    for part in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            measure = import_module(f"{__package__}.{part}").measure
            figures += measure(options.data.resolve(), Path(scratch).resolve(), options.budget)
    report("vision", figures)


if __name__ == "__main__":
    main()

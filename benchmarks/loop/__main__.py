"""python -m benchmarks.loop [DATA] [--only PART ...]"""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.figures import report

# Each is a module with `measure(data, scratch)`.
PARTS = ("drift", "replay", "gate", "log", "preparing", "regions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options, figures = parser.parse_args(), []
    for part in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            measure = import_module(f"{__package__}.{part}").measure
            figures += measure(options.data.resolve(), Path(scratch).resolve())
    report("loop", figures)


if __name__ == "__main__":
    main()

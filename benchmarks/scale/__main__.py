"""Each part does its steps at the usual size and at ten times that, on one running installation."""

import argparse
import secrets
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from benchmarks.figures import Figure, at_most, report
from benchmarks.installation import Cost, metered, scratch_home
from benchmarks.scale import images, rows, runs, votes
from benchmarks.scale.steps import Trial
from benchmarks.stack import timed
from noria import Client
from noria_core.context import Context
from noria_core.errors import NoriaError

PARTS = {"rows": rows, "images": images, "votes": votes, "runs": runs}
TIMES, MOST_TIMES = 10, 12
MOST_GROWTH_MB = 4096


def costs(part: ModuleType, trial: Trial) -> Iterator[tuple[str, Cost]]:
    for name, step in part.steps(trial):
        with metered(trial.context) as cost:
            step()
        print(
            f"{trial.name}, {name}: {cost.seconds:.1f} s, {cost.cpu_s:.1f} CPU s, {cost.peak_mb:.0f} MB",
            flush=True,
        )
        yield name, cost


def compare(name: str, context: Context, scratch: Path, share: float, idle_mb: float) -> Iterator[Figure]:
    part, client = PARTS[name], Client(progress=False)
    size = max(1, round(part.USUAL * share))
    warm, usual, large = (
        Trial(f"{name}-{one}-{secrets.token_hex(2)}", one, context, client, scratch)
        for one in (part.WARMING, size, TIMES * size)
    )
    if warm.size:
        # Imports would otherwise count towards the usual size, and flatter the ratio.
        next(costs(part, warm))
    before = dict(costs(part, usual))
    for step, after in costs(part, large):
        for count, cost in ((usual.size, before[step]), (large.size, after)):
            yield Figure(f"{count:,} {name}, {step}: s", cost.seconds)
            yield Figure(f"{count:,} {name}, {step}: CPU s", cost.cpu_s)
            yield at_most(
                f"{count:,} {name}, {step}: peak above idle, MB", cost.peak_mb - idle_mb, MOST_GROWTH_MB
            )
        yield at_most(f"{name}, {step}: times as long", after.seconds / before[step].seconds, MOST_TIMES)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("data", nargs="?", help="not read: all the data is made up")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--share", type=float, default=1, help="of every size, for a quick look")
    parser.add_argument("--home", type=Path, help="a home folder to fill and keep, which saves a first start")
    options, figures = parser.parse_args(), []
    with scratch_home(options.home) as (context, scratch):
        timed("up")
        with metered(context) as idle:
            figures.append(Figure("all services and the client, idle (PSS), MB", idle.peak_mb))
        for name in options.only:
            try:
                figures += compare(name, context, scratch, options.share, idle.peak_mb)
            except NoriaError as error:
                print(f"{name}: {error}", flush=True)
                figures.append(at_most(f"{name}: steps that failed", 1, 0))
            report("scale", figures)


if __name__ == "__main__":
    main()

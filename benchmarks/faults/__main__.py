"""The drill on two new installations side by side: one embedded on a tmpfs, and one on PostgreSQL."""

import argparse
import math
import os
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from threading import Thread

from benchmarks.faults.drill import Drill, start
from benchmarks.faults.installation import Installation
from benchmarks.faults.outages import cut_databases, full_disk, own_disk
from benchmarks.faults.plan import DATABASE, DISK, Plan, plans
from benchmarks.faults.results import Breach, Results
from benchmarks.figures import report, write
from noria.services import ports
from noria_core.settings import HOST, Settings, load_settings
from tests.servers import running_postgresql

_LOGS = Path("build/bench/faults-logs")


@contextmanager
def embedded(folder: Path, port: int) -> Iterator[Installation]:
    """Its temporary files lie on the same disk."""
    with own_disk(folder) as can_fill:
        if not can_fill:
            print("No tmpfs may be mounted here, so no disk will fill. Run the drill as root for that.")
        (folder / "tmp").mkdir()
        outages = {DISK: partial(full_disk, folder)} if can_fill else {}
        yield Installation(
            "embedded", _settings(folder, port), outages=outages, variables={"TMPDIR": str(folder / "tmp")}
        )


@contextmanager
def postgresql(folder: Path, port: int) -> Iterator[Installation]:
    with running_postgresql() as create:
        (folder / "tmp").mkdir()
        settings = _settings(folder, port, url := create())
        variables = {"NORIA_DATABASE_URL": url, "TMPDIR": str(folder / "tmp")}
        outages = {DATABASE: partial(cut_databases, settings)}
        yield Installation("postgresql", settings, outages=outages, variables=variables)


_KINDS = {"embedded": (embedded, DISK), "postgresql": (postgresql, DATABASE)}


def _settings(folder: Path, port: int, database_url: str | None = None) -> Settings:
    own = {"home": folder / "home", "port": port, "database_url": database_url}
    return load_settings().model_copy(update=own)


def _drill(
    where: Installation, plan: Plan, count: int, options: argparse.Namespace, scratch: Path, results: Results
) -> None:
    try:
        start(where)
        results.say(f"{where.name} is up")
        drill = Drill(where, plan, options.seed, scratch, results)
        drill.run_flow(0)
        while (
            left := count - drill.struck.total()
        ) and time.monotonic() - results.began < options.minutes * 60:
            drill.run_flow(left)
    except Exception as error:
        traceback.print_exc()
        results.breach(Breach.STUCK, f"{where.name}: {error}")


def _end(where: Installation, results: Results) -> None:
    where.noria("down")
    home = where.settings.paths
    for name, folder in {"services": home.logs, "tasks": home.service("airflow") / "logs"}.items():
        if results.breaches and folder.exists():
            shutil.copytree(folder, _LOGS / where.name / name)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults")
    parser.add_argument("data", nargs="?", help="Not used: the drill makes its own.")
    parser.add_argument("--count", type=int, default=100, help="Faults, in all.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--minutes", type=float, default=math.inf, help="Begin no flow after so long.")
    parser.add_argument("--only", nargs="+", choices=list(_KINDS), default=list(_KINDS))
    parser.add_argument("--port", type=int, help="The first of twenty. By default, any that are free.")
    return parser.parse_args()


def _isolate(scratch: Path) -> None:
    """None of the user's own settings applies, and no proxy comes between the drill and its services."""
    for name in [name for name in os.environ if name.startswith("NORIA_")]:
        del os.environ[name]
    bypassed = ",".join(filter(None, [HOST, os.environ.get("no_proxy") or os.environ.get("NO_PROXY")]))
    os.environ.update(NORIA_HOME=str(scratch / "unused"), no_proxy=bypassed)
    # An installation that restarts this often should compile its modules once.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def main() -> None:
    options, results, threads = _options(), Results(), []
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    shutil.rmtree(_LOGS, ignore_errors=True)
    with ExitStack() as held:
        held.callback(lambda: report("faults", results.figures(options.count)))
        _isolate(scratch := Path(held.enter_context(tempfile.TemporaryDirectory())).resolve())
        for place, name in enumerate(options.only):
            (make, outage), folder = _KINDS[name], scratch / name
            folder.mkdir()
            where = held.enter_context(
                make(folder, options.port + 10 * place if options.port else ports.find_free())
            )
            held.callback(_end, where, results)
            count = len(range(place, options.count, len(options.only)))
            arguments = (
                where,
                plans(options.seed, options.count + 7)[outage],
                count,
                options,
                scratch,
                results,
            )
            threads.append(Thread(target=_drill, args=arguments, daemon=True))
            threads[-1].start()
        for thread in threads:
            while thread.is_alive():
                thread.join(10)
                write("faults", results.figures(options.count))
    sys.exit(bool(results.breaches))


if __name__ == "__main__":
    main()

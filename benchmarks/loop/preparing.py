"""Twenty million made-up orders through every kind of step, and into DVC: peak memory and time."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.figures import Figure, at_least, at_most
from noria_core.context import Context
from noria_core.database.migration import upgrade
from noria_core.jobs.protocol import SHARD_VARIABLE
from noria_core.nodes.head import enrol_head
from noria_core.secrets import ADMIN_USER
from noria_core.settings import load_settings
from noria_pipelines.datasets.versions import fetch
from noria_pipelines.feeds import control, ledger, steps
from noria_pipelines.feeds.records import FeedDefinition, fields_in
from noria_pipelines.sources.catalogue import add_source
from noria_pipelines.sources.ledger import Ledger
from noria_pipelines.sources.lookup import get_source
from noria_pipelines.sources.records import NewSource

ROWS, PART_ROWS, CUSTOMERS, MEMORY_MB = 20_000_000, 1_000_000, 1_000_000, 2000
DEFINITION = """
source: orders
holds: files
cpus: 2
types: {amount: number, placed: datetime}
steps:
  - deduplicate: {by: [order]}
  - join: {source: customers, by: [customer], keep: first}
  - filter: amount IS NULL OR amount > 0
  - fill: {columns: [amount], using: median}
  - derive: {hour: hour(placed)}
  - normalise: {columns: [amount], using: z-score}
  - drop: [placed]
"""
_STORE = (
    "from noria_core.context import Context; from noria_core.settings import load_settings; "
    "from noria_pipelines.feeds.steps import store; store(Context(load_settings(), 'admin'), 1, 'run')"
)


def orders(rows: int) -> Iterator[pa.Table]:
    """One in a hundred is sent again, one amount in twenty is missing, and a few are 0."""
    random = np.random.default_rng(0)
    for start in range(0, rows, PART_ROWS):
        numbers = np.arange(start, start + PART_ROWS)
        cells = {
            "order": np.where(numbers % 100 == 99, numbers // 200 * 100, numbers),
            "customer": random.integers(CUSTOMERS, size=PART_ROWS),
            "amount": pa.array(
                random.exponential(40, PART_ROWS).round(2), mask=random.random(PART_ROWS) < 0.05
            ),
            "placed": (1_700_000_000 + numbers).astype("datetime64[s]"),
            "channel": pa.array(["web", "shop", "phone"]).take(random.integers(3, size=PART_ROWS)),
        }
        yield pa.table({name: pa.array(one).cast(pa.string()) for name, one in cells.items()})


def peak_of(*arguments: str, **variables: str) -> tuple[float, float]:
    """Seconds, and the kernel's high-water mark in MB. That of `wait4` would count this process's too."""
    started, peak_kb = time.monotonic(), 0
    with psutil.Popen([sys.executable, *arguments], env=os.environ | variables) as process:
        while process.poll() is None:
            lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak_kb = max([peak_kb, *(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))])
            time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return time.monotonic() - started, peak_kb * 1024 / 1e6


def measure(data: Path, scratch: Path, rows: int = ROWS) -> list[Figure]:
    settings = load_settings().model_copy(update={"home": scratch / "preparing", "database_url": None})
    upgrade(settings)
    enrol_head(settings)
    context, names = Context(settings, ADMIN_USER), np.arange(CUSTOMERS)
    customers = pa.table({"customer": names.astype(str), "region": (names % 50).astype(str)})
    for name, parts in (("orders", orders(rows)), ("customers", [customers])):
        add_source(context, NewSource(name=name))
        for part in parts:
            Ledger(context, get_source(context, name)).land([part])
    control.set_feed(context, "orders", FeedDefinition.parse(fields_in(DEFINITION)))
    job, shard = steps.pull(context, 1, "run"), ledger.shard_of(context, ledger.find_run(context, 1, "run"))
    job_s, job_mb = peak_of(*job.command[1:], **{SHARD_VARIABLE: str(shard.files.root)})
    store_s, store_mb = peak_of("-c", _STORE, NORIA_HOME=str(settings.home), NORIA_DATABASE_URL="")
    run = ledger.find_run(context, 1, "run")
    fetch(context, run.version, ["source"], scratch / "stored")
    return [
        at_least("preparing: rows read", run.counts[0]["rows"], ROWS),
        Figure("preparing: rows stored", pq.read_metadata(scratch / "stored/source/orders.parquet").num_rows),
        at_most("preparing: peak memory of the job, MB", job_mb, MEMORY_MB),
        Figure("preparing: the job, s", job_s),
        at_most("preparing: peak memory of storing the version, MB", store_mb, MEMORY_MB),
        Figure("preparing: storing the version, s", store_s),
    ]

"""How fast the pages answer in a large workspace, and what a 2 GB transfer costs in memory."""

import filecmp
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import quantiles

import httpx
import psutil
from sqlalchemy import func, select

from benchmarks.figures import PUBLIC_DATA, Figure, at_least, at_most, report
from benchmarks.portal_data import CALLS, SCENES, VERSIONS, fill
from benchmarks.stack import proportional_memory, timed
from noria import Client
from noria.services import ports, processes
from noria_core.context import Context
from noria_core.database.tables import Usage
from noria_core.secrets import ADMIN_USER, load_secrets
from noria_core.settings import Service, Settings, load_settings
from noria_pipelines.accounts.sessions import sign_in

VISITS = 40
FILE_MB = 2000
# In each, {n} stands for a scene picked at random.
PAGES = (
    *("", "?days=90", "scenes", "scenes?q={n}", "scenes?page=40", "scenes/scene-{n}", "new-scene"),
    *("datasets", "datasets?q={n}", "datasets/scene-{n}", "datasets/scene-{n}/validation"),
    *("datasets/scene-{n}/versions", "datasets/scene-{n}/settings", "new-dataset", "new-training"),
    *("trainings", "trainings?page=400", "trainings?q={n}", "trainings?state=trained", "trainings/{n}"),
    *("models", "models?state=published", "models/scene-{n}/versions/10"),
    *("services", "services?order=calls", "services/scene-{n}", "services/scene-{n}/try"),
    *("statistics", "statistics?days=365", "services/scene-{n}/statistics", "services/scene-{n}/ratings"),
    *("subscriptions", "subscribers", "serving", "batches", "jobs"),
    *("labelling", "members", "invitations", "audit", "audit?q=nothing"),
)
PLATFORM_PAGES = ("/cluster", "/accounts/me", "/admin/workspaces", "/admin/accounts", "/admin/audit")


def page_times(settings: Settings) -> list[Figure]:
    session = sign_in(settings, ADMIN_USER, load_secrets(settings.paths).admin_password, "benchmark")
    chance, slowest = random.Random(0), {}
    with httpx.Client(
        base_url=settings.url_of(Service.PORTAL), cookies={settings.session_cookie: session}, trust_env=False
    ) as browser:
        for page in (*(f"/w/default/{page}" for page in PAGES), *PLATFORM_PAGES):
            visits = (browser.get(page.format(n=chance.randint(2, SCENES))) for _ in range(VISITS))
            seconds = [visit.raise_for_status().elapsed.total_seconds() for visit in visits]
            slowest[page] = 1000 * quantiles(seconds, n=20, method="inclusive")[-1]
    return [at_most(f"p95 of {page}, ms", value, 300) for page, value in slowest.items()]


def transfer(settings: Settings, folder: Path) -> list[Figure]:
    sent, received = folder / "large.bin", folder / "received.bin"
    with sent.open("wb") as file:
        for _ in range(FILE_MB):
            file.write(os.urandom(1_000_000))
    figures = _cost(settings, "upload", "push", "large", str(sent), "--files")
    figures += _cost(settings, "download", "pull", "large", "--out", str(received))
    return [*figures, at_least("the file came back whole", filecmp.cmp(sent, received, shallow=False), 1)]


def _cost(settings: Settings, name: str, *arguments: str) -> list[Figure]:
    """After a restart of the portal, so that the worker which it starts for the transfer counts in full."""
    timed("down")
    timed("up")
    time.sleep(10)
    (portal,) = processes.of_program(settings.paths, Service.PORTAL)

    def server_memory() -> int:
        return sum(map(proportional_memory, [portal, *portal.children(recursive=True)]))

    idle, server, client, began = server_memory(), 0, 0, time.perf_counter()
    command = psutil.Popen(
        [Path(sys.executable).with_name("noria"), "datasets", *arguments], stdout=subprocess.DEVNULL
    )
    while command.poll() is None:
        server, client = max(server, server_memory()), max(client, proportional_memory(command))
        time.sleep(0.05)
    if command.returncode:
        sys.exit(f"The {name} failed.")
    return [
        at_most(f"2 GB {name}: growth of the portal and its workers (PSS), MB", (server - idle) / 1e6, 200),
        at_most(f"2 GB {name}: peak of the command (PSS), MB", client / 1e6, 200),
        Figure(f"2 GB {name}, s", time.perf_counter() - began),
    ]


def main(data: Path) -> None:
    table = data / "tables/telco_churn.csv"
    if not table.exists():
        sys.exit(f"{table} is missing. Name the data folder: make bench NAME=portal DATA=FOLDER")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(NORIA_HOME=f"{scratch}/home", NORIA_PORT=str(ports.find_free()))
        settings = load_settings()
        context, figures = Context(settings, ADMIN_USER), []
        try:
            timed("run", str(table), "--target", "Churn", "--budget", "10")
            Client(progress=False).datasets.preview("telco_churn")
            timed("down")
            fill(context)
            with context.reading() as session:
                calls = session.scalar(select(func.sum(Usage.calls))) or 0
            figures.append(at_least(f"calls recorded, beside {SCENES * VERSIONS:,} versions", calls, CALLS))
            figures.append(Figure(f"`noria up` with {SCENES:,} published models, s", timed("up")))
            figures += page_times(settings)
            figures += transfer(settings, Path(scratch))
        finally:
            timed("down")
            report("portal", figures)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else PUBLIC_DATA))

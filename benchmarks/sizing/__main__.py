"""One installation whose scripted nodes are all busy, and then each load of scripted users in turn."""

import argparse
import os
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import Figure, report
from benchmarks.installation import scratch_home
from benchmarks.rounds import open_round, store_texts
from benchmarks.scale.rows import TARGET, write_table
from benchmarks.serving.callers import call
from benchmarks.sizing import cluster, loads
from benchmarks.sizing.fleet import redis_server, scripted_nodes
from benchmarks.sizing.people import Person, add_people
from benchmarks.stack import memory_gb, timed
from noria import Client
from noria_core.context import Context
from noria_core.settings import Service

LOADS = ("pages", "writes", "sign-ins", "votes", "predictions")
MODEL, ITEMS_EACH = "sizing", 20


def publish(client: Client, scratch: Path) -> None:
    table = write_table(scratch / f"{MODEL}.csv", 1000)
    client.trainings.wait(client.trainings.create(table, target=TARGET, budget=2)["id"])


def prepared(
    context: Context, people: list[Person], names: list[str], figures: list[Figure]
) -> Iterator[loads.Load]:
    client = Client(progress=False)
    plain = [loads.pages(context.settings, people), loads.writes(people), loads.sign_ins(people)]
    yield from (load for load in plain if load.name in names)
    if "votes" in names:
        annotators = [one.username for one in people[::10]]
        store_texts(client, "texts", ITEMS_EACH * len(annotators))
        began = time.perf_counter()
        made = open_round(context, client, "texts", annotators, start=True)
        figures.append(
            Figure(f"opening a round for {len(annotators)} annotators, s", time.perf_counter() - began)
        )
        yield loads.votes(context, people, made["id"], next(iter(made["labels"])))
    if "predictions" in names:
        began = time.perf_counter()
        client.models.new_key(MODEL)
        figures.append(Figure(f"a new key beside {len(people):,}, ms", 1000 * (time.perf_counter() - began)))
        load = loads.predictions(people, MODEL, {"rows": [client.models.interface(MODEL)["example"]]})
        call(context.settings.port_of(Service.GATEWAY), load.requests[:1])
        yield load


def measure(context: Context, scratch: Path, options: argparse.Namespace, figures: list[Figure]) -> None:
    timed("up")
    publish(Client(progress=False), scratch)
    people, nodes = add_people(context, options.users, MODEL), options.nodes
    figures += cluster.background(context, "no other node")
    with scripted_nodes(context.settings, nodes):
        cluster.await_healthy(context, nodes)
        figures += cluster.background(context, f"{nodes} idle nodes")
        cluster.fill(context, nodes)
        figures += cluster.background(context, f"{nodes} busy nodes")
        for load in prepared(context, people, options.only, figures):
            figures += loads.measure(context.settings, load, people[-1])
        figures.append(
            Figure("memory of all services after that (PSS), GB", memory_gb(context.settings.paths))
        )
        timed("down")
        figures += cluster.passes(context)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sizing", description=__doc__)
    parser.add_argument("data", nargs="?", help="not read: all the data is made up")
    parser.add_argument("--nodes", type=int, default=100)
    parser.add_argument("--users", type=int, default=1000)
    parser.add_argument("--only", nargs="*", choices=LOADS, default=list(LOADS), help="the users' loads")
    parser.add_argument("--home", type=Path, help="a home folder to fill, in which this has not run before")
    options, figures = parser.parse_args(), []
    with TemporaryDirectory() as folder, redis_server(Path(folder)) as url:
        os.environ["NORIA_REDIS_URL"] = url
        with scratch_home(options.home) as (context, scratch):
            try:
                measure(context, scratch, options, figures)
            finally:
                report("sizing", figures)


if __name__ == "__main__":
    main()

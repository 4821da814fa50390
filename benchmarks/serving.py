"""CPU per single-row request: the gateway beside `mlflow models serve`, on one model in one run.

python -m benchmarks.serving [DATA] [--budget SECONDS] [--requests N]
"""

import argparse
import contextlib
import http.client
import json
import math
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks.figures import Figure, at_most, report
from noria_components.tables.checking import check_table
from noria_components.tables.items import assign_items, key_columns
from noria_components.tables.reading import read_table
from noria_components.tables.schema import CLASSIFICATION, Goal
from noria_components.training.records import TrainingSpec
from noria_components.training.training import train
from noria_core.gateway.snapshot import KeyGrant, Route, Snapshot, key_digest, write_snapshot
from noria_core.home import Home
from noria_core.settings import HOST, Service
from noria_pipelines.packaging.bento import build_bento
from noria_pipelines.packaging.pyfunc import save_pyfunc

GOAL = Goal(target="Churn")
WARM_UP_REQUESTS = 100
START_TIMEOUT_S = 180
# CPU time is counted in ticks of 10 ms, so the cheaper server needs more requests for the same precision.
GATEWAY_REPEATS = 5

Row = dict[str, Any]


@dataclass(frozen=True)
class Measured:
    cpu_ms: float
    memory_mb: float
    answers: list[Any]


def train_model(data: Path, budget_s: float, scratch: Path) -> tuple[Path, list[Row]]:
    table = read_table(data / "tables" / "telco_churn.csv", goal=GOAL)
    inputs = check_table(table, GOAL).inputs
    train(
        table,
        assign_items(table, GOAL.target, key_columns(table, GOAL)),
        TrainingSpec(target=GOAL.target, kind=CLASSIFICATION, inputs=inputs, budget_s=budget_s),
        outputs=scratch / "outputs",
        checkpoint=scratch / "checkpoint",
        on_progress=lambda _: None,
    )
    return scratch / "outputs" / "model", json.loads(table.frame[list(inputs)].to_json(orient="records"))


def measure_gateway(model: Path, rows: Sequence[Row], scratch: Path) -> Measured:
    home, key, port = Home(scratch / "home"), secrets.token_hex(20), free_port()
    home.create()
    folder = build_bento(home, "churn", 1, model).model_folder.relative_to(home.root)
    route = Route(name="churn", live_version=1, versions={1: str(folder)})
    write_snapshot(home, Snapshot(routes=(route,), keys=(KeyGrant(digest=key_digest(key), model="churn"),)))
    first_port = port - list(Service).index(Service.GATEWAY)
    with running(["noria_serving"], port, NORIA_HOME=str(home.root), NORIA_PORT=str(first_port)) as server:
        bodies = [{"rows": [row]} for row in rows] * GATEWAY_REPEATS
        return measure(server, port, "/v1/models/churn/predict", bodies, {"Authorization": f"Bearer {key}"})


def measure_mlflow(model: Path, rows: Sequence[Row], scratch: Path) -> Measured:
    save_pyfunc(model, scratch / "pyfunc")
    port = free_port()
    command = ["mlflow", "models", "serve", "-m", str(scratch / "pyfunc"), "--env-manager", "local"]
    # It starts `uvicorn` from the path. It gets one maths thread, as the gateway has.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"PATH": path, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    environment["MLFLOW_TRACKING_URI"] = f"sqlite:///{scratch / 'mlflow.db'}"
    with running([*command, "--host", HOST, "--port", str(port)], port, **environment) as server:
        return measure(server, port, "/invocations", [{"dataframe_records": [row]} for row in rows], {})


def measure(
    server: psutil.Process, port: int, path: str, bodies: Sequence[object], headers: dict[str, str]
) -> Measured:
    """One request at a time over one connection, counting the CPU of the server's whole process tree."""
    with contextlib.closing(http.client.HTTPConnection(HOST, port, timeout=START_TIMEOUT_S)) as connection:

        def ask(body: bytes) -> bytes:
            connection.request("POST", path, body, headers | {"Content-Type": "application/json"})
            response = connection.getresponse()
            if response.status != 200:
                raise SystemExit(f"{path} answered {response.status}: {response.read().decode()}")
            return response.read()

        encoded = [json.dumps(body).encode() for body in bodies]
        for body in encoded[:WARM_UP_REQUESTS]:
            ask(body)
        tree = [server, *server.children(recursive=True)]
        before = cpu_seconds(tree)
        replies = [ask(body) for body in encoded]
        cpu_ms = (cpu_seconds(tree) - before) * 1000 / len(replies)
    memory_mb = sum(process.memory_full_info().pss for process in tree) / 1e6
    return Measured(cpu_ms, memory_mb, [json.loads(reply)["predictions"][0] for reply in replies])


def cpu_seconds(processes: Sequence[psutil.Process]) -> float:
    return sum(times.user + times.system for times in (process.cpu_times() for process in processes))


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def running(module: list[str], port: int, **environment: str) -> Iterator[psutil.Process]:
    with tempfile.TemporaryFile("w+") as log:
        server = psutil.Popen(
            [sys.executable, "-m", *module],
            env=os.environ | environment,
            stdout=log,
            stderr=subprocess.STDOUT,
        )
        try:
            deadline = time.monotonic() + START_TIMEOUT_S
            while not is_listening(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise SystemExit(f"{module[0]} did not start:\n{log.read()}")
                time.sleep(0.2)
            yield server
        finally:
            stop(server)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def stop(server: psutil.Process) -> None:
    tree = [*server.children(recursive=True), server] if server.is_running() else []
    for process in tree:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.terminate()
    psutil.wait_procs(tree, timeout=30)


def agree(ours: Row, theirs: Row) -> bool:
    return ours["label"] == theirs["prediction"] and all(
        math.isclose(share, theirs[f"probability:{name}"], abs_tol=1e-12)
        for name, share in ours["probabilities"].items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--budget", type=float, default=60, help="seconds of training")
    parser.add_argument("--requests", type=int, default=2000, help="distinct rows to send")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        model, rows = train_model(options.data, options.budget, scratch)
        gateway = measure_gateway(model, rows[: options.requests], scratch)
        peer = measure_mlflow(model, rows[: options.requests], scratch)
    pairs = zip(gateway.answers, peer.answers * GATEWAY_REPEATS, strict=True)
    report(
        "serving",
        [
            Figure("gateway: CPU per single-row request, ms", gateway.cpu_ms),
            Figure("mlflow models serve: CPU per single-row request, ms", peer.cpu_ms),
            at_most("gateway CPU over that of mlflow models serve", gateway.cpu_ms / peer.cpu_ms, 0.1),
            at_most("answers that differ between the two", sum(not agree(*pair) for pair in pairs), 0),
            Figure("gateway: memory with the model loaded (PSS), MB", gateway.memory_mb),
            Figure("mlflow models serve: memory (PSS), MB", peer.memory_mb),
        ],
    )


if __name__ == "__main__":
    main()

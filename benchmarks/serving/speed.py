"""Requests for each second of a server's CPU. The servers take turns, so that they share the noise."""

import statistics
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.figures import Figure, at_least, at_most
from benchmarks.serving.callers import post, post_file
from benchmarks.serving.models import Churn
from benchmarks.serving.servers import Server, Site, key_of, peer, route

CONNECTIONS = 32
ROUNDS = 3
TURN_S = 4
GATEWAY, MLFLOW, BENTOML, BARE = "gateway", "mlflow models serve", "stock BentoML", "bare Uvicorn"
MLFLOW_ARRAYS = f"{MLFLOW}, bare arrays"
TARGETS = {MLFLOW: 30, MLFLOW_ARRAYS: 30, BENTOML: 12, BARE: 0.7}
_PEERS = "benchmarks.serving.peers"
_QUIET_UVICORN = ("--no-access-log", "--no-server-header", "--no-proxy-headers", "--lifespan", "off")

Rivals = Mapping[str, tuple[Server, Sequence[bytes]]]


def tables(churn: Churn, scratch: Path) -> list[Figure]:
    site, model = Site(scratch / "tables"), churn.folder
    site.write([route("churn", 1, model)])
    ours = [post("/v1/models/churn/predict", {"rows": [row]}, key_of("churn")) for row in churn.rows]
    theirs = [post("/predict", {"rows": [row]}) for row in churn.numbers]
    with ExitStack() as stack:
        start = stack.enter_context
        mlflow = start(_mlflow(model, scratch))
        records = [dict(zip(churn.rows[0], row, strict=True)) for row in churn.numbers]
        rivals = {
            GATEWAY: (start(site.running()), ours),
            MLFLOW: (mlflow, [post("/invocations", {"dataframe_records": [row]}) for row in records]),
            MLFLOW_ARRAYS: (mlflow, [post("/invocations", {"inputs": [row]}) for row in churn.numbers]),
            BENTOML: (start(_bentoml("bento_trees:Trees", model, scratch)), theirs),
            BARE: (start(peer(["uvicorn", f"{_PEERS}.bare:app", *_QUIET_UVICORN], MODEL=model)), theirs),
        }
        answers = {name: server.answers(requests) for name, (server, requests) in rivals.items()}
        shares = np.array([answer["probabilities"]["Yes"] for answer in answers.pop(GATEWAY)])
        busy, single = _rates(rivals, CONNECTIONS), _rates(rivals, 1)
        memory = {name: server.memory_mb() for name, (server, _) in rivals.items()}
    return [
        *(Figure(f"rows, {name}: requests per CPU second", rate) for name, rate in busy.items()),
        *(
            at_least(f"rows: gateway over {name}", busy[GATEWAY] / busy[name], it)
            for name, it in TARGETS.items()
        ),
        *(
            Figure(f"rows, one connection, {name}: requests per CPU second", rate)
            for name, rate in single.items()
        ),
        at_most(
            "rows: largest difference of a probability", np.abs(shares - list(answers.values())).max(), 1e-12
        ),
        *(Figure(f"rows, {name}: memory, MB", megabytes) for name, megabytes in memory.items()),
    ]


def images(model: Path, pictures: list[bytes], scratch: Path) -> list[Figure]:
    site = Site(scratch / "images")
    site.write([route("land", 1, model)])
    with site.running() as gateway, _bentoml("bento_images:Images", model, scratch) as stock:
        rivals = {
            GATEWAY: (gateway, [post_file("/v1/models/land/predict", it, key_of("land")) for it in pictures]),
            BENTOML: (stock, [post_file("/predict", it) for it in pictures]),
        }
        answers, theirs = (server.answers(requests) for server, requests in rivals.values())
        rates = _rates(rivals, 8)
        memory = {name: server.memory_mb() for name, (server, _) in rivals.items()}
    ours = np.array([list(answer["probabilities"].values()) for answer in answers])
    return [
        *(Figure(f"images, {name}: requests per CPU second", rate) for name, rate in rates.items()),
        at_least(f"images: gateway over {BENTOML} on torch", rates[GATEWAY] / rates[BENTOML], 1.5),
        at_most("images: labels that differ", int((ours.argmax(1) != np.argmax(theirs, 1)).sum()), 0),
        at_most("images: largest difference of a probability", np.abs(ours - theirs).max(), 1e-4),
        *(Figure(f"images, {name}: memory, MB", megabytes) for name, megabytes in memory.items()),
    ]


def _rates(rivals: Rivals, connections: int) -> dict[str, float]:
    rounds = [
        {name: server.rate(requests, connections, TURN_S) for name, (server, requests) in rivals.items()}
        for _ in range(ROUNDS)
    ]
    return {name: statistics.median(rates[name] for rates in rounds) for name in rivals}


def _bentoml(service: str, model: Path, scratch: Path):
    return peer(["bentoml", "serve", f"{_PEERS}.{service}"], MODEL=model, BENTOML_HOME=scratch / "bentoml")


def _mlflow(model: Path, scratch: Path):
    import lightgbm
    import mlflow.lightgbm

    booster, folder = lightgbm.Booster(model_file=model / "trees.txt"), scratch / "mlflow-model"
    mlflow.lightgbm.save_model(booster, folder, pip_requirements=["lightgbm"])
    command = ["mlflow", "models", "serve", "-m", str(folder), "--env-manager", "local"]
    return peer(command, MLFLOW_TRACKING_URI=f"sqlite:///{scratch / 'mlflow.db'}")

"""The client's parts for scenes, datasets, trainings and models. Each method is one route of the REST API."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm.auto import tqdm

from noria.client import transfers
from noria.client.http import Api, Json
from noria.client.transfers import Data
from noria_core.errors import NoriaError, Refusal
from noria_core.polling import pause_after

if TYPE_CHECKING:
    import pandas as pd

# Long enough for the supervisor to restart a service.
PATIENCE_S = 90
_QUEUED_PAUSE_S = 20
Items = list[Json]


class Part:
    def __init__(self, api: Api, progress: bool) -> None:
        self._api, self._progress = api, progress

    def _json(self, method: str, *path: object, body: Json | None = None, **query: object) -> Json:
        answer: Json = self._api.call(method, *path, body=body, **query)
        return answer

    def _upload(self, data: Data) -> str:
        return transfers.upload(self._api, data, self._progress)

    def _with_data(self, data: "Data | None", options: Json) -> Json:
        """Uploads the data, and the option `test`, which is data too."""
        parts = {"upload": data, "test_upload": options.pop("test", None)}
        return options | {name: self._upload(part) for name, part in parts.items() if part is not None}


class Scenes(Part):
    def list(self, q: str | None = None, *, kind: str | None = None) -> Items:
        return self._api.every("scenes", q=q, kind=kind)

    def create(
        self, name: str, kind: str, *, code: str | None = None, description: str | None = None
    ) -> Json:
        return self._json(
            "POST", "scenes", body={"name": name, "kind": kind, "code": code, "description": description}
        )

    def get(self, scene: str) -> Json:
        return self._json("GET", "scenes", scene)

    def change(
        self, scene: str, *, name: str | None = None, code: str | None = None, description: str | None = None
    ) -> Json:
        return self._json(
            "PATCH", "scenes", scene, body={"name": name, "code": code, "description": description}
        )

    def delete(self, scene: str) -> None:
        self._json("DELETE", "scenes", scene)


class Datasets(Part):
    """`options` are the fields of the route's body, such as `encoding`, `drop` and `sensitive`.

    `test` is data that holds the test rows.
    """

    def list(self, q: str | None = None) -> Items:
        return self._api.every("datasets", q=q)

    def create(self, name: str, data: Data, *, target: str | None = None, **options: Any) -> Json:
        body = self._with_data(data, {"name": name, "target": target, **options})
        return self._json("POST", "datasets", body=body)

    def append(self, dataset: str, data: Data, **options: Any) -> Json:
        self.get(dataset)
        return self._json("POST", "datasets", dataset, "versions", body=self._with_data(data, options))

    def replace(self, dataset: str, data: Data, **options: Any) -> Json:
        return self.append(dataset, data, **options, replace=True)

    def get(self, dataset: str) -> Json:
        return self._json("GET", "datasets", dataset)

    def versions(self, dataset: str) -> Items:
        return self._api.every("datasets", dataset, "versions")

    def preview(self, dataset: str, version: int | None = None) -> Json:
        return self._json("GET", "datasets", dataset, "preview", version=version)

    def difference(self, dataset: str, before: int, after: int) -> Json:
        return self._json("GET", "datasets", dataset, "difference", before=before, after=after)

    def validation(self, dataset: str, version: int | None = None) -> Json:
        return self._json("GET", "datasets", dataset, "validation", version=version)

    def contract(self, dataset: str) -> str:
        return str(self._json("GET", "datasets", dataset, "contract")["suite"])

    def set_contract(self, dataset: str, suite: str) -> None:
        self._json("PUT", "datasets", dataset, "contract", body={"suite": suite})

    def accept(self, dataset: str, version: int | None = None) -> Json:
        return self._json("POST", "datasets", dataset, "contract", "accept", version=version)

    def read(
        self, dataset: str, version: int | None = None, *, labelled: bool = False, reveal: bool = False
    ) -> "pd.DataFrame":
        import pandas as pd

        with tempfile.TemporaryDirectory() as folder:
            return pd.read_parquet(
                self.download(dataset, folder, version, format="parquet", labelled=labelled, reveal=reveal)
            )

    def download(
        self,
        dataset: str,
        out: Path | str = ".",
        version: int | None = None,
        *,
        format: str | None = None,
        labelled: bool = False,
        reveal: bool = False,
    ) -> Path:
        query = {"version": version, "format": format, "labelled": labelled, "reveal": reveal}
        return transfers.download(self._api, ("datasets", dataset, "download"), out, self._progress, **query)

    def change(
        self,
        dataset: str,
        *,
        name: str | None = None,
        description: str | None = None,
        sensitive: Sequence[str] | None = None,
    ) -> Json:
        return self._json(
            "PATCH",
            "datasets",
            dataset,
            body={"name": name, "description": description, "sensitive": sensitive},
        )

    def share(self, dataset: str, workspaces: Sequence[str] = (), *, all: bool = False) -> Json:
        """With neither, the dataset is private again."""
        return self._json("PUT", "datasets", dataset, "sharing", body={"workspaces": workspaces, "all": all})

    def delete(self, dataset: str) -> None:
        self._json("DELETE", "datasets", dataset)


class Trainings(Part):
    def list(self, *, scene: str | None = None, state: str | None = None) -> Items:
        return self._api.every("trainings", scene=scene, state=state)

    def create(self, data: "Data | None" = None, *, start: bool = True, **options: Any) -> Json:
        """`options` are the DAG's parameters. Give `data`, or `dataset=NAME`. `test` holds test rows."""
        return self._json("POST", "trainings", body=self._with_data(data, options), start=start)

    def get(self, training: int | str) -> Json:
        return self._json("GET", "trainings", training)

    def start(self, training: int | str) -> Json:
        return self._json("POST", "trainings", training, "start")

    def stop(self, training: int | str) -> Json:
        return self._json("POST", "trainings", training, "stop")

    def again(self, training: int | str, *, dataset: str | None = None, budget: float | None = None) -> Json:
        return self._json(
            "POST", "trainings", training, "train-again", body={"dataset": dataset, "budget": budget}
        )

    def close_labelling(self, training: int | str) -> Json:
        return self._json("POST", "trainings", training, "close-labelling")

    def delete(self, training: int | str) -> None:
        self._json("DELETE", "trainings", training)

    def wait(self, training: int | str) -> Json:
        """Show its progress until it is trained. Raises if it fails or is stopped."""
        from noria_components.training.measure import signed

        layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
        with tqdm(total=1.0, bar_format=layout, disable=not self._progress) as bar:
            for status in follow(self, training):
                step = next(
                    (step for step, state in status["steps"].items() if state not in ("success", "skipped")),
                    "done",
                )
                search = status["progress"]
                if search and search["best"] is not None:
                    best = f"{search['metric']} {signed(search['metric'], search['best']):.4g}"
                    bar.set_postfix_str(f"{len(search['trials'])} trials, {best}", False)
                bar.n = 1.0 if status["result"] else status["searched"] or 0.0
                bar.set_description_str(step)
        require_trained(status)
        return status


def follow(trainings: Trainings, training: int | str) -> Iterator[Json]:
    """Each look at a training, up to the first in which it no longer runs."""
    began = answered = time.monotonic()
    while True:
        try:
            status, answered = trainings.get(training), time.monotonic()
        except NoriaError as error:
            if isinstance(error, Refusal) or time.monotonic() > answered + PATIENCE_S:
                raise
            time.sleep(2)
            continue
        yield status
        if status["state"] != "training":
            return
        # Each look costs Airflow some CPU, which a search could use.
        time.sleep(pause_after(answered - began, _least_pause_s(status)))


def _least_pause_s(status: Json) -> float:
    """Longer further back in the queue, or the looks at many runs would cost the square of their number."""
    if place := (status["job"] or {}).get("place"):
        return float(min(2 * place, _QUEUED_PAUSE_S))
    return 2 if "deferred" in status["steps"].values() else 1


def require_trained(status: Json) -> None:
    if failure := status["failure"]:
        raise (Refusal if failure["refused"] else NoriaError)(failure["message"])
    if status["state"] != "trained":
        raise NoriaError(f"Training {status['id']} is pending: it was stopped, or has not been started.")


class Models(Part):
    def list(self, q: str | None = None, *, state: str | None = None) -> Items:
        return self._api.every("models", q=q, state=state)

    def versions(self, model: str) -> Items:
        return self._api.every("models", model, "versions")

    def version(self, model: str, version: int) -> Json:
        return self._json("GET", "models", model, "versions", version)

    def import_(self, source: Path | str | None = None, **options: Any) -> Json:
        """Begin to import a file or folder, `file=NAME` from the inbox, or `model="job.NAME"`.

        `options` are the DAG's parameters. It gives the training, for `trainings.wait`.
        """
        return self._json("POST", "imports", body=self._with_data(source, options))

    def optimise(self, model: str, version: int | None = None, **options: Any) -> Json:
        """Begin to make a faster or smaller version, or with `cut=[...]` a part. It gives the training."""
        return self._json("POST", "optimisations", body={"model": model, "version": version, **options})

    def report(self, model: str, version: int) -> Json:
        return self._json("GET", "models", model, "versions", version, "report")

    def inspect(self, model: str, version: int, *, target: str | None = None) -> Json:
        return self._json("GET", "models", model, "versions", version, "inspection", target=target)

    def delete(self, model: str, version: int) -> None:
        self._json("DELETE", "models", model, "versions", version)

    def publish(self, model: str, version: int | None = None, *, type: str | None = None) -> Json:
        return self._json("PUT", "listings", model, body={"version": version, "type": type})

    def verify(self, model: str) -> Json:
        return self._json("POST", "listings", model, "verify")

    def roll_back(self, model: str) -> Json:
        return self._json("POST", "listings", model, "roll-back")

    def close(self, model: str) -> Json:
        return self._json("POST", "listings", model, "close")

    def interface(self, model: str, version: int | str | None = None) -> Json:
        return self._json("GET", "listings", model, "interface", version=version)

    def export(
        self, model: str, out: Path | str = ".", *, version: int | None = None, format: str = "wheel"
    ) -> Path:
        """Save a version, by default the live one, as a `wheel`, a `bento` or an `mlflow` model."""
        path = ("listings", model) if version is None else ("models", model, "versions", version)
        return transfers.download(self._api, (*path, "package"), out, self._progress, format=format)

    def keys(self, model: str) -> Items:
        return self._api.every("listings", model, "keys")

    def new_key(self, model: str, name: str = "", *, version: int | None = None) -> Json:
        return self._json("POST", "listings", model, "keys", body={"name": name, "version": version})

    def revoke_key(self, model: str, key: int) -> None:
        self._json("DELETE", "listings", model, "keys", key)

"""The client's part for trainings, and following one to its end."""

import time
from collections.abc import Iterator
from typing import Any

from tqdm.auto import tqdm

from noria.client.http import Json
from noria.client.part import PATIENCE_S, Items, Part
from noria.client.transfers import Data
from noria_core.errors import NoriaError, Refusal
from noria_core.polling import pause_after

_QUEUED_PAUSE_S = 20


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

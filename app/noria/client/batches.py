"""The client's parts for batches and their timetables."""

import time
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from noria.client import transfers
from noria.client.http import Json
from noria.client.part import PATIENCE_S, Items, Part
from noria.client.transfers import Data
from noria_core.errors import NoriaError, Refusal


class Timetables(Part):
    def list(self, *, model: str | None = None) -> Items:
        return self._api.every("timetables", model=model)

    def create(self, model: str, cron: str, **options: Any) -> Json:
        """`options` are those of a batch, `timezone` and `retain`. Give `dataset=NAME` or `file=NAME`."""
        return self._json("POST", "timetables", body={"model": model, "cron": cron, **options})

    def pause(self, timetable: int) -> Json:
        return self._json("POST", "timetables", timetable, "pause")

    def resume(self, timetable: int) -> Json:
        return self._json("POST", "timetables", timetable, "resume")

    def delete(self, timetable: int) -> None:
        self._json("DELETE", "timetables", timetable)


class Batches(Part):
    def list(
        self, *, model: str | None = None, state: str | None = None, timetable: int | None = None
    ) -> Items:
        return self._api.every("batches", model=model, state=state, timetable=timetable)

    def create(self, model: str, data: "Data | None" = None, **options: Any) -> Json:
        """`options` are the DAG's parameters. Give `data`, `dataset=NAME`, or `file=NAME` in the inbox."""
        if data is not None:
            # A wrong name is refused before a long upload.
            self._api.call("GET", "listings", model)
            options["upload"] = self._upload(data)
        return self._json("POST", "batches", body={"model": model, **options})

    def get(self, batch: int) -> Json:
        return self._json("GET", "batches", batch)

    def wait(self, batch: int) -> Json:
        """Show its progress until it has succeeded. Raises if it fails or is cancelled."""
        with tqdm(unit=" rows", leave=False, disable=not self._progress) as bar:
            while (status := self._look(batch))["state"] == "running":
                bar.total, bar.n = status["total"], _done(status)
                bar.set_description_str(_doing(status))
                time.sleep(1)
        if failure := status["failure"]:
            raise (Refusal if failure["refused"] else NoriaError)(failure["message"])
        if status["state"] == "cancelled":
            raise Refusal(f"Batch {batch} was cancelled.")
        return status

    def download(self, batch: int, out: Path | str = ".", *, spreadsheet: bool = False) -> Path:
        path = ("batches", batch, "result")
        return transfers.download(self._api, path, out, self._progress, spreadsheet=spreadsheet)

    def cancel(self, batch: int) -> Json:
        return self._json("POST", "batches", batch, "cancel")

    def delete(self, batch: int) -> None:
        self._json("DELETE", "batches", batch)

    def _look(self, batch: int) -> Json:
        deadline = time.monotonic() + PATIENCE_S
        while True:
            try:
                return self.get(batch)
            except NoriaError as error:
                if isinstance(error, Refusal) or time.monotonic() > deadline:
                    raise
            time.sleep(2)


def _done(status: Json) -> Any:
    return round(status["scored"] + (status["partly"] or 0), 2) if status["total"] else status["read"]


def _doing(status: Json) -> str:
    job = status["job"]
    if not job or job["state"] in ("waiting", "suspended"):
        return f"{job['state']}: {job['reason']}" if job and job["reason"] else "starting"
    return "scoring" if status["total"] else "reading"

"""The client's part for the prediction log."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from noria.calls.truths import send_truths
from noria.client.http import Json, given
from noria.client.part import Items, Part
from noria_core.gateway.log.records import MOST_TRUTHS


class Predictions(Part):
    def status(self, model: str) -> Json:
        return self._json("GET", "scenes", model, "logging")

    def set(
        self,
        model: str,
        *,
        sample: float | None = None,
        days: int | None = None,
        megabytes: int | None = None,
        truth_from: str | None = None,
    ) -> Json:
        """With a `sample` of 0 the log is off. What is left out stays as it is."""
        change = given({"sample": sample, "days": days, "megabytes": megabytes, "truth_from": truth_from})
        return self._json("PUT", "scenes", model, "logging", body=self.status(model)["logging"] | change)

    def list(
        self, model: str, request_id: str | None = None, *, with_truth: bool = False, limit: int = 25
    ) -> Items:
        """The newest rows, up to 200, or all those of one call."""
        path = "scenes", model, "predictions"
        if request_id:
            return self._api.every(*path, q=request_id, with_truth=with_truth)
        return [*self._json("GET", *path, with_truth=with_truth, page_size=limit)["items"]]

    def send_truth(
        self,
        model: str,
        truths: Iterable[Mapping[str, Any]] | Path | str,
        *,
        new_classes: bool = False,
        **reading: Any,
    ) -> Json:
        """Dicts, a DataFrame or a table's file, with `request_id`, `truth` and, if need be, `row`."""
        if isinstance(truths, Path | str):
            from noria_components.tables.schema import ReadOptions
            from noria_pipelines.local.truths import read_truths

            kind = self._json("GET", "scenes", model)["kind"]
            truths = read_truths(Path(truths).expanduser(), ReadOptions(**reading), kind)

        def post(batch: Items) -> Json:
            return self._json(
                "POST", "scenes", model, "truth", body={"truths": batch, "new_classes": new_classes}
            )

        return send_truths(truths, post, MOST_TRUTHS)

    def withdraw_truth(self, model: str, sender: str) -> Json:
        return self._json("POST", "scenes", model, "truth", "withdraw", body={"sender": sender})

    def clear(self, model: str) -> None:
        self._json("DELETE", "scenes", model, "predictions")

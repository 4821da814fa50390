"""The client's part for feature sets."""

from typing import Any

from noria.client.http import Json
from noria.client.part import Items, Part


class Features(Part):
    def list(self, q: str | None = None) -> Items:
        return self._api.every("feature-sets", q=q)

    def create(self, name: str, dataset: str, *, key: str, time: str, **more: Any) -> Json:
        """`more` may hold `columns`, `max_age_hours` and `timezone`."""
        body = {"name": name, "dataset": dataset, "key": key, "time": time, **more}
        return self._json("POST", "feature-sets", body=body)

    def get(self, name: str) -> Json:
        return self._json("GET", "feature-sets", name)

    def delete(self, name: str) -> None:
        self._json("DELETE", "feature-sets", name)

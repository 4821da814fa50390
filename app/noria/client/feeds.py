"""The client's part for feeds."""

import time
from typing import Any

from noria.client.http import Json
from noria.client.part import Items, Part
from noria_core.errors import NoriaError, Refusal


class Feeds(Part):
    def list(self, q: str | None = None) -> Items:
        return self._api.every("feeds", q=q)

    def get(self, name: str) -> Json:
        return self._json("GET", "feeds", name)

    def set(self, name: str, /, **definition: Any) -> Json:
        """Make the feed, or replace its definition: `source`, `steps` and so on."""
        return self._json("PUT", "feeds", name, body=definition)

    def run(self, name: str, *, wait: bool = True) -> Json:
        """Raises if the run fails."""
        run = self._json("POST", "feeds", name, "runs")
        while wait and run["state"] == "running":
            time.sleep(1)
            run = self._json("GET", "feeds", name, "runs", run["id"])
        if failure := run["failure"]:
            raise (Refusal if failure["refused"] else NoriaError)(failure["message"])
        return run

    def delete(self, name: str) -> None:
        self._json("DELETE", "feeds", name)

"""The client's parts for sources and relays."""

from collections.abc import Sequence
from typing import Any

from noria.client.http import Json
from noria.client.part import Items, Part


class Sources(Part):
    def add(self, name: str, address: str | None = None, **options: Any) -> Json:
        """Without an address, it takes pushes."""
        return self._json("POST", "sources", body={"name": name, "address": address, **options})

    def list(self, q: str | None = None) -> Items:
        return self._api.every("sources", q=q)

    def get(self, name: str) -> Json:
        return self._json("GET", "sources", name)

    def change(self, name: str, **options: Any) -> Json:
        return self._json("PATCH", "sources", name, body=options)

    def delete(self, name: str) -> None:
        self._json("DELETE", "sources", name)

    def pull(self, name: str) -> Json:
        return self._json("POST", "sources", name, "pull")

    def push(self, name: str, rows: Sequence[Json], key: str) -> Json:
        """The same key and rows again land nothing."""
        return self._json("POST", "sources", name, "records", body={"key": key, "rows": rows})

    def results(self, name: str, after: int = 0) -> Json:
        """Some rows, and the `after` for the next call."""
        return self._json("GET", "sources", name, "results", after=after)


class Relays(Part):
    def add(self, source: str | None = None, **options: Any) -> Json:
        """Give `source` and `model`, or `dataset` and `sink`. `keep` names the columns to carry."""
        return self._json("POST", "relays", body={"source": source, **options})

    def list(self) -> Items:
        return self._api.every("relays")

    def delete(self, relay: int) -> None:
        self._json("DELETE", "relays", relay)

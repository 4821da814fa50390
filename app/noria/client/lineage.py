"""The client's part for lineage."""

from pathlib import Path

from noria.client import transfers
from noria.client.http import Json
from noria.client.part import Items, Part
from noria.client.scheduler import Jobs


class Lineage(Part):
    def request(self, request_id: str) -> Json:
        return self._json("GET", "lineage", "requests", request_id)

    def version(self, model: str, version: int) -> Json:
        return self._json("GET", "models", model, "versions", version, "lineage")

    def labels(self, model: str, version: int, *, page: int = 1, page_size: int = 25) -> Json:
        """One page: `items`, and their `total`."""
        path = ("models", model, "versions", version, "lineage", "labels")
        return self._json("GET", *path, page=page, page_size=page_size)

    def dataset(self, name: str, version: int | None = None) -> Items:
        return self._api.every("lineage", "datasets", name, version=version)

    def annotator(self, person: str) -> Items:
        return self._api.every("lineage", "annotators", person)

    def reproduce(self, model: str, version: int, out: Path | str | None = None) -> Json:
        """Wait for the comparison. `out` gets the rebuilt model folder, as a zip."""
        path = ("models", model, "versions", version, "reproduction")
        Jobs(self._api, self._progress).wait(self._json("POST", *path)["job"]["id"])
        if out is not None:
            transfers.download(self._api, (*path, "model"), out, self._progress)
        return dict(self._json("GET", *path)["result"])

"""The client's part for model versions, their listings and their keys."""

from pathlib import Path
from typing import Any

from noria.client import transfers
from noria.client.http import Json
from noria.client.part import Items, Part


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

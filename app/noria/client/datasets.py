"""The client's part for datasets."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from noria.client import transfers
from noria.client.http import Json
from noria.client.part import Items, Part
from noria.client.transfers import Data

if TYPE_CHECKING:
    import pandas as pd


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

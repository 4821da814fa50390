"""The client's part for shelves."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from noria.calls.rows import plain_row
from noria.client.http import Json
from noria.client.part import Items, Part
from noria.client.transfers import Data


class Shelves(Part):
    def get(self, model: str) -> Json:
        return self._json("GET", "listings", model, "shelf")

    def list(self, model: str, section: str, q: str | None = None) -> Items:
        return self._api.every("listings", model, "shelf", section, q=q)

    def add(
        self, model: str, section: str, entries: "Iterable[Mapping[str, Any]] | Data", **options: Any
    ) -> Json:
        """Dicts, whose files are paths or bytes, are added all or none, and give their `ids`.

        A DataFrame, a table, a file, a folder or an archive gives `added` and `left_out`. Its options are
        `values`, which hold for every entry, and `encoding`.
        """
        path = ("listings", model, "shelf", section)
        if not (isinstance(entries, Path | str) or hasattr(entries, "to_parquet")):
            given = [entries] if isinstance(entries, Mapping) else entries
            return self._json("POST", *path, body={"entries": [plain_row(one) for one in given], **options})
        # A wrong name is refused before a long upload.
        self._json("GET", *path, page_size=1)
        body = {"upload": self._upload(entries), **options}  # type: ignore[arg-type]
        with tqdm(unit=" entries", leave=False, disable=not self._progress) as bar:
            while (so_far := self._json("POST", *path, "import", body=body))["done"] < so_far["total"]:
                bar.total = so_far["total"]
                bar.update(so_far["done"] - bar.n)
        return so_far

    def delete(
        self,
        model: str,
        section: str,
        ids: Sequence[int] = (),
        *,
        where: Mapping[str, str] | None = None,
        everything: bool = False,
    ) -> int:
        """Returns how many there were."""
        body = {"ids": [*ids], "where": where, "everything": everything}
        return int(self._json("POST", "listings", model, "shelf", section, "delete", body=body)["deleted"])

    def faces(self, enabled: bool | None = None) -> bool:
        """Whether the workspace may use face capabilities. With a value, it sets that."""
        if enabled is None:
            return bool(self._json("GET", "faces")["enabled"])
        return bool(self._json("PUT", "faces", body={"enabled": enabled})["enabled"])

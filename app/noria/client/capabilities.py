"""The client's part for ready-made capabilities."""

from pathlib import Path

from noria.client.http import Json
from noria.client.part import Items, Part
from noria.client.trainings import Trainings


class Capabilities(Part):
    def list(self, q: str | None = None, *, group: str | None = None, state: str | None = None) -> Items:
        return self._api.every("capabilities", q=q, group=group, state=state)

    def get(self, name: str) -> Json:
        return self._json("GET", "capabilities", name)

    def install(
        self,
        name: str,
        weights: Path | str | None = None,
        *,
        code: str | None = None,
        again: bool = False,
        wait: bool = True,
    ) -> Json:
        """`weights` is a folder, which is uploaded. Without `wait`, pass `training` to `trainings.wait`."""
        self.get(name)
        body = self._with_data(weights, {"code": code, "again": again})
        begun = self._json("PUT", "capabilities", name, body=body)
        if not wait or begun["state"] != "installing":
            return begun
        Trainings(self._api, self._progress).wait(begun["training"])
        return self.get(name)

    def remove(self, name: str) -> None:
        self._json("DELETE", "capabilities", name)

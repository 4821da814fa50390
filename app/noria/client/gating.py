"""The client's part for a scene's gate."""

from typing import Any

from noria.client.http import Json
from noria.client.part import Items, Part


class Gate(Part):
    def get(self, scene: str) -> Json:
        """Its `policy`, and its latest `rollout`."""
        return self._json("GET", "scenes", scene, "gate")

    def set(self, scene: str, **policy: Any) -> Json:
        """What is left out stays as it is."""
        return self._json("PATCH", "scenes", scene, "gate", "policy", body=policy)

    def decisions(self, scene: str, *, version: int | None = None, kind: str | None = None) -> Items:
        return self._api.every("scenes", scene, "gate", "decisions", version=version, kind=kind)

    def approve(self, scene: str, version: int, comment: str = "") -> Json:
        return self._answer("approve", scene, version, comment)

    def reject(self, scene: str, version: int, comment: str = "") -> Json:
        return self._answer("reject", scene, version, comment)

    def _answer(self, verb: str, scene: str, version: int, comment: str) -> Json:
        return self._json(
            "POST", "scenes", scene, "gate", "versions", version, verb, body={"comment": comment}
        )

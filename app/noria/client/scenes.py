"""The client's part for scenes."""

from noria.client.http import Json
from noria.client.part import Items, Part


class Scenes(Part):
    def list(self, q: str | None = None, *, kind: str | None = None) -> Items:
        return self._api.every("scenes", q=q, kind=kind)

    def create(
        self, name: str, kind: str, *, code: str | None = None, description: str | None = None
    ) -> Json:
        return self._json(
            "POST", "scenes", body={"name": name, "kind": kind, "code": code, "description": description}
        )

    def get(self, scene: str) -> Json:
        return self._json("GET", "scenes", scene)

    def change(
        self, scene: str, *, name: str | None = None, code: str | None = None, description: str | None = None
    ) -> Json:
        return self._json(
            "PATCH", "scenes", scene, body={"name": name, "code": code, "description": description}
        )

    def delete(self, scene: str) -> None:
        self._json("DELETE", "scenes", scene)

"""The client's part for environments."""

from pathlib import Path

from noria.client.http import Json
from noria.client.part import Items, Part
from noria_core.environments.records import requirements_in


class Environments(Part):
    def list(self, q: str | None = None) -> Items:
        return self._api.every("environments", q=q)

    def create(
        self, name: str, requirements: Path | str, *, python: str | None = None, standalone: bool = False
    ) -> Json:
        """`requirements` is the path of a requirements file."""
        text = "\n".join(requirements_in(Path(requirements).expanduser()))
        body = {"name": name, "requirements": text, "python": python, "standalone": standalone}
        return self._json("POST", "environments", body=body)

    def get(self, name: str) -> Json:
        return self._json("GET", "environments", name)

    def delete(self, name: str) -> None:
        self._json("DELETE", "environments", name)

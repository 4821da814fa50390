"""The client's parts for the catalogue, labelling projects, assignments and a dataset's labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from noria.client import transfers
from noria.client.http import Json
from noria.client.part import Items, Part
from noria.client.transfers import Data


class Catalogue(Part):
    def list(self, parent: str | None = None, *, q: str | None = None, level: str | None = None) -> Items:
        return self._api.every("catalogue", parent=parent, q=q, level=level)

    def add(
        self, names: Sequence[str], parent: str | None = None, *, exclusive: bool = True, system: bool = False
    ) -> Items:
        names = [names] if isinstance(names, str) else names
        body = {"names": names, "parent": parent, "exclusive": exclusive, "system": system}
        return [*self._api.call("POST", "catalogue", body=body)]

    def change(self, code: str, **changes: Any) -> Json:
        """`changes` are `name`, `aliases`, `exclusive` and `retired`."""
        return self._json("PATCH", "catalogue", code, body=changes)


class Projects(Part):
    def list(self, q: str | None = None) -> Items:
        return self._api.every("projects", q=q)

    def create(self, name: str, *, business: str | None = None, description: str | None = None) -> Json:
        return self._json(
            "POST", "projects", body={"name": name, "business": business, "description": description}
        )

    def change(self, project: str, **changes: str | None) -> Json:
        """`changes` are `name`, `business` and `description`."""
        now = self._json("GET", "projects", project)
        body = {name: now[name] for name in ("name", "business", "description")}
        return self._json(
            "PUT", "projects", project, body=body | {k: v for k, v in changes.items() if v is not None}
        )

    def delete(self, project: str) -> None:
        self._json("DELETE", "projects", project)


class Assignments(Part):
    def list(self, *, project: str | None = None, state: str | None = None) -> Items:
        return self._api.every("assignments", project=project, state=state)

    def create(self, name: str, project: str, dataset: str, **plan: Any) -> Json:
        """`plan` holds the other fields of the route's body, such as `annotators`, `copies` and `reviews`."""
        return self._json(
            "POST", "assignments", body=plan | {"name": name, "project": project, "dataset": dataset}
        )

    def from_alarms(self, model: str, **choice: Any) -> Json:
        """For an anomaly model. `choice` holds `version`, `items`, `annotators` and `copies`."""
        return self._json("POST", "models", model, "alarms", body=choice)

    def get(self, assignment: int) -> Json:
        return self._json("GET", "assignments", assignment)

    def change(self, assignment: int, **changes: Any) -> Json:
        return self._json("PATCH", "assignments", assignment, body=changes)

    def start(self, assignment: int) -> Json:
        return self._json("POST", "assignments", assignment, "start")

    def close_round(self, assignment: int) -> Json:
        return self._json("POST", "assignments", assignment, "close-round")

    def finish(self, assignment: int) -> Json:
        return self._json("POST", "assignments", assignment, "finish")

    def delete(self, assignment: int) -> None:
        self._json("DELETE", "assignments", assignment)

    def reassign(
        self, assignment: int, person: str, to: Sequence[str] = (), *, count: int | None = None
    ) -> int:
        return self._count(assignment, "reassign", {"person": person, "to": to, "count": count})

    def add_items(self, assignment: int, items: Sequence[str] = (), *, label: str | None = None) -> int:
        """An item that is done is reopened. With neither, the new items and those without a label."""
        return self._count(assignment, "items", {"items": items, "label": label})

    def items(self, assignment: int, *, label: str | None = None, state: str | None = None) -> Items:
        return self._api.every("assignments", assignment, "items", label=label, state=state)

    def questions(self, assignment: int) -> Items:
        return self._api.every("assignments", assignment, "questions")

    def reply(self, assignment: int, question: int, reply: str) -> None:
        self._json("PUT", "assignments", assignment, "questions", question, body={"reply": reply})

    def timesheet(self, assignment: int | None = None, *, project: str | None = None) -> str:
        """As CSV."""
        query = {name: value for name, value in (("assignment", assignment), ("project", project)) if value}
        with self._api.stream("GET", "timesheet", params=query) as answer:
            return answer.read().decode("utf-8-sig")

    def mine(self) -> Items:
        return self._api.every("my-work")

    def notices(self) -> Items:
        return self._api.every("notices")

    def take(self, assignment: int) -> int:
        return self._count(assignment, "take", None)

    def _count(self, assignment: int, move: str, body: Json | None) -> int:
        return int(self._json("POST", "assignments", assignment, move, body=body)["items"])


class Labels(Part):
    def load(self, dataset: str, data: Data, *, format: str | None = None, **options: Any) -> Json:
        """Import labels, and any media with them. A dataset that is not there is made."""
        body = {"format": format, **options, "upload": self._upload(data)}
        return self._json("POST", "datasets", dataset, "labels", body=body)

    def export(
        self,
        dataset: str,
        format: str,
        out: Path | str = ".",
        *,
        version: int | None = None,
        labelled: bool = False,
    ) -> Path:
        query = {"format": format, "version": version, "labelled": labelled}
        return transfers.download(self._api, ("datasets", dataset, "labels"), out, self._progress, **query)

    def find(self, dataset: str, label: str | None = None, *, version: int | None = None) -> Items:
        return self._api.every("datasets", dataset, "items", label=label, version=version)

    def history(self, dataset: str, item: str) -> Items:
        return list(self._api.call("GET", "datasets", dataset, "items", item, "history"))

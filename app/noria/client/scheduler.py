"""The client's parts for jobs, clusters and nodes."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from noria.client import shipping, transfers
from noria.client.http import Json, Unreachable
from noria.client.part import PATIENCE_S, Items, Part
from noria_core.errors import NoriaError, Refusal

_POLL_S = 0.5


class Jobs(Part):
    def submit(self, command: Sequence[str], folder: Path | str | None = None, **request: Any) -> Json:
        """Run `command` in a copy of `folder`. `request` holds the other fields of the REST API's body."""
        if isinstance(command, str):
            raise Refusal('Give the command as a list, such as ["python", "train.py"].')
        body = {"command": list(command), **request}
        if folder is None:
            return self._json("POST", "jobs", body=body)
        self._json("POST", "job-checks", body=body)
        with shipping.packed(Path(folder).expanduser()) as archive:
            return self._json("POST", "jobs", body=body | {"upload": self._upload(archive)})

    def list(self, q: str | None = None, *, state: str | None = None) -> Items:
        return self._api.every("jobs", q=q, state=state)

    def get(self, job: int) -> Json:
        return self._json("GET", "jobs", job)

    def wait(self, job: int) -> Json:
        """The job, once it has succeeded and its models are registered."""
        while (found := self._patiently("jobs", job))["ended_at"] is None or found["models"] is None:
            time.sleep(_POLL_S)
        if found["state"] != "succeeded":
            raise NoriaError(f"Job {job} did not finish: {found['reason']}.")
        return found

    def logs(self, job: int, *, shard: int = 0, follow: bool = False) -> Iterator[str]:
        """Its output, in pieces. With `follow`, until the job has ended."""
        piece: Json = {"next": 0}
        while True:
            piece = self._patiently("jobs", job, "log", shard=shard, offset=piece["next"], wait=follow)
            yield piece["text"]
            if not piece["more"]:
                if piece["ended"] or not follow:
                    return
                time.sleep(_POLL_S)

    def outputs(self, job: int, out: Path | str = ".") -> Path:
        return transfers.download(self._api, ("jobs", job, "outputs"), out, self._progress)

    def cancel(self, job: int) -> Json:
        return self._json("POST", "jobs", job, "cancel")

    def suspend(self, job: int) -> Json:
        return self._json("POST", "jobs", job, "suspend")

    def resume(self, job: int) -> Json:
        return self._json("POST", "jobs", job, "resume")

    def move(
        self, job: int, *, node: str | None = None, cluster: str | None = None, shard: int | None = None
    ) -> Json:
        return self._json(
            "POST", "jobs", job, "move", body={"node": node, "cluster": cluster, "shard": shard}
        )

    def change(self, job: int, *, priority: str) -> Json:
        return self._json("PATCH", "jobs", job, body={"priority": priority})

    def delete(self, job: int) -> None:
        self._json("DELETE", "jobs", job)

    def _patiently(self, *path: object, wait: bool = True, **query: object) -> Json:
        """A job goes on while the portal restarts."""
        deadline = time.monotonic() + PATIENCE_S * wait
        while True:
            try:
                return self._json("GET", *path, body=None, **query)
            except Unreachable:
                if time.monotonic() >= deadline:
                    raise
                time.sleep(2)


class Clusters(Part):
    def overview(self) -> Json:
        return self._json("GET", "scheduler")

    def spending(self, days: int = 30) -> Items:
        return [*self._api.call("GET", "scheduler", "spending", days=days)]

    def list(self) -> Items:
        return self._api.every("clusters")

    def create(self, code: str, **values: Any) -> Json:
        return self._json("POST", "clusters", body={"code": code, **values})

    def get(self, cluster: str) -> Json:
        return self._json("GET", "clusters", cluster)

    def change(self, cluster: str, **values: Any) -> Json:
        return self._json("PATCH", "clusters", cluster, body=values)

    def delete(self, cluster: str) -> None:
        self._json("DELETE", "clusters", cluster)

    def set_quota(self, cluster: str, workspace: str, **terms: float | None) -> Json:
        return self._json("PUT", "clusters", cluster, "quotas", workspace, body=terms)

    def remove_quota(self, cluster: str, workspace: str) -> None:
        self._json("DELETE", "clusters", cluster, "quotas", workspace)


class Nodes(Part):
    def list(self) -> Items:
        return self._api.every("nodes")

    def add(self, name: str, **values: Any) -> Json:
        """Its join token, and the command to run on it."""
        return self._json("POST", "nodes", body={"name": name, **values})

    def get(self, node: str) -> Json:
        return self._json("GET", "nodes", node)

    def change(self, node: str, **values: Any) -> Json:
        return self._json("PATCH", "nodes", node, body=values)

    def suspend(self, node: str) -> Json:
        return self._json("POST", "nodes", node, "suspend")

    def activate(self, node: str) -> Json:
        return self._json("POST", "nodes", node, "activate")

    def token(self, node: str) -> Json:
        return self._json("POST", "nodes", node, "token")

    def delete(self, node: str) -> None:
        self._json("DELETE", "nodes", node)

"""The client's part for serving. Each change returns the model's status."""

from collections.abc import Sequence
from itertools import count

from noria.client.http import Json
from noria.client.part import Part

_PAGE_SIZE = 200


class Serving(Part):
    def overview(self, q: str | None = None, *, tier: str | None = None) -> Json:
        """Its `models` are those of all pages."""
        models: dict[str, Json] = {}
        for page in count(1):
            found = self._json("GET", "serving", q=q, tier=tier, page=page, page_size=_PAGE_SIZE)
            models |= {one["model"]: one for one in found["models"]["items"]}
            if page * _PAGE_SIZE >= found["models"]["total"]:
                break
        return found | {"models": list(models.values())}

    def status(self, model: str) -> Json:
        return self._about("GET", model)

    def serve(self, model: str, version: int) -> Json:
        return self._about("PUT", model, "versions", version)

    def withdraw(self, model: str, version: int) -> Json:
        return self._about("DELETE", model, "versions", version)

    def canary(self, model: str, version: int, percent: float) -> Json:
        return self._about("PUT", model, "canaries", version, body={"percent": percent})

    def end_canary(self, model: str, version: int) -> Json:
        return self._about("DELETE", model, "canaries", version)

    def shadow(self, model: str, version: int) -> Json:
        return self._about("PUT", model, "shadow", body={"version": version})

    def end_shadow(self, model: str) -> Json:
        return self._about("DELETE", model, "shadow")

    def alias(self, model: str, alias: str, version: int) -> Json:
        return self._about("PUT", model, "aliases", alias, body={"version": version})

    def remove_alias(self, model: str, alias: str) -> Json:
        return self._about("DELETE", model, "aliases", alias)

    def promote(self, model: str, version: int | None = None) -> Json:
        """By default the only canary, or else the shadow. `models.roll_back` undoes it."""
        return self._about("POST", model, "promote", body={"version": version})

    def place(
        self,
        model: str,
        *,
        loading: str | None = None,
        timetable: Sequence[Json] | None = None,
        timezone: str | None = None,
        fewest_lanes: int | None = None,
        most_lanes: int | None = None,
        cpus: float | None = None,
        gpu: bool | None = None,
        cluster: str | None = None,
    ) -> Json:
        """`loading` is on-demand, loaded, unloaded or timetable. What is left out stays as it is."""
        hours = {"loading": loading, "timetable": timetable, "timezone": timezone}
        lanes = {"fewest_lanes": fewest_lanes, "most_lanes": most_lanes, "cpus": cpus, "gpu": gpu}
        return self._about("PATCH", model, "placement", body=hours | lanes | {"cluster": cluster})

    def _about(self, method: str, model: str, *path: object, body: Json | None = None) -> Json:
        return self._json(method, "listings", model, "serving", *path, body=body)

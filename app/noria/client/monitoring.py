"""The client's part for monitors."""

import time
from collections.abc import Sequence

from noria.client.http import Json
from noria.client.part import Items, Part
from noria_core.errors import NoriaError


class Monitors(Part):
    def get(self, scene: str) -> Json:
        return self._json("GET", "scenes", scene, "monitor")

    def start(self, scene: str, *, window: int | None = None, ignore: Sequence[str] | None = None) -> Json:
        """What is not given stays as it was."""
        before = self.get(scene)
        watch = {
            "window": before["window"] if window is None else window,
            "ignore": before["ignore"] if ignore is None else ignore,
        }
        return self._json("PUT", "scenes", scene, "monitor", body=watch)

    def stop(self, scene: str) -> Json:
        return self._json("DELETE", "scenes", scene, "monitor")

    def notify(self, scene: str, urls: Sequence[str]) -> Json:
        return self._json("PUT", "scenes", scene, "monitor", "addresses", body={"urls": urls})

    def look(self, scene: str) -> Json:
        """Run the DAG now, and give the monitor once it has ended."""
        look = self._json("POST", "scenes", scene, "monitor", "looks")
        while look["state"] in ("queued", "running"):
            time.sleep(1)
            look = self._json("GET", "scenes", scene, "monitor", "looks", look["run"])
        monitor = self.get(scene)
        if monitor["failure"] or look["state"] != "success":
            raise NoriaError(f"{monitor['failure'] or 'The look failed.'}\nIts run is at {look['url']}")
        return monitor

    def windows(self, scene: str) -> Items:
        return self._api.every("scenes", scene, "monitor", "windows")

    def alarms(self, scene: str) -> Items:
        return self._api.every("scenes", scene, "monitor", "alarms")

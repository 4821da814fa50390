"""The client's part for loops."""

from typing import Any

from noria.client.http import Json
from noria.client.part import Items, Part


class Loops(Part):
    def get(self, scene: str) -> Json:
        return self._json("GET", "scenes", scene, "loop")

    def set(self, scene: str, **settings: Any) -> Json:
        """Only the settings that are given change. None takes away the `cron` or the `budget`."""
        with self._api.stream("PATCH", "scenes", scene, "loop", json=settings) as answer:
            answer.read()
        return dict(answer.json())

    def cycles(self, scene: str) -> Items:
        return self._api.every("scenes", scene, "loop", "cycles")

    def start(self, scene: str) -> Json:
        return self._json("POST", "scenes", scene, "loop", "start")

    def stop(self, scene: str) -> Json:
        return self._json("POST", "scenes", scene, "loop", "stop")

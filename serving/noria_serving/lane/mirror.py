"""An own lane's copies of the feature sets that its model needs. Its node has no other way to them."""

import http.client
import logging
import threading
import time
from pathlib import Path

from noria_components.features.records import Features
from noria_core.errors import NoriaError
from noria_serving.lane.dialling import Line
from noria_serving.lane.orders import Order

REFRESH_S = 5

logger = logging.getLogger(__name__)


class Mirror:
    def __init__(self, line: Line, folder: Path) -> None:
        self._line, self._folder, self._lock = line, folder, threading.Lock()
        self._tags: dict[str, str] = {}

    def folder_for(self, order: Order, features: Features) -> Path:
        """Returns once the sets are there."""
        with self._lock:
            for one in features.sets:
                self._copy(one.name)
        return self._folder

    def refresh(self) -> None:
        """A copy that cannot be renewed goes on answering."""
        with self._lock:
            for name in self._tags:
                try:
                    self._copy(name)
                except (OSError, http.client.HTTPException, NoriaError) as error:
                    logger.warning("The feature set %s was not renewed: %s", name, error)

    def keep_fresh(self) -> None:
        while True:
            time.sleep(REFRESH_S)
            self.refresh()

    def _copy(self, name: str) -> None:
        self._tags[name] = self._line.copy_features(name, self._folder, self._tags.get(name, ""))

"""Answers each row with a list, from what was trained and what the shelf has gained since."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from pydantic import Field

from noria_components.capabilities.shelves import Shelf, Stockist
from noria_components.recommendation.sections import SECTIONS
from noria_components.runtime.answers import Answer
from noria_components.runtime.arrays import load_arrays
from noria_components.runtime.manifest import Manifest
from noria_components.runtime.recommendation.asking import Asked, Columns, read_row
from noria_components.runtime.recommendation.histories import history_of
from noria_components.runtime.recommendation.live import Live
from noria_components.runtime.recommendation.ranking import Mix, Ranker, Wish
from noria_components.runtime.recommendation.topics import Topics
from noria_components.runtime.rows import Rows
from noria_core.records import Record

SETTINGS_FILE, HISTORIES_FILE = "settings.json", "histories.npz"
# The second has not learned the test rows, and serves only for scoring.
LATEST_FILE, TESTED_FILE = "latest.npz", "tested.npz"


class Settings(Record):
    columns: Columns
    items: list[str]
    topics: list[list[str]] = Field(description="Of each item.")
    mix: Mix
    end: float | None = Field(description="The time of its last row, in seconds since 1970.")


class Predictor:
    def __init__(self, manifest: Manifest, files: Mapping[str, bytes]) -> None:
        self.settings = Settings.model_validate_json(files[SETTINGS_FILE])
        self._na = frozenset(token.strip() for token in manifest.na)
        self._histories, self._latest = load_arrays(files[HISTORIES_FILE]), load_arrays(files[LATEST_FILE])
        self._tested = files[TESTED_FILE]
        self._live = self._without_feedback()
        self.stockist = Stockist(self, SECTIONS)

    def ranker(self, tested: bool = False) -> Ranker:
        """It knows nothing of the shelf."""
        fit = load_arrays(self._tested) if tested else self._latest
        return Ranker(fit, self.settings.mix, Topics(self.settings.topics[: len(fit["likes"])]))

    def restock(self, shelf: Shelf) -> None:
        self._live.change(shelf.added, shelf.removed)
        # New items keep their numbers when their entries go, until they are most of all.
        new = len(self._live.names) - len(self.settings.items)
        if shelf.removed and new and new > 2 * len(entries := shelf.entries()):
            self._live = self._without_feedback()
            self._live.change(entries, ())

    def predict(self, rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        asked = [read_row(row, number, self.settings.columns, self._na) for number, row in enumerate(rows, 1)]
        return [self._answer(one) for one in asked]

    def _answer(self, asked: Asked) -> Answer:
        items, scores = self._live.ranker.rank(self._wish(asked))
        pairs = zip(items.tolist(), scores.round(4).tolist(), strict=True)
        return {"items": [{"id": self._live.names[item], "score": score} for item, score in pairs]}

    def _wish(self, asked: Asked) -> Wish:
        live, taken = self._live, {}
        if asked.user is not None:
            since = live.taken.get(asked.user, {})
            before = history_of(self._histories, asked.user)
            taken = {item: liked for item, liked in before.items() if item not in since} | since
        item = live.places.get(asked.item or "")
        return Wish(
            liked=np.array([one for one, liked in taken.items() if liked], np.intp),
            seen=np.array([*taken, *([] if item is None else [item])], np.intp),
            item=item,
            companions=live.companions(-1 if item is None else item),
            topic=asked.topic,
            weights=asked.weights,
            count=asked.most,
        )

    def _without_feedback(self) -> Live:
        return Live(self.ranker(), self.settings.items, self.settings.topics)

"""Answers for an installed capability, from a model folder whose files have been checked."""

import os
import shutil
import threading
import weakref
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from noria_components.capabilities.registry import capability_named
from noria_components.capabilities.running import Runner
from noria_components.runtime.answers import Answer
from noria_components.runtime.manifest import FileName, Manifest
from noria_components.runtime.rows import Rows
from noria_components.runtime.values import InputError, TooManyPixels
from noria_core import cache
from noria_core.errors import NoriaError, Refusal, TooLarge
from noria_core.home import current_home
from noria_core.model_folders import CAPABILITY_FILE
from noria_core.records import Record

if TYPE_CHECKING:
    from noria_components.capabilities.guests import GuestRunner

Below = Annotated[str, Field(pattern=r"^[^/.][^/]*(/[^/.][^/]*)*$")]


class Layout(Record):
    """A model folder is flat, and a library wants its files in the folders that their makers chose."""

    weights: dict[Below, FileName] = Field(description="Each file's name, by its path for the adapter.")
    memory_mb: int = Field(0, ge=0, description="What it took to load and answer, with room for large files.")


class Predictor:
    def __init__(self, manifest: Manifest, folder: Path) -> None:
        assert manifest.capability
        card, self._lock = capability_named(manifest.capability.name), threading.Lock()
        self.close = weakref.finalize(self, (held := ExitStack()).close)
        (home := current_home()).root.mkdir(0o700, parents=True, exist_ok=True)
        self.weights = weights = held.enter_context(cache.scratch(home.run / "weights"))
        for path, name in Layout.model_validate_json((folder / CAPABILITY_FILE).read_bytes()).weights.items():
            _link(folder / name, weights / path, may_point=not manifest.environment)
        self.runner: Runner | GuestRunner
        if manifest.environment:
            from noria_components.capabilities import guests

            self.runner = runner = guests.GuestRunner(card, manifest.environment, weights)
            held.callback(runner.guest.close)
        else:
            try:
                self.runner = Runner(card.row, card.adapter, card.shelf, weights)
            except NoriaError:
                raise
            # A library raises whatever it likes for weights of another model or release.
            except Exception as error:
                raise Refusal(
                    f'"{card.name}" did not load: {type(error).__name__}: {str(error)[:500].rstrip(".")}. '
                    f"Install it again: noria capabilities install {card.name} --again"
                ) from error
        self.stockist = self.runner.stockist

    def predict(self, rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        answers: list[Answer] = []
        try:
            for row in rows:
                with self._lock:
                    answers.append(self.runner.answer(row))
        except Refusal as error:
            refusal = TooManyPixels if isinstance(error, TooLarge | TooManyPixels) else InputError
            raise refusal(f"Row {len(answers) + 1}: {error}") from None
        return answers


def _link(file: Path, place: Path, may_point: bool) -> None:
    """A hard link outlasts the folder, which a lane on another node drops once it has loaded."""
    place.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(file, place)
    except OSError:
        if may_point:
            place.symlink_to(file.absolute())
        else:
            shutil.copyfile(file, place)

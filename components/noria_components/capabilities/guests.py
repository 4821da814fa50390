"""Runs an adapter in a guest, where Noria's own packages do not meet its needs."""

import json
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from noria_components.capabilities.progress import is_batch, report_progress
from noria_components.capabilities.records import Capability
from noria_components.capabilities.shelves import Derived
from noria_components.runtime.guest.process import Declined, Guest
from noria_components.runtime.values import InputError
from noria_core.environments.guests import GuestFailed, run_guest
from noria_core.environments.records import Environment
from noria_core.errors import TooLarge

_SCRIPT = Path(__file__).with_name("guest_script.py")


class GuestRunner:
    """As `Runner`. It is its own stockist, and stocks a guest again that has had to be restarted."""

    def __init__(self, card: Capability, environment: Environment, weights: Path) -> None:
        settings = {
            "packages": _packages_of(card),
            "row": _reference(card.row),
            "adapter": card.adapter,
            "shelf": {section.name: _reference(section.entry) for section in card.shelf},
        }
        self._name, self._columns = card.name, tuple(card.row.model_fields)
        try:
            self.guest = Guest(environment, _SCRIPT.read_bytes(), weights, settings)
        except GuestFailed as error:
            where = f'in the environment "{environment.name}"'
            raise GuestFailed(f'"{card.name}" did not load {where}: {error}.', error.output) from error
        self.stockist = self if card.shelf else None
        self._kept: dict[int, Sequence[Any]] = {}
        self._stocked = self.guest.pid

    def answer(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        return dict(
            self._ask("answer", {name: _sent(cells[name]) for name in self._columns if name in cells})
        )

    def derive(self, section: str, cells: Mapping[str, Any]) -> tuple[dict[str, Any], Derived]:
        fields, derived = self._ask("derive", section, {name: _sent(cell) for name, cell in cells.items()})
        return fields, derived

    def restock(self, added: Iterable[Sequence[Any]], removed: Iterable[int], folder: Path | None) -> None:
        added, removed = list(added), list(removed)
        self._ask("restock", added, removed, None)
        for number in removed:
            self._kept.pop(number, None)
        self._kept.update((kept[0], kept) for kept in added)

    def _ask(self, work: str, *arguments: object) -> Any:
        try:
            if self._kept and not self.guest.runs_as(self._stocked):
                self.guest.call({"do": "restock", "with": [list(self._kept.values()), [], None]})
            listener = partial(report_progress, total=1) if is_batch() else None
            reply = self.guest.call({"do": work, "with": arguments, "batch": is_batch()}, listener)
        except Declined as error:
            raise GuestFailed(f'"{self._name}" failed: {error.cause}.') from None
        except GuestFailed as error:
            raise GuestFailed(f'"{self._name}" failed: {error}.', error.output) from error
        self._stocked = self.guest.pid
        if "refused" in reply:
            raise (TooLarge if reply["too_large"] else InputError)(reply["refused"])
        return reply["done"]


def assemble_in(
    environment: Environment, card: Capability, found: Mapping[str, str | None], weights: Path
) -> None:
    order = {"packages": _packages_of(card), "found": found, "prepare": card.prepare, "weights": str(weights)}
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "order.json")).write_text(json.dumps(order), encoding="ascii")
        shown = [file, *(Path(place) for place in found.values() if place)]
        try:
            run_guest(environment, _SCRIPT, [file], inputs=shown, outputs=weights)
        except GuestFailed as error:
            raise GuestFailed(f'The weights of "{card.name}" could not be prepared: {error}.') from error


def _sent(cell: object) -> object:
    if isinstance(cell, Path):
        if not cell.is_file():
            raise InputError(f"{cell} does not exist.")
        return cell.read_bytes()
    if isinstance(cell, dict) and any("\0" in str(key) for key in cell):
        raise InputError("A name holds a character that is not text.")
    if isinstance(cell, dict):
        return {key: _sent(part) for key, part in cell.items()}
    return [_sent(part) for part in cell] if isinstance(cell, list | tuple) else cell


def _reference(model: type) -> str:
    return f"{model.__module__}:{model.__qualname__}"


def _packages_of(card: Capability) -> dict[str, str]:
    modules = ("noria_core", __name__, card.row.__module__, card.adapter, card.prepare or __name__)
    places = {}
    for name in {module.partition(":")[0].partition(".")[0] for module in modules}:
        if spec := find_spec(name):
            places[name] = next(iter(spec.submodule_search_locations or ()), str(spec.origin))
    return places

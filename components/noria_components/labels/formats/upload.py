"""What a format reads from: the uploaded files, their media, and the media that the dataset already has."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from noria_components.labels.exchange import Media
from noria_components.labels.formats.listing import unwrapped
from noria_components.labels.formats.matching import Names, stem_of
from noria_components.labels.formats.sidecar import SIDECAR, Entry, Sidecar
from noria_components.labels.media import inspected, media_type
from noria_components.tables import limits
from noria_components.tables.schema import Problem, ReadOptions
from noria_components.tables.wording import counted, listed, printable, quoted, warning
from noria_core.errors import Refusal

# A decoded image can take 200 MB.
_MOST_THREADS = 4
_MOST_NAMED = 20


class Upload:
    def __init__(
        self,
        files: dict[str, Path],
        options: ReadOptions,
        known: Sequence[Media],
        target: str | None,
        group: str | None,
    ) -> None:
        self.wrapper, files = unwrapped(files)
        self.options, self.target = options, None if target == "label" else target
        self.group = group
        self.thinned: set[str] = set()  # The media that a mark was left out of.
        self._faults: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._json: dict[str, Any] = {}
        self.files = {name: path for name, path in files.items() if self._is_plain(name, path)}
        self.sidecar = self._read_sidecar()
        self.media = self._read_media()
        self.known = {one.name: one for one in known}
        # Broken files keep their place, so that their labels do not go to a namesake.
        self._uploaded, self._known = Names(filter(media_type, files)), Names(self.known)
        entries: Mapping[str, Entry] = self.sidecar.files if self.sidecar and self.sidecar.flat else {}
        self._former_names = {stem_of(name): entry.name for name, entry in entries.items()}

    @property
    def has_media(self) -> bool:
        return bool(self.media or self.known)

    def named(self, *suffixes: str) -> list[str]:
        return [name for name in self.files if name.lower().endswith(suffixes) and name != SIDECAR]

    def look_up(self, reference: str, label_file: str) -> Media | None:
        if name := self._uploaded.match(reference, label_file):
            return self.media.get(name)
        name = self._known.match(self._former_names.get(stem_of(reference), reference), label_file)
        return self.known[name] if name else None

    def find(self, reference: str, label_file: str) -> Media | None:
        """As `look_up`, and reports labels that refer to no file."""
        media = self.look_up(reference, label_file)
        if media is None and not self._uploaded.match(reference, label_file):
            self.report("labelled name", "left out, matching no file or several", reference)
        return media

    def report(self, noun: str, fault: str, example: str) -> None:
        """Faults of one kind become one warning."""
        self._faults[noun, fault].append(example)

    def take_problems(self) -> tuple[Problem, ...]:
        faults, self._faults = self._faults, defaultdict(list)
        return tuple(
            warning(
                f"{counted(len(found), noun)} {fault}: {listed(list(dict.fromkeys(found)), _MOST_NAMED)}."
            )
            for (noun, fault), found in faults.items()
        )

    def content(self, name: str) -> bytes:
        limits.require_size(printable(name), self.files[name].stat().st_size)
        return self.files[name].read_bytes()

    def head(self, name: str) -> bytes:
        with self.files[name].open("rb") as file:
            return file.read(1 << 16)

    def opens_with(self, name: str, sign: bytes) -> bool:
        """Past a byte order mark and white space."""
        return self.head(name).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(sign)

    def text(self, name: str, encoding: str | None = None) -> str:
        encoding = encoding or self.options.encoding or "utf-8"
        try:
            return self.content(name).decode(encoding).removeprefix("\ufeff")
        except (UnicodeError, LookupError) as cause:
            raise Refusal(
                f"{printable(name)} is not {quoted(encoding)} text. Name its encoding with --encoding: "
                "for example gb18030 (Chinese Excel), cp1252 (Western Excel) or utf-16."
            ) from cause

    def json(self, name: str) -> Any:
        if name not in self._json:
            with well_formed(name, "JSON in UTF-8"):
                self._json[name] = json.loads(self.content(name))
        return self._json[name]

    def _is_plain(self, name: str, path: Path) -> bool:
        if path.is_symlink() or not path.is_file():
            self.report("link", "left out, as only files are read", name)
        elif printable(name) != name:
            self.report("file", "left out, as the name is not UTF-8 text", name)
        else:
            return True
        return False

    def _read_sidecar(self) -> Sidecar | None:
        with well_formed(SIDECAR, "as Noria wrote it"):
            return Sidecar.model_validate_json(self.content(SIDECAR)) if SIDECAR in self.files else None

    def _read_media(self) -> dict[str, Media]:
        names = list(filter(media_type, self.files))
        with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as pool:
            outcomes = list(pool.map(self._inspect, names))
        media, taken = {}, set()
        for name, found in zip(names, outcomes, strict=True):
            if isinstance(found, str):
                self.report("file", f"left out, as each {found}", name)
                continue
            entry = self.sidecar.entry(name) if self.sidecar else None
            media[name] = replace(found, name=entry.name) if entry and entry.name not in taken else found
            taken.add(media[name].name)
        return media

    def _inspect(self, name: str) -> Media | str:
        try:
            return inspected(name, self.files[name])
        except ValueError as fault:
            return str(fault)


@contextmanager
def well_formed(place: str, form: str) -> Iterator[None]:
    """Turns whatever a malformed file makes its reader raise into a refusal."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as cause:
        why = f"it lacks {cause}" if isinstance(cause, KeyError) else " ".join(str(cause).split())
        raise Refusal(
            f"{printable(place)} is not {form}: {printable(why[:200])}. Correct it, or export it again."
        ) from cause

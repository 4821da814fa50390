"""Formats in which labelled items come in and go out."""

from functools import cache
from typing import Protocol

from noria_components.labels.exchange import LabelSet
from noria_components.labels.formats.export import Export
from noria_components.labels.formats.upload import Upload
from noria_components.tables.wording import quoted
from noria_core.errors import Refusal
from noria_core.extensions import extension_names, load_extension


class LabelFormat(Protocol):
    """Registered under the entry point group `noria.label_formats`."""

    def recognise(self, upload: Upload) -> bool:
        """Whether the upload holds labels in this format."""

    def read(self, upload: Upload) -> LabelSet:
        """The items that the labels speak of. A file may come several times, and its marks are joined."""

    def write(self, export: Export) -> list[str]:
        """Returns a sentence for each thing that the format cannot hold of this set."""


@cache
def format_names() -> tuple[str, ...]:
    return tuple(extension_names("label_formats"))


@cache
def format_named(name: str) -> LabelFormat:
    if name not in (names := format_names()):
        raise Refusal(f"{quoted(name)} is not a format. Choose from {', '.join(names)} with --format.")
    found: LabelFormat = load_extension("label_formats", name)()
    return found

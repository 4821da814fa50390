"""Finds the file that a label means. It looks only among given names, so no path leads anywhere else."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile

from noria_components.labels.media import media_type


def stem_of(path: str) -> str:
    name = posixpath.basename(path)
    return (posixpath.splitext(name)[0] if media_type(name) else name).casefold()


class Names:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._by_stem = defaultdict(list)
        for name in self._names:
            self._by_stem[stem_of(name)].append(name)

    def match(self, reference: str, label_file: str) -> str | None:
        """By path, else by file name or stem. Among namesakes one must be nearer than all the others."""
        path = posixpath.normpath(unicodedata.normalize("NFC", reference.strip().replace("\\", "/")))
        for exact in (posixpath.normpath(posixpath.join(posixpath.dirname(label_file), path)), path):
            if exact in self._names:
                return exact
        namesakes = self._by_stem.get(stem_of(path), [])
        if len(namesakes) < 2:
            return next(iter(namesakes), None)
        best, second, *_ = sorted(
            ((_nearness(one, path, label_file), one) for one in namesakes), reverse=True
        )
        return best[1] if best[0] > second[0] else None


def _nearness(name: str, path: str, label_file: str) -> tuple[bool, int, int]:
    """The same file name, the same last folders, and words such as `train` shared with the label file."""
    (*folders, file), (*wanted_folders, wanted) = name.casefold().split("/"), path.casefold().split("/")
    pairs = zip(reversed(folders), reversed(wanted_folders), strict=False)
    same = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    return file == wanted, same, len(_words("/".join(folders)) & _words(label_file))


def _words(path: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", path.casefold()))

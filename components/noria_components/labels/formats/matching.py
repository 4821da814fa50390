"""Finds the file that a label means. It looks only among given names, so no path leads anywhere else."""

import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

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
        self._namesakes: dict[str, _Namesakes] = {}

    def match(self, reference: str, label_file: str) -> str | None:
        """By path, else by file name or stem. Among namesakes one must be nearer than all the others."""
        path = posixpath.normpath(unicodedata.normalize("NFC", reference.strip().replace("\\", "/")))
        for exact in (posixpath.normpath(posixpath.join(posixpath.dirname(label_file), path)), path):
            if exact in self._names:
                return exact
        if len(found := self._by_stem.get(stem := stem_of(path), [])) < 2:
            return next(iter(found), None)
        if stem not in self._namesakes:
            self._namesakes[stem] = _Namesakes(found)
        return self._namesakes[stem].nearest(path, label_file)


class _Namesakes:
    """Files with one stem. They are indexed, since a set may have a `scan.png` in each of 50,000 folders."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_ending: dict[tuple[str | None, ...], set[str]] = defaultdict(set)
        self._by_word: dict[str, set[str]] = defaultdict(set)
        for name in names:
            for ending in _endings(name):
                self._by_ending[ending].add(name)
            for word in _words(posixpath.dirname(name)):
                self._by_word[word].add(name)

    def nearest(self, path: str, label_file: str) -> str | None:
        """By file name, then by last folders, then by words such as `train` shared with the label file."""
        near = next(self._by_ending[ending] for ending in _endings(path) if ending in self._by_ending)
        words = (self._by_word[word] for word in _words(label_file) if word in self._by_word)
        sharing = sorted((names for names in words if not near.isdisjoint(names)), key=len)
        best = _in_most(near, sharing)
        return next(iter(best)) if len(best) == 1 else None


def _in_most(names: set[str], sets: list[set[str]]) -> set[str]:
    """Those of `names` that most of the sets hold. The sets come smallest first, and each holds one."""
    if not sets:
        return names
    counts: Counter[str] = Counter()
    for unseen, holders in zip(range(len(sets), 0, -1), sets, strict=True):
        # A name that no smaller set has held cannot catch up any more.
        if max(counts.values(), default=0) > unseen:
            break
        counts |= Counter({name: sum(name in one for one in sets) for name in names & holders})
    most = max(counts.values())
    return {name for name, count in counts.items() if count == most}


def _endings(path: str) -> list[tuple[str | None, ...]]:
    """Its file name with its last folders, longest first, and then the same with any file name."""
    *folders, file = path.casefold().split("/")
    return [(*folders[start:], name) for name in (file, None) for start in range(len(folders) + 1)]


def _words(path: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", path.casefold()))

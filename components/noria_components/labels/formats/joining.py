"""What follows every format's reading: one item for each file, and one name for each label."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain

from noria_components.labels.answers import folded, relabelled
from noria_components.labels.exchange import LabelledItem, LabelSet
from noria_components.labels.formats.sidecar import identity_of
from noria_components.labels.formats.upload import Upload
from noria_components.tables.wording import listed, note, quoted
from noria_core.errors import Refusal
from noria_core.records import UNSTORABLE


def joined(upload: Upload, found: LabelSet) -> LabelSet:
    by_name: dict[str, list[LabelledItem]] = defaultdict(list)
    for one in (*found.items, *(LabelledItem(None, media=media) for media in upload.media.values())):
        if one.media:
            by_name[one.media.name].append(one)
    for entry in upload.sidecar.files.values() if upload.sidecar else ():
        if entry.name in by_name:
            identity = LabelledItem(None, entry.item, origin=entry.origin, confidence=entry.confidence)
            by_name[entry.name].append(identity)
    files = {name: _as_one(by_name[name]) for name in sorted(by_name)}
    # An image that lost all its marks does hold something, so it must not pass for a negative.
    items = [
        replace(one, answer=one.answer or None) if name in upload.thinned else one
        for name, one in files.items()
    ]
    items += [one for one in found.items if not one.media]
    whole = with_one_spelling(LabelSet(items, _labels(upload, found), found.problems))
    _require_text(whole)
    return whole


def _require_text(found: LabelSet) -> None:
    typed = (mark.text for one in found.items for mark in one.answer or () if mark.text)
    if wrong := next(filter(UNSTORABLE.search, chain(found.labels, typed)), None):
        raise Refusal(f"The label {quoted(wrong)} holds a character that is not text. Remove it.")


def _as_one(parts: list[LabelledItem]) -> LabelledItem:
    """A mark that several parts repeat counts once."""
    answers = [part.answer for part in parts if part.answer is not None]
    answer = tuple(dict.fromkeys(chain(*answers))) if len(answers) > 1 else next(iter(answers), None)
    identity = {field: value for part in reversed(parts) for field, value in identity_of(part).items()}
    return replace(parts[0], answer=answer, **identity)


def _labels(upload: Upload, found: LabelSet) -> dict[str, str | None]:
    """Where a code has another name in the format's own file, someone renamed it there."""
    names = {code: name for name, code in found.labels.items() if code}
    exported = upload.sidecar.labels if upload.sidecar else {}
    labels = {names.get(code or "", name): code for name, code in exported.items()}
    return labels | {name: code or labels.get(name) for name, code in found.labels.items()}


def with_one_spelling(found: LabelSet) -> LabelSet:
    """The spelling with a code wins, else the commonest. Two codes are two labels, however alike."""
    used = Counter(mark.label for one in found.items for mark in one.answer or () if mark.label)
    groups = defaultdict(list)
    for name in dict.fromkeys((*found.labels, *used)):
        groups[folded(name)].append(name)
    labels: dict[str, str | None] = {}
    respelt: dict[str, str] = {}
    notes = []
    for names in groups.values():
        kept = max(names, key=lambda name: (bool(found.labels.get(name)), used[name]))
        same = [
            one for one in names if one != kept and found.labels.get(one) in (None, found.labels.get(kept))
        ]
        labels |= {name: found.labels.get(name) for name in names if name not in same}
        respelt |= dict.fromkeys(same, kept)
        notes += [note(f"{listed([kept, *same])} are read as one label, {quoted(kept)}.")] if same else []
    items = [replace(one, answer=one.answer and relabelled(one.answer, respelt)) for one in found.items]
    return LabelSet(items, labels, (*found.problems, *notes))

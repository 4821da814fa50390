"""What an upload says of its split: which files are for testing, and which belong together."""

import re
from dataclasses import replace

from noria_components.labels.answers import only_class
from noria_components.labels.exchange import LabelledItem, LabelSet
from noria_components.labels.formats import delimited, jsonl
from noria_components.labels.formats.columns import cells_by_file
from noria_components.labels.formats.upload import Upload
from noria_components.tables.wording import note

_ENDING = r"([-_ ]?(set|data|images|\d+))?"
_TEST = re.compile(rf"(.*[-_ ])?test(ing)?{_ENDING}|测试集", re.IGNORECASE)
_VALIDATION = re.compile(rf"(.*[-_ ])?(val(id(ation)?)?|dev|eval){_ENDING}|验证集", re.IGNORECASE)


def with_parts(upload: Upload, found: LabelSet) -> LabelSet:
    """A test part counts only if it has labels, and so has the rest."""
    uploaded = {media.name for media in upload.media.values()}
    labelled = [one for one in found.items if one.answer and one.media and one.media.name in uploaded]
    tests, checks = _part(upload, found, _TEST), _part(upload, found, _VALIDATION)
    notes = []
    if 0 < sum(_name(one) in tests for one in labelled) < len(labelled):
        found = replace(found, items=[replace(one, is_test=_name(one) in tests) for one in found.items])
    elif tests and labelled:
        notes.append(note("The test part is not used as one: it, or the rest, has no labels."))
    if checks and labelled:
        notes.append(note("The validation part is read as training files. Noria holds back its own."))
    return replace(found, problems=(*found.problems, *notes))


def with_groups(upload: Upload, found: LabelSet) -> LabelSet:
    """The group's column may be in any table that names the files, whatever format the labels have."""
    if (column := upload.group) is None:
        return found
    groups = dict(cells_by_file(upload, (*delimited.sheets(upload), *jsonl.sheets(upload)), column))
    items = [
        replace(one, cells={**one.cells, column: groups[_name(one)]}) if _name(one) in groups else one
        for one in found.items
    ]
    return replace(found, items=items)


def _part(upload: Upload, found: LabelSet, pattern: re.Pattern[str]) -> set[str]:
    """The files below a folder of such a name, unless that is their class, and those that VOC lists."""
    names = {
        _name(one)
        for one in found.items
        for folder in _name(one).split("/")[:-1]
        if pattern.fullmatch(folder) and folder.strip() != only_class(one.answer)
    }
    for file in upload.named(".txt"):
        folder, _, stem = file[: -len(".txt")].rpartition("/")
        # VOC has a list for each class too, such as cat_test.txt.
        if folder.endswith("ImageSets/Main") and stem.isalpha() and pattern.fullmatch(stem):
            listed = (upload.look_up(line, file) for line in upload.text(file).splitlines() if line.strip())
            names |= {media.name for media in listed if media}
    return names


def _name(one: LabelledItem) -> str:
    return one.media.name if one.media else ""

"""A folder for each class."""

import hashlib
import re

from noria_components.labels.answers import Shape, of_class, only_class
from noria_components.labels.exchange import LabelledItem, LabelSet
from noria_components.labels.formats.export import Export
from noria_components.labels.formats.upload import Upload
from noria_components.labels.media import is_litter
from noria_components.tables.wording import counted

_SPLIT = r"(train(ing|val)?|val(id(ation)?)?|test(ing)?|dev|eval|pred)([-_ ]?(set|data|images|\d+))?"
_UNLABELLED = re.compile(r"unlabell?ed|未标注", re.IGNORECASE)
_CONTAINER = r"(jpeg)?images?|imgs?|photos|audio|wavs|recordings|clips|videos?|data|训练集|验证集|测试集"
# Characters and names that some system does not take for a folder.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f/\\:*?"<>|]|^[.~ ]|[. ]$|^(?i:con|prn|aux|nul|com\d|lpt\d)(?=$|\.)')
_MOST_CHARACTERS = 50


class Folders:
    def recognise(self, upload: Upload) -> bool:
        return len(set(_classes(upload).values()) - {None}) > 1

    def read(self, upload: Upload) -> LabelSet:
        classes = _classes(upload)
        if upload.wrapper and not upload.sidecar and not any("/" in name for name in classes):
            classes = dict.fromkeys(classes, upload.wrapper.rpartition("/")[2])
        items = [
            LabelledItem(of_class(label), media=upload.media[name])
            for name, label in classes.items()
            if label
        ]
        return LabelSet(items, dict.fromkeys(sorted(filter(None, set(classes.values())))))

    def write(self, export: Export) -> list[str]:
        export.require_media("image", "audio", "video")
        items, lost = export.holding([Shape.CLASS])
        for one in items:
            label = only_class(one.answer)
            export.place(one, flat_in=_folder_name(label) if label else "")
        for count, what in (
            (sum(one.answer == () for one in items), "labelled as empty"),
            (sum(len(one.answer or ()) > 1 for one in items), "with several classes"),
        ):
            lost += [export.cannot_hold(f"the answer of {counted(count, 'item')} {what}")] if count else []
        return lost


def _classes(upload: Upload) -> dict[str, str | None]:
    folders = {name: name.split("/")[:-1] for name in upload.media}
    if upload.sidecar and upload.sidecar.format == "folders":
        labels = {_folder_name(label): label for label in upload.sidecar.labels}
        return {name: labels.get(path[0], path[0]) if path else None for name, path in folders.items()}
    folders = {name: [] if any(map(_UNLABELLED.fullmatch, path)) else path for name, path in folders.items()}
    while _only_wrap([path for path in folders.values() if path]):
        folders = {name: path[1:] for name, path in folders.items()}
    return {name: path[0].strip() or None if path else None for name, path in folders.items()}


def _only_wrap(paths: list[list[str]]) -> bool:
    """Whether the first folders are no classes. `train` beside `bus` and `car` is a class."""
    firsts, deeper = {path[0] for path in paths}, any(len(path) > 1 for path in paths)
    wrapper = re.compile(f"{'(.*[-_ ])?' if deeper else ''}({_SPLIT}|{_CONTAINER})", re.IGNORECASE)
    return bool(firsts) and (all(map(wrapper.fullmatch, firsts)) or (len(firsts) == 1 and deeper))


def _folder_name(label: str) -> str:
    """The label itself where that is safe. The sidecar leads back from any other name."""
    safe = _UNSAFE.sub("_", label[:_MOST_CHARACTERS])
    if safe == label and not is_litter(label):
        return label
    return f"{safe}-{hashlib.sha256(label.encode()).hexdigest()[:8]}"

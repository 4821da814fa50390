"""Label Studio's JSON export: a list of tasks with their annotations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

from noria_components.labels.answers import Answer, Mark, Shape
from noria_components.labels.exchange import LabelledItem, LabelSet, Media
from noria_components.labels.formats.export import Export
from noria_components.labels.formats.rows import as_text
from noria_components.labels.formats.sidecar import Identity, identity_of
from noria_components.labels.formats.upload import Upload, well_formed
from noria_components.labels.media import media_type
from noria_components.labels.results import CONTROL, TYPES, Control, marks_of, results_of

Task = Mapping[str, Any]
_LOCAL_FILES = "/data/local-files/?d="
# Label Studio puts eight random digits before the name of a file that is uploaded to it.
_UPLOAD_PREFIX = re.compile(r"(^|/)[0-9a-f]{8}-(?=[^/]+$)")
# One control makes one shape, so further shapes get controls named after them.
_DEFAULT_CONTROL = re.compile(f"{CONTROL}-({'|'.join(Shape)})")


class LabelStudio:
    def recognise(self, upload: Upload) -> bool:
        return any(holds_tasks(upload, name) for name in upload.named(".json"))

    def read(self, upload: Upload) -> LabelSet:
        items: list[LabelledItem] = []
        labels: dict[str, str | None] = {}
        is_own = False
        for name in (name for name in upload.named(".json") if holds_tasks(upload, name)):
            for number, task in enumerate(upload.json(name), 1):
                with well_formed(f"{name}, task {number}", "Label Studio JSON"):
                    own = (task.get("meta") or {}).get("noria")
                    is_own |= own is not None
                    labels |= {key: str(code) for key, code in (own or {}).get("codes", {}).items()}
                    items += _items(upload, name, task, own or {})
        return LabelSet(_without_needless_controls(items, is_own), labels)

    def write(self, export: Export) -> list[str]:
        shapes = {mark.shape for one in export.items for mark in one.answer or () if not mark.control}
        export.write_json("tasks.json", [_task(export, one, len(shapes) > 1) for one in export.items])
        return []


def holds_tasks(upload: Upload, name: str) -> bool:
    tasks = upload.json(name) if upload.opens_with(name, b"[") else None
    return bool(tasks and isinstance(tasks[0], dict) and isinstance(tasks[0].get("data"), dict))


def _items(upload: Upload, name: str, task: Task, own: Mapping[str, Any]) -> Iterator[LabelledItem]:
    cells = {key: as_text(value) for key, value in task["data"].items()}
    files = (key for key, text in cells.items() if media_type(_path(text)))
    key = next(files, None) if upload.has_media else None
    media = _media(upload, name, _path(cells.pop(key))) if key else None
    if key and media is None:
        return
    votes = [one for one in task.get("annotations") or [] if not one.get("was_cancelled")]
    column = None if media else own.get("text_column") or _text_column(cells, votes)
    answers = [marks_of(one["result"], cells[column] if column else None) for one in votes]
    if len({frozenset(answer) for answer in answers}) > 1:
        fault = "with annotations that differ, of which the ground truth or else the last is read"
        upload.report("task", fault, media.name if media else as_text(task.get("id")))
    chosen = max(range(len(votes)), key=lambda at: (bool(votes[at].get("ground_truth")), at), default=None)
    one = LabelledItem(None if chosen is None else answers[chosen], media=media, text_column=column)
    yield replace(one, cells={} if media and not own else cells, **dict(Identity(**own.get("identity", {}))))


def _path(address: str) -> str:
    return unquote(address.rpartition(_LOCAL_FILES)[2].partition("?")[0])


def _media(upload: Upload, name: str, path: str) -> Media | None:
    return upload.look_up(path, name) or upload.find(_UPLOAD_PREFIX.sub(r"\1", path), name)


def _text_column(cells: Mapping[str, str], votes: Sequence[Task]) -> str | None:
    """A result names the tag that showed the text, and tags need not be named as their cells are."""
    spans = [
        one for vote in votes for one in vote["result"] if one["type"] == "labels" and "start" in one["value"]
    ]
    if not spans or not cells or "channel" in spans[0]["value"]:
        return None
    marked, tag = spans[0]["value"].get("text") or "", spans[0].get("to_name")
    return max(cells, key=lambda key: (marked in cells[key], key == tag, key == "text", len(cells[key])))


def _without_needless_controls(items: list[LabelledItem], is_own: bool) -> list[LabelledItem]:
    """The names of another project's controls matter only where two of them make the same shape."""
    controls = defaultdict(set)
    for mark in (mark for one in items for mark in one.answer or ()):
        controls[mark.shape].add(mark.control)
    keep = is_own or any(len(names) > 1 for names in controls.values())

    def plain(answer: Answer) -> Answer:
        return tuple(
            mark
            if keep and not _DEFAULT_CONTROL.fullmatch(mark.control)
            else mark.model_copy(update={"control": ""})
            for mark in answer
        )

    return [replace(one, answer=one.answer and plain(one.answer)) for one in items]


def _task(export: Export, one: LabelledItem, several_shapes: bool) -> Task:
    subject = one.media.type if one.media else one.text_column or "text"
    file = {subject: _LOCAL_FILES + quote(export.place(one))} if one.media else {}

    def control(mark: Mark) -> Control:
        name = mark.control or (f"{CONTROL}-{mark.shape}" if several_shapes else CONTROL)
        return Control(name, subject, TYPES[mark.shape], mark.shape, caption="caption")

    results = results_of(one.answer or (), control, one.media.size if one.media else None)
    own = {"identity": identity_of(one), "codes": export.codes_of(one), "text_column": one.text_column}
    annotations = [] if one.answer is None else [{"result": results}]
    return {"data": file | {**one.cells} | file, "annotations": annotations, "meta": {"noria": own}}

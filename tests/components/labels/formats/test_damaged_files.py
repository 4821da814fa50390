import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noria_components.labels.exchange import LabelledItem, LabelSet, Media
from noria_components.labels.formats.reading import read_set
from noria_components.labels.formats.writing import write_set
from noria_core.errors import Refusal
from tests.components.labels.formats.samples import PNG, mark
from tests.damage import DAMAGE, damaged

MARKS = (
    mark("box", "cat", 0.1, 0.2, 0.5, 0.75, text="Tom"),
    mark("polygon", "dog", 0, 0, 0.5, 0, 0.5, 0.5, text="Rex"),
)


@pytest.mark.parametrize("form", ["coco", "voc", "yolo", "icdar", "csv", "jsonl", "label-studio"])
def test_a_set_with_a_damaged_file_is_read_or_refused(tmp_path, form):
    (image := tmp_path / "image").write_bytes(PNG)
    items = [
        LabelledItem(MARKS, media=Media(name, image, "image", (200, 100))) for name in ("a.png", "b.png")
    ]
    write_set(LabelSet(items, {"cat": None, "dog": None}), form, folder := tmp_path / "set")
    files = {file: file.read_bytes() for file in sorted(folder.rglob("*.*")) if file.suffix != ".png"}
    assert len(read_set(folder, tmp_path / "scratch").items) == 2

    @settings(max_examples=25)
    @given(st.sampled_from(list(files)), DAMAGE)
    def harmed(file, damage):
        for one, content in files.items():
            one.write_bytes(damaged(content, damage) if one == file else content)
        with suppress(Refusal):
            marks = [
                one for item in read_set(folder, tmp_path / "scratch").items for one in item.answer or ()
            ]
            assert all(math.isfinite(number) for one in marks for number in one.points)

    harmed()

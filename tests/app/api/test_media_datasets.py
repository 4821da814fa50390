import hashlib
import io
import json
import zipfile

import pytest

from noria_core.errors import Refusal
from noria_pipelines.datasets.lookup import get_version
from tests.components.labels.formats.samples import WAV
from tests.furniture import add_assignment, add_dataset, add_version, load_labels, picture, zipped
from tests.people import new_workspace

BASE = "/api/v1/workspaces/default/datasets"
RED, GREEN, BLUE = map(picture, ("red", "green", "blue"))
PETS = {"cat/a.PNG": RED, "007/猫 [1].png": GREEN}
COCO = {
    "images": [{"id": at, "file_name": f"{name}.png"} for at, name in enumerate("ab")],
    "categories": [{"id": 0, "name": "cat"}],
    "annotations": [{"id": 1, "image_id": 0, "category_id": 0, "bbox": [20, 10, 80, 40]}],
}


@pytest.fixture
def pets(context, tmp_path):
    return add_dataset(context, zipped(tmp_path / "pets.zip", PETS), "pets", target=None)


def answers(portal, name="pets", base=BASE, **query):
    items = portal.owner.get(f"{base}/{name}/items", params=query).json()["items"]
    return {
        one["cells"]["file"]: one["answer"] and [(mark["label"], *mark["points"]) for mark in one["answer"]]
        for one in items
    }


def media(portal, content, name="pets", base=BASE, file="a.png"):
    return portal.owner.get(f"{base}/{name}/media/{hashlib.md5(content).hexdigest()}/{file}")


def original(portal, **query):
    with zipfile.ZipFile(io.BytesIO(portal.owner.get(f"{BASE}/pets/download", params=query).content)) as file:
        return {name: file.read(name) for name in file.namelist()}


def test_a_zip_is_read_without_its_litter_and_names_its_broken_image(portal, context, tmp_path):
    litter = {"__MACOSX/cat/._a.PNG": "x", ".DS_Store": "x", "cat/Thumbs.db": "x", "cat/bad.jpg": "no image"}
    file = zipped(tmp_path / "a.zip", {f"export/{name}": one for name, one in (PETS | litter).items()})
    made = add_dataset(context, file, "pets", target=None)
    assert (made.holds, made.kind, made.latest.labelled) == ("media", "image-classification", 2)
    (problem,) = portal.owner.get(f"{BASE}/pets/preview").json()["problems"]
    assert "bad.jpg" in problem["message"]
    assert answers(portal) == {"cat/a.PNG": [("cat",)], "007/猫 [1].png": [("007",)]}
    assert list(answers(portal, label="CAT ")) == ["cat/a.PNG"]
    assert [add_version(context, file, "pets", replace=how).number for how in (False, True)] == [1, 1]


def test_files_are_appended_relabelled_and_replaced_and_every_version_stays(portal, context, pets, tmp_path):
    more = zipped(tmp_path / "b.zip", {"Cat/b.png": BLUE, "007/猫 [1].png": RED})
    assert [add_version(context, more, "pets").number for _ in range(2)] == [2, 2]
    assert original(portal) == {"cat/a.PNG": RED, "Cat/b.png": BLUE, "007/猫 [1].png": RED}
    (table := tmp_path / "labels.csv").write_text("file,label\na.PNG,fox\nlost.png,fox\n")
    imported = load_labels(portal, context, "pets", table).json()
    assert (imported["version"]["number"], "lost.png" in imported["problems"][0]["message"]) == (3, True)
    assert answers(portal) == {"cat/a.PNG": [("fox",)], "Cat/b.png": [("cat",)], "007/猫 [1].png": [("007",)]}
    assert add_version(context, more, "pets", replace=True).items == 2
    assert (original(portal, version=1), media(portal, GREEN).content) == (PETS, GREEN)
    assert portal.owner.get(f"{BASE}/pets/difference?before=2&after=3").json()["relabelled"] == 1
    (table := tmp_path / "rows.csv").write_text("a,b\n1,2\n")
    with pytest.raises(Refusal):
        add_version(context, table, "pets", replace=True)
    assert get_version(context, "pets").number == 4


def test_a_share_gives_its_own_files_alone_and_is_labelled_as_a_copy(portal, context, pets, tmp_path):
    add_dataset(context, zipped(tmp_path / "b.zip", {"a.png": BLUE, "b.wav": WAV}), "secret", target=None)
    other = new_workspace(portal.settings)
    base = BASE.replace("default", other.workspace)
    assert media(portal, RED, "default.pets", base).status_code == 404
    portal.owner.put(f"{BASE}/pets/sharing", json={"all": True}).raise_for_status()
    assert [media(portal, one, "default.pets", base).status_code for one in (RED, BLUE)] == [200, 404]
    assert media(portal, WAV, "secret").status_code == 404
    assert media(portal, RED, file="a.html").headers["content-type"] == "application/octet-stream"
    assert load_labels(portal, other, "default.pets", tmp_path / "pets.zip").status_code == 403
    first, second = (add_assignment(other, "default.pets") for _ in range(2))
    assert (first.dataset, second.dataset, first.items) == ("default-pets-v1", "default-pets-v1", 2)
    assert (first.plan.tool, sorted(first.labels.values())) == ("image-classes", ["007", "cat"])
    portal.owner.delete(f"{BASE}/pets").raise_for_status()
    assert media(portal, GREEN, first.dataset, base).content == GREEN
    assert answers(portal, first.dataset, base)["cat/a.PNG"] == [("cat",)]


def round_trip(portal, context, tmp_path, name, form):
    """What the export gives a new dataset. To its own, it adds nothing."""
    exported = portal.owner.get(f"{BASE}/{name}/labels", params={"format": form}).raise_for_status()
    (file := tmp_path / f"{form}.zip").write_bytes(exported.content)
    assert load_labels(portal, context, name, file).json()["version"]["number"] == 1
    load_labels(portal, context, form, file).raise_for_status()
    return answers(portal, form)


def test_classes_come_back_from_each_format_that_holds_them(portal, context, pets, tmp_path):
    for form in ("csv", "jsonl", "folders", "label-studio"):
        assert round_trip(portal, context, tmp_path, "pets", form) == answers(portal), form
    assert "Choose from" in portal.owner.get(f"{BASE}/pets/labels?format=xml").json()["detail"]


def test_boxes_and_negatives_come_back_from_each_format_that_holds_them(portal, context, tmp_path):
    files = {"a.png": RED, "b.png": GREEN, "c.png": BLUE, "coco.json": json.dumps(COCO)}
    load_labels(portal, context, "boxes", zipped(tmp_path / "a.zip", files)).raise_for_status()
    expected = {"a.png": [("cat", 0.1, 0.1, 0.5, 0.5)], "b.png": [], "c.png": None}
    assert answers(portal, "boxes") == expected
    for form in ("coco", "voc", "yolo", "label-studio"):
        assert round_trip(portal, context, tmp_path, "boxes", form) == expected, form
    with zipfile.ZipFile(io.BytesIO(portal.owner.get(f"{BASE}/boxes/labels?format=folders").content)) as file:
        assert "box" in file.read("LOSSES.md").decode().lower()

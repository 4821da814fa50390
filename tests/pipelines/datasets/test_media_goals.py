"""A stored set of files: its kind, its split over versions, and the job that trains on it."""

import hashlib

import pytest

from noria_core.database.tables import Dataset, Training
from noria_core.errors import Refusal
from noria_core.nodes.head import enrol_head
from noria_pipelines.datasets.catalogue import get_dataset
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.runs import ledger
from noria_pipelines.runs.ingest import ingest
from noria_pipelines.runs.train import training_job
from noria_pipelines.runs.validate import validate
from tests.components.labels.formats.samples import encoded
from tests.furniture import add_dataset, add_version, load_labels, uploaded, zipped
from tests.people import person
from tests.pictures import in_folders, listed, photo, scenery, sound, squares


@pytest.fixture
def run(context, tmp_path):
    def run(files, **params):
        upload = uploaded(context, zipped(tmp_path / "set.zip", files))
        return context.get(Training, ingest(context, f"run_{upload}", {"upload": upload, **params}))

    return run


def items_of(context):
    content = load_content(context, get_version(context, "set"))
    return content.items.set_index(content.table.frame["file"])


def test_a_run_finds_its_kind_notes_its_checks_and_stages_only_the_labelled_files(context, run):
    enrol_head(context.settings)
    files = squares()
    training = run(files | {"JPEGImages/new.png": photo(50)})
    assert (training.scene.kind, get_dataset(context, "set").kind) == ("object-detection",) * 2
    validate(context, training.id)
    assert "without a label: 1" in str(context.get(Training, training.id).notes)
    training_job(context, training.id)
    shard = ledger.job_shard(context, training)
    labelled = {hashlib.md5(content).hexdigest() for name, content in files.items() if name.endswith("png")}
    assert {file.name for file in (shard.inputs / "media").iterdir()} == labelled
    assert (shard.spec()["kind"], shard.spec()["inputs"]) == ("object-detection", ["file"])


def test_files_without_labels_are_stored_only_for_labelling(context, run):
    files = {f"{seed}.wav": sound(seed) for seed in range(3)}
    with pytest.raises(Refusal, match="--label"):
        run(files)
    assert context.all(context.select(Dataset)) == []
    assert run(files, label=True).scene.kind == "audio-classification"
    assert (
        run({"a.png": photo(0)}, label=True, kind="ocr", name="scans").ingested.dataset.goal["kind"] == "ocr"
    )


def test_labels_that_come_later_give_the_kind_and_the_form_offers_it(portal, context, tmp_path):
    files = listed("file,text", lambda n: f"line {n}")
    (labels := tmp_path / "labels.csv").write_text(files.pop("labels.csv"))
    assert add_dataset(context, zipped(tmp_path / "a.zip", files), "set", target=None).kind is None
    browser = portal.signed_in(person(context, "developer"))
    read = browser.submit("/w/default/new-dataset/read", upload=uploaded(context, tmp_path / "a.zip"))
    assert [text in read.text for text in ('value="ocr"', 'name="group"', 'value="clustering"')] == [1, 1, 0]
    form = browser.get("/w/default/new-training?dataset=set").text
    assert [text in form for text in ('value="ocr"', 'name="networks"', 'value="clustering"')] == [1, 1, 0]
    load_labels(portal, context, "set", labels).raise_for_status()
    assert get_dataset(context, "set").kind == "ocr"


def test_appended_copies_and_group_members_join_their_side(context, run, tmp_path):
    run(listed("file,digit,by", lambda n: f"{n % 2},g{n // 2}"), target="digit", group="by")
    before = items_of(context)
    number = int(before.index[before["split"] == "test"][0].removesuffix(".png"))
    more = {"copy.jpg": encoded(scenery(number), "JPEG", quality=90), "mate.png": photo(50)}
    more["labels.csv"] = f"file,label,by\nmate.png,0,g{number // 2}"
    add_version(context, zipped(tmp_path / "b.zip", more), "set")
    after = items_of(context)
    assert after.loc[before.index, ["item", "split"]].equals(before[["item", "split"]])
    assert after.loc[["copy.jpg", "mate.png"], "split"].tolist() == ["test", "test"]


def test_own_test_files_stay_and_a_replacement_must_bring_them(context, run, tmp_path):
    run(in_folders(), test_upload=uploaded(context, zipped(tmp_path / "t.zip", in_folders(seeds=(50, 51)))))
    add_version(context, more := zipped(tmp_path / "b.zip", in_folders(seeds=range(20, 40))), "set")
    items = items_of(context)
    assert items.index[items["split"] == "test"].tolist() == ["t.zip/cat/50.png", "t.zip/dog/51.png"]
    with pytest.raises(Refusal, match="test files of its own"):
        add_version(context, more, "set", replace=True)

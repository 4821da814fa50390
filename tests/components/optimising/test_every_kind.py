"""Each kind is scored in its own way."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from noria_components.optimising import steps
from noria_components.optimising.method import Stage, Variant
from noria_components.optimising.records import OptimiseOptions
from noria_pipelines.local.migrating import optimise_locally
from tests import kinds
from tests.embedded import save_beeps
from tests.file_models import BLUE, RED, write_file_model
from tests.graphs import CLIP_COLOURS, COLOURS, graph, imported, video
from tests.migrations import CLASSES, Scripted, in_process, install, network, rows
from tests.samples import saved


class Copy(Scripted):
    def variants(self, task):
        self.tasks.append(task)
        yield Variant(shutil.copytree(task.folder, task.scratch / "copy"))


@pytest.fixture
def optimise(monkeypatch, tmp_path):
    in_process(monkeypatch)
    install(monkeypatch, copy=Copy(stage=Stage.RESHAPE), trim=Scripted([(0.05, 10)]))

    def run(folder, data, method="copy"):
        return optimise_locally(
            folder, tmp_path / "out", OptimiseOptions(methods=[method]), data=data, budget_s=3000
        )

    return run


def shades(folder):
    """Reds and blues that differ enough not to be taken for copies."""
    folder.mkdir()
    for number in range(40):
        pixels = np.random.default_rng(number).integers(0, 60, (16, 16, 3), np.uint8)
        pixels[..., 2 * (number % 2)] = 255
        Image.fromarray(pixels).save(folder / f"{number}.png")
    return folder


def sounds(folder):
    return save_beeps(folder)


def lines(folder):
    texts = {"file": [f"{number}.png" for number in range(40)], "text": ["=红", "=蓝蓝"] * 20}
    saved(pd.DataFrame(texts), shades(folder) / "labels.csv")
    return folder


def objects(folder):
    boxes = [[4, 4, 4, 4], [9, 9, 4, 4]]
    coco = {
        "images": [{"id": n, "file_name": f"{n}.png", "width": 16, "height": 16} for n in range(40)],
        "categories": [{"id": 0, "name": RED}, {"id": 1, "name": BLUE}],
        "annotations": [
            {"id": n, "image_id": n, "category_id": n % 2, "bbox": boxes[n % 2]} for n in range(40)
        ],
    }
    (shades(folder) / "coco.json").write_text(json.dumps(coco))
    return folder


@pytest.mark.parametrize(
    ("name", "data", "metric"),
    [("pitches", sounds, "accuracy"), ("lines", lines, "cer"), ("objects", objects, "map50")],
)
def test_files_are_scored_by_their_kind(optimise, tmp_path, name, data, metric):
    report = optimise(write_file_model(tmp_path / name, name), data(tmp_path / "data"))
    assert (report.metric, report.lost, report.agreement) == (metric, 0, 1)
    assert 0 < report.result.scores.values[metric] <= 1
    result, found = (
        json.loads((tmp_path / "out/report" / file).read_bytes())
        for file in ("result.json", "diagnostics.json")
    )
    assert result["baseline"]["metric"] == result["test"]["metric"]
    assert found["mistakes"] or found["confusion"]
    (task,) = steps.load_extension("methods", "copy")().tasks
    assert len({*task.train.frame["file"], *task.validation.frame["file"]}) == len(task.train) + len(
        task.validation
    )


def test_a_kind_with_its_own_training_scores_itself(optimise, tmp_path):
    report = optimise(kinds.model_of("clusters"), kinds.model_of("clusters").with_name("rows.csv"))
    assert (report.metric, report.lost, report.agreement) == ("separation", 0, 1)


def test_raw_outputs_agree_within_a_share_of_their_length(optimise, tmp_path):
    imported(tmp_path / "raw", network(), {"gives": "raw"})
    report = optimise(
        tmp_path / "raw", saved(pd.DataFrame({"x": np.linspace(0.05, 10, 600)}), tmp_path / "x.csv"), "trim"
    )
    assert report.agreement == pytest.approx(0.5, abs=0.15)
    assert report.largest_difference == pytest.approx(0.2, rel=0.01)


def test_a_source_gets_no_credit_for_rows_that_it_remembers(optimise, tmp_path):
    """It says "NA" above 0 and is never sure, so moving the edge loses little. Its own rows say otherwise."""
    frame = rows(600).assign(x=lambda frame: frame["x"] / 10)
    data, source = saved(frame, tmp_path / "rows.csv"), tmp_path / "source"
    imported(source, network(), classes=CLASSES, target="y")
    (as_labelled,) = optimise(source, data, "trim").candidates
    (source / "report").mkdir()
    shutil.copy(tmp_path / "out/report/trained_items.txt", source / "report")
    (as_remembered,) = optimise(source, data, "trim").candidates
    assert as_labelled.lost > 15
    assert 0.5 < as_remembered.lost < 5


@pytest.mark.parametrize("medium", ["image", "video"])
def test_files_without_labels_are_compared_by_their_answers(optimise, tmp_path, medium):
    classes, data = ["red", "green", "blue"], shades(tmp_path / "data")
    imported(
        tmp_path / "source",
        graph(COLOURS if medium == "image" else CLIP_COLOURS),
        {medium: {"divisor": 255}, "gives": "logits"},
        classes=classes,
    )
    if medium == "video":
        (data := tmp_path / "clips").mkdir()
        for number in range(30):
            (data / f"{number}.mp4").write_bytes(video([(8 * number, 0, 90)] * 4))
    report = optimise(tmp_path / "source", data)
    assert (report.made_up, report.metric, report.agreement) == (False, "agreement", 1)

import io
from dataclasses import replace

import pytest
from PIL import Image

from noria_components.kinds.reading import OCR
from noria_components.neural.learner import Course
from noria_components.neural.weights import Weights
from noria_components.ocr import choice, training
from noria_components.runtime import InputError, load_model
from noria_components.training.options import Options
from noria_components.training.records import TrainingSpec
from noria_components.training.surroundings import Surroundings
from noria_core.errors import Refusal
from tests.writing import lines, page

WORDS = ["Total 42", "Cash", "Milk", "Rice 7", "Bread", "Change"]


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.setattr(training.Search, "weights", lambda *_: Weights("test_resnet"))
    monkeypatch.setattr("noria_components.training.plots.draw_plots", lambda *_: None)

    def run(samples, *algorithms, budget_s=0.1):
        options = Options(algorithms=algorithms)
        spec = TrainingSpec(
            target="label", kind=OCR.name, inputs=("file",), budget_s=budget_s, options=options
        )
        result = OCR.train(samples, spec, tmp_path / "out", Surroundings(tmp_path, tmp_path, lambda _: None))
        return result, load_model(tmp_path / "out/model"), spec

    return run


def png(size):
    Image.new("RGB", size, "white").save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_the_starter_reads_a_page_in_order_and_carries_its_licence(tmp_path):
    OCR.starter(tmp_path / "model", True)
    model = load_model(tmp_path / "model")
    placed = {(170, 12): "4.20", (10, 60): "Cash", (10, 10): "Total"}
    page(file := tmp_path / "page.png", placed, (240, 100))
    answer, *blank = model.predict([{"file": one} for one in (file, png((3000, 2)), png((2, 40)))])

    assert answer["text"] == "Total 4.20\nCash"
    assert [one["text"] for one in answer["boxes"]] == ["Total", "4.20", "Cash"]
    assert answer["boxes"][2]["xyxy"] == pytest.approx([10, 60, 75, 92], abs=6)
    assert blank == [{"text": "", "boxes": []}] * 2
    assert "Apache License" in (tmp_path / "model/PP-OCR-LICENSE.txt").read_text()
    with pytest.raises(InputError, match="Row 1"):
        model.predict([{"file": b"no image"}])


def test_the_pretrained_reader_learns_the_labels_case_and_reads_chinese(train, tmp_path):
    samples = lines(tmp_path, [*WORDS, "Sugar", "王中王"], tested=2, typed=str.upper)
    result, model, spec = train(samples)

    assert [one.params for one in result.trials if not one.score] == [{"spelling": True}]
    assert [one["text"] for one in model.predict([{"file": one.path} for one in samples[-2:]])] == [
        "SUGAR",
        "王中王",
    ]
    assert result.test == OCR.evaluate(model, samples[-2:], spec).scores
    assert result.test.value == 0 < result.baseline.value
    with pytest.raises(Refusal, match="cannot be scored on pages"):
        OCR.evaluate(model, [page(tmp_path / "page.png", {(0, 0): "Tea"})], spec)


def test_no_network_is_trained_without_the_time_for_it(train, tmp_path):
    result, _, _ = train(lines(tmp_path, WORDS[:3], tested=1, typed=lambda text: text[::-1]), budget_s=59)
    assert {one.algorithm for one in result.trials} == {"pretrained"}
    assert result.warnings == ("The budget was too short to try crnn, densenet.",)


def test_a_worse_network_is_not_published(train, tmp_path):
    result, _, _ = train(lines(tmp_path, WORDS[:4], tested=1), "crnn", "pretrained")
    assert "crnn" in {one.algorithm for one in result.trials if one.score}
    assert (result.members[0].algorithm, result.test.value, result.pretrained) == ("pretrained", 0, None)


def test_a_network_that_reads_what_the_pretrained_one_cannot_is_published(train, tmp_path, monkeypatch):
    usual, starts = training.Lessons.network, [{"lr": 3e-3, "augmentation": 0, "rendered": 0}]
    brief = {"course": Course(40, checks=1), "starts": starts, "most_trials": 1}
    monkeypatch.setattr(training.Lessons, "network", lambda *given: replace(usual(*given), **brief))
    monkeypatch.setattr(training, "RECOGNISERS", ("crnn",))
    monkeypatch.setattr(choice, "_CLEAR_GAIN", 2)
    samples = lines(tmp_path, ["A", "B"] * 3, tested=2, typed={"A": "甲等", "B": "乙级"}.get)
    result, _, _ = train(samples, budget_s=600)
    assert (result.members[0].algorithm, result.test.value) == ("crnn", 0)


def test_named_algorithms_give_the_model_and_are_held_to_the_pretrained_reader(train, tmp_path):
    samples = [page(tmp_path / f"{at}.png", {(4, 4): WORDS[at]}, (110, 40), at == 2) for at in range(3)]
    result, model, _ = train(samples, "crnn", "ctpn")
    assert result.members[0].algorithm == "ctpn+crnn"
    assert any("of 0.0% in validation, and ctpn+crnn has" in one for one in result.warnings)
    assert result.pretrained.value == 0 < result.test.value
    assert model.manifest.fields == ("text", "boxes")
    assert not any("PP-OCR" in name for name in model.manifest.files)

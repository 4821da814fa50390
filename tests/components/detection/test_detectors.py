import pytest
import torch
from optuna.trial import FixedTrial
from torchvision.ops import ps_roi_align

from noria_components.detection import training
from noria_components.detection.entrants import Entrants
from noria_components.detection.learner import Material
from noria_components.detection.position_sensitive import BINS, pool
from noria_components.detection.pyramid import Pyramid
from noria_components.kinds.objects import DETECTION
from noria_components.neural.weights import Weights
from noria_components.runtime import load_model
from noria_components.training import plots
from noria_components.training.options import Options
from noria_components.training.records import TrainingSpec
from noria_components.training.surroundings import Surroundings
from tests.objects import photos, sample

TINY = Weights("test_resnet")


def test_position_sensitive_pooling_equals_that_of_torchvision():
    maps = torch.randn(2, 3 * BINS**2, 12, 16)
    regions = [torch.tensor([[3.0, 5, 70, 44], [60, 20, 128, 96]]), torch.tensor([[10.0, 11, 22, 90]])]
    theirs = ps_roi_align(maps, regions, BINS, 1 / 8, sampling_ratio=2)
    assert torch.allclose(pool(maps, regions, 8), theirs.flatten(2).transpose(1, 2), atol=1e-4)


@pytest.mark.parametrize("name", DETECTION.algorithms)
def test_an_image_that_holds_nothing_teaches(name):
    network = training.DESIGNS[name](Pyramid(TINY, (64, 64)), 2, 8)
    # The same image twice, so that the hardest background of the batch is in both.
    pixels = torch.randint(255, (64, 64, 3), dtype=torch.uint8).repeat(2, 1, 1, 1)
    one = {"boxes": torch.tensor([[8.0, 8, 40, 40]]), "labels": torch.tensor([1])}
    nothing = {key: values[:0] for key, values in one.items()}
    assert network.loss(pixels, [nothing, nothing]).isfinite()

    maps = [one.detach().requires_grad_() for one in network.pyramid(pixels)]
    network.pyramid.forward = lambda _: maps
    network.train().loss(pixels, [one, nothing]).backward()
    assert sum(one.grad[1].abs().sum() for one in maps if one.grad is not None) > 0


def test_frozen_stages_keep_their_weights_and_statistics():
    pyramid = Pyramid(TINY, (64, 64), frozen=2).train()
    first, second = pyramid.backbone.layer1, pyramid.backbone.layer2
    assert not any(one.requires_grad for one in first.parameters())
    assert all(one.requires_grad for one in second.parameters())
    assert (first.training, second.training) == (False, True)


@pytest.mark.parametrize(
    ("name", "flips"), [("bright cleft", True), ("turn_left", False), ("turnRight", False), ("左转", False)]
)
def test_no_trial_flips_a_class_that_names_a_side(name, flips):
    entrants = Entrants(Material([sample("a", [])], [], (name,), None), TINY, 96)
    trial = FixedTrial({"side": 96, "lr": 1e-3, "augmentation": 1, "mirror": True, "turns": True})
    chosen = entrants.learner(training.DESIGNS["yolo"], trial).augmentation
    assert (chosen.mirror, chosen.turns) == (flips, flips)


def test_a_training_reports_what_its_model_scores(tmp_path, monkeypatch):
    monkeypatch.setattr(training.Search, "weights", lambda *_: TINY)
    monkeypatch.setattr(plots, "draw_plots", lambda *_: None)
    samples, options = photos(tmp_path, 12, tested=3), Options(metric="map")
    spec = TrainingSpec(target="label", kind=DETECTION.name, inputs=("file",), budget_s=1, options=options)
    result = DETECTION.train(
        samples, spec, tmp_path / "out", Surroundings(tmp_path, tmp_path, lambda _: None)
    )

    model = load_model(tmp_path / "out/model")
    assert result.test == DETECTION.evaluate(model, samples[-3:], spec).scores
    assert (result.test.metric, result.test.rows, result.baseline.rows) == ("map", 3, 3)
    assert (model.manifest.classes, result.members[0].algorithm) == (("blue", "red"), "yolo")

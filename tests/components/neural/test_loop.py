import math
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest
import torch
from safetensors.torch import load_file

from noria_components.neural import loop as loop_module
from noria_components.neural.export import to_onnx
from noria_components.neural.learner import Course
from noria_components.neural.loop import BEST_FILE, Loop
from tests.components.neural.toys import PIXELS, Toy

CPU = torch.device("cpu")


@pytest.fixture
def clock(monkeypatch):
    """Only the test moves it."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(loop_module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def test_the_best_checkpoint_is_kept_and_not_the_last(tmp_path):
    toy = Toy(losses=[0.5, 0.2, math.nan, 0.3])
    loop = Loop(toy, Course(epochs=4), CPU, 0, tmp_path)
    list(loop.run())
    assert (toy.steps, loop.best, loop.position.curve) == (16, 0.2, {25: 0.5, 50: 0.2, 100: 0.3})
    assert load_file(tmp_path / BEST_FILE)["0.weight"].flatten().tolist() == toy.validated[1] != toy.kernel


@pytest.mark.parametrize(
    ("course", "deadline", "ends"),
    [
        (Course(epochs=1000, seconds=100), math.inf, 100),
        (Course(epochs=1000), 100, 100),
        (Course(epochs=1000, closing_checks=5), 100, 90),
        (Course(epochs=10), 100, 40 + 4 * 2),
    ],
)
def test_the_learning_rate_reaches_zero_with_the_clock_or_the_epochs(tmp_path, clock, course, deadline, ends):
    rates = []

    class Timed(Toy):
        def loss(self, batch):
            clock.now += 1
            rates.append(self.groups[0]["lr"] / self.lr)
            return super().loss(batch)

        def validate(self):
            clock.now += 2
            return super().validate()

    list(Loop(Timed(), course, CPU, 0, tmp_path).run(deadline))
    assert clock.now == ends
    assert rates[0] < 0.3
    assert max(rates) > 0.99
    assert rates[-1] < 0.01


def test_averaging_changes_the_candidates_and_not_the_training(tmp_path):
    toys = []
    for averaged in (False, True):
        torch.manual_seed(0)
        toys.append(Toy())
        list(Loop(toys[-1], Course(epochs=8, averaged=averaged), CPU, 0, tmp_path / str(averaged)).run())
    plain, averaging = toys
    assert averaging.kernel == plain.kernel == plain.validated[-1]
    assert averaging.validated[-1] != plain.kernel
    assert averaging.validated[-1] == pytest.approx(plain.kernel, abs=0.01)


def test_a_training_that_diverges_ends_with_its_best_so_far(tmp_path):
    class Diverging(Toy):
        def loss(self, batch):
            return super().loss(batch) * (math.nan if self.steps > 10 else 1)

    toy = Diverging(losses=[0.5, 0.1])
    loop = Loop(toy, Course(epochs=8), CPU, 0, tmp_path)
    list(loop.run())
    assert (toy.steps, loop.best) == (13, 0.5)


def test_one_gradient_that_is_no_number_does_not_spoil_the_weights(tmp_path):
    class Steep(Toy):
        def loss(self, batch):
            loss = super().loss(batch)
            return loss + (0 * loss).sqrt() if self.steps == 2 else loss

    toy = Steep()
    loop = Loop(toy, Course(epochs=4, clip=1.0), CPU, 0, tmp_path)
    list(loop.run())
    assert (toy.steps, len(loop.position.curve)) == (16, 4)


def test_an_export_takes_any_length_along_its_free_axes():
    network = Toy().network
    session = onnxruntime.InferenceSession(
        to_onnx(network, (torch.zeros(1, 2, 4, 4),), {"x": (0,)}, {"y": (0,)})
    )
    expected = network(torch.from_numpy(PIXELS)).detach().numpy()
    np.testing.assert_allclose(session.run(["y"], {"x": PIXELS})[0], expected, atol=1e-5)

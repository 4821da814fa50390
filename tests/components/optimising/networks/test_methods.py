import base64
import time

import numpy as np
import onnx
import pandas as pd
import pytest
import torch
from PIL import Image
from torch import nn

from noria_components.neural.export import to_onnx
from noria_components.optimising.method import Part, Task
from noria_components.optimising.networks import distilling, pruning
from noria_components.optimising.networks.feeds import recorded
from noria_components.optimising.networks.methods import Distil, DynamicInt8, Fuse, Half, Int8, Prune
from noria_components.optimising.records import OptimiseOptions
from noria_components.runtime import load_model
from noria_components.runtime.sessions import open_session
from noria_components.training.model_folder import write_folder
from noria_core.errors import Refusal
from tests.file_models import rows_for, write_file_model
from tests.graphs import COLOURS, graph, imported, png

IMAGES = {"image": {"divisor": 255, "size": (16, 16)}}
NO_HURRY = 600


class Residual(nn.Module):
    def __init__(self, width=32):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, width, 3, 2, 1), nn.BatchNorm2d(width), nn.ReLU())
        self.block = nn.Sequential(
            *(nn.Conv2d(width, width, 3, padding=1), nn.ReLU()),
            *(nn.Conv2d(width, width, 3, padding=1, groups=width), nn.ReLU(), nn.Conv2d(width, width, 1)),
        )
        self.head = nn.Linear(width, 3)

    def forward(self, pixels):
        maps = self.stem(pixels)
        pooled = nn.functional.adaptive_avg_pool2d((maps + self.block(maps)).relu(), 1)
        return self.head(pooled.reshape(-1, self.head.in_features))


def tinted(count, seed):
    """Noisy images, in which the channel of each one's class is the brightest."""
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 3
    pixels = random.integers(0, 120, (count, 16, 16, 3)) + 100 * np.eye(3)[labels][:, None, None]
    return pixels.astype(np.uint8), labels


def files_of(pixels):
    return [{"file": base64.b64encode(png(Image.fromarray(one))).decode()} for one in pixels]


def task_for(folder, scratch, rows=(), seconds=NO_HURRY):
    part, none = Part(pd.DataFrame(list(rows))), Part(pd.DataFrame())
    deadline = time.monotonic() + seconds
    return Task(folder, load_model(folder), part, none, OptimiseOptions(), scratch, deadline)


def applied(method, task):
    assert method.obstacle(task) is None
    (variant,) = method.variants(task)
    return variant


def weights_in(network):
    return sum(np.prod(one.dims) for one in onnx.load_from_string(network).graph.initializer)


def rewritten(method, network, feeds):
    return method.rewritten(network, feeds, time.monotonic() + NO_HURRY, 0)


def error_of(result, source, feeds):
    """As a share of how much the source's first output varies."""
    got, wanted = (
        np.concatenate([session.run(None, feed)[0].reshape(-1, 3) for feed in feeds])
        for session in map(open_session, (result, source))
    )
    return np.square(got - wanted).mean() / wanted.var(0).mean()


def exported(module, example, free=(0,)):
    return to_onnx(module, (example,), {"x": free}, {"y": (0,)})


@pytest.fixture(autouse=True)
def _seeded_and_short(monkeypatch):
    torch.manual_seed(0)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(pruning, "_EPOCHS", 15)
    monkeypatch.setattr(distilling, "_EPOCHS", 25)


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    torch.manual_seed(0)
    network, (pixels, labels) = Residual(), tinted(24, 0)
    batch, optimiser = (
        torch.tensor(pixels).permute(0, 3, 1, 2) / 255,
        torch.optim.Adam(network.parameters(), 3e-3),
    )
    for _ in range(40):
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(batch), torch.tensor(labels)).backward()
        optimiser.step()
    folder = tmp_path_factory.mktemp("networks") / "model"
    imported(folder, exported(network, batch, (0, 2, 3)), IMAGES, classes=("0", "1", "2"))
    return folder


@pytest.mark.parametrize(("method", "share"), [(Fuse, 1.05), (Half, 0.6), (Int8, 0.5), (Prune, 0.35)])
def test_a_classifier_gets_smaller_and_keeps_its_answers(classifier, tmp_path, method, share):
    variant = applied(method(), task_for(classifier, tmp_path, files_of(tinted(48, 1)[0])))
    pixels, labels = tinted(30, 2)
    answers = load_model(variant.folder).predict(files_of(pixels))
    assert [int(answer["label"]) for answer in answers] == labels.tolist()
    assert (variant.folder / "graph.onnx").stat().st_size < share * (classifier / "graph.onnx").stat().st_size
    onnx.checker.check_model(variant.folder / "graph.onnx", full_check=True)


def test_pruning_out_of_time_still_halves_the_channels_and_keeps_free_axes(classifier):
    source = (classifier / "graph.onnx").read_bytes()
    feeds = [{"x": np.random.default_rng(at).random((1, 3, 16, 16), np.float32)} for at in range(8)]
    result = Prune().rewritten(source, feeds, time.monotonic() - 1, 0)
    shapes = {tuple(one.dims) for one in onnx.load_from_string(result).graph.initializer if len(one.dims) > 1}
    assert shapes == {(16, 3, 3, 3), (16, 16, 3, 3), (16, 1, 3, 3), (16, 16, 1, 1), (3, 16)}
    assert open_session(result).run(None, {"x": np.ones((5, 3, 40, 24), np.float32)})[0].shape == (5, 3)


def test_fusion_folds_a_normalisation_and_writes_only_standard_operators():
    ones = dict.fromkeys(("scale", "bias", "mean", "variance"), np.full(3, 2, np.float32))
    source = graph(
        """(float[N,3,4,4] x) => (float[N,3,4,4] y) {
            a = Conv(x, w) b = BatchNormalization(a, scale, bias, mean, variance) y = Relu(b) }""",
        w=np.eye(3, dtype=np.float32)[..., None, None],
        **ones,
    )
    model = onnx.load_from_string(result := rewritten(Fuse(), source, []))
    assert [node.op_type for node in model.graph.node] == ["Conv", "Relu"]
    assert [one.domain for one in model.opset_import] == [""]
    assert error_of(result, source, [{"x": np.arange(48, dtype=np.float32).reshape(1, 3, 4, 4)}]) < 1e-9


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.norm, self.head = nn.Embedding(2000, 64), nn.LayerNorm(64), nn.Linear(64, 3)
        self.inner = nn.Sequential(nn.Linear(64, 256), nn.GELU(), nn.Linear(256, 64))

    def forward(self, tokens):
        states = self.words(tokens)
        return self.head(self.norm(states + self.inner(states)).mean(1))


@pytest.mark.parametrize(
    ("method", "share", "error"),
    [(DynamicInt8, 0.3, 0.01), (Int8, 0.3, 0.01), (Prune, 0.91, 0.05), (Distil, 0.35, 0.3)],
)
def test_a_network_for_texts_of_any_length(method, share, error):
    source, random = exported(Tagger(), torch.ones(1, 5, dtype=torch.int64), (0, 1)), np.random.default_rng(0)
    feeds = [{"x": random.integers(0, 12, (1, 4 + at % 2))} for at in range(160)]
    result = rewritten(method(), source, feeds[:128])
    assert len(result) < share * len(source)
    assert error_of(result, source, feeds[128:]) < error
    assert np.isfinite(open_session(result).run(None, {"x": np.array([[1999] * 9])})[0]).all()


def test_a_student_of_images_gives_probabilities_under_the_same_names():
    ballast = nn.Sequential(nn.Linear(3, 100_000), nn.Linear(100_000, 3))
    for layer in ballast:
        layer.weight.data = 3 * torch.eye(*layer.weight.shape)
    teacher = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), ballast, nn.Softmax(1))
    source = exported(teacher, torch.ones(1, 3, 8, 8), ())
    pixels, labels = tinted(42, 0)
    feeds = [{"x": one[None, :8, :8].transpose(0, 3, 1, 2) / np.float32(255)} for one in pixels]
    session = open_session(result := rewritten(Distil(), source, feeds[:30]))
    shares = np.concatenate([session.run(["y"], feed)[0] for feed in feeds[30:]])
    assert shares.argmax(1).tolist() == labels[30:].tolist()
    assert shares.sum(1) == pytest.approx(1, abs=1e-5)
    assert weights_in(result) < weights_in(source) / 2


def test_a_student_of_a_row_of_numbers():
    teacher = nn.Sequential(nn.Linear(4, 200), nn.Tanh(), nn.Linear(200, 200), nn.Linear(200, 3))
    source = exported(teacher, torch.ones(1, 4))
    feeds = [{"x": row[None]} for row in np.random.default_rng(0).normal(size=(160, 4)).astype(np.float32)]
    assert error_of(rewritten(Distil(), source, feeds[:128]), source, feeds[128:]) < 0.05


def test_a_network_smaller_than_its_student_is_refused(classifier, tmp_path):
    with pytest.raises(Refusal, match="already as small"):
        applied(Distil(), task_for(classifier, tmp_path, files_of(tinted(4, 1)[0])))


def test_calibration_takes_back_the_shift_that_rounded_weights_give():
    weights = np.full((16, 16, 1, 1), 0.007, np.float32)
    weights[:, 0] = 1
    source = graph("(float[N,16,4,3] x) => (float[N,16,4,3] y) { y = Conv(x, w) }", w=weights)
    feeds = [
        {"x": one} for one in np.random.default_rng(0).uniform(4, 5, (8, 1, 16, 4, 3)).astype(np.float32)
    ]
    # Each small weight rounds to 0, which loses 0.47 of an output whose spread is 0.29.
    assert error_of(rewritten(Int8(), source, feeds), source, feeds) < 0.01


def test_a_method_that_does_not_apply_says_why(classifier, tmp_path):
    imported(bare := tmp_path / "bare", graph(COLOURS), {"image": {"divisor": 255}, "gives": "raw"})
    assert Half().obstacle(task_for(bare, tmp_path)) == "graph.onnx has no layers with 32-bit weights."
    task = task_for(classifier, tmp_path)
    assert "mostly convolutions" in DynamicInt8().obstacle(task)
    assert all("needs data" in method().obstacle(task) for method in (Int8, Prune, Distil))
    halved = task_for(applied(Half(), task).folder, tmp_path)
    assert "no layers with 32-bit weights" in Int8().obstacle(halved)


def test_a_detector_has_no_student_and_keeps_the_channels_of_its_last_layer(tmp_path):
    write_file_model(folder := tmp_path / "model", "objects")
    task = task_for(folder, tmp_path, rows_for("objects"))
    assert "a student gives only vectors" in Distil().obstacle(task)
    assert Prune().obstacle(task).startswith("detector.onnx has no layer")


def test_each_network_of_a_folder_gets_the_inputs_that_the_runtime_gave_it(tmp_path):
    write_file_model(folder := tmp_path / "model", "pages")
    manifest, rows = load_model(folder).manifest, rows_for("pages")
    files = {name: (folder / name).read_bytes() for name in manifest.files}
    feeds = recorded(manifest, files, [{"file": b"no image"}, *rows], time.monotonic() + NO_HURRY)
    assert len(feeds["finder.onnx"]) == len(rows)
    assert feeds["recogniser.onnx"]
    for name in ("finder.onnx", "recogniser.onnx"):
        assert open_session(files[name]).run(None, feeds[name][0])
    assert len(recorded(manifest, files, rows, 0)["finder.onnx"]) == 1


def test_a_network_that_a_method_does_not_fit_is_kept_with_a_warning(classifier, tmp_path):
    manifest = load_model(classifier).manifest
    files = {name: (classifier / name).read_bytes() for name in manifest.files} | {
        "more.onnx": graph(COLOURS)
    }
    write_folder(folder := tmp_path / "two", manifest, files)
    variant = applied(Half(), task_for(folder, tmp_path))
    assert (variant.folder / "more.onnx").read_bytes() == files["more.onnx"]
    assert variant.warnings == ("more.onnx has no layers with 32-bit weights. It stays as it was.",)


def dense_after(first):
    """As skl2onnx writes a perceptron."""
    random = np.random.default_rng(0)
    shapes = {"w": (4, 64), "b": (1, 64), "v": (64, 3)}
    return graph(
        f"""(float[N,4] x) => (float[N,3] y) {{
            s = {first}(x) p = MatMul(s, w) h = Add(p, b) r = Relu(h) y = MatMul(r, v) }}""",
        **{name: random.normal(size=shape).astype(np.float32) for name, shape in shapes.items()},
    )


SCALED = dense_after("ai.onnx.ml.Scaler<offset=[0.5], scale=[2.0]>")
NUMBERS = [{"x": row} for row in np.random.default_rng(1).normal(size=(32, 1, 4)).astype(np.float32)]


@pytest.mark.parametrize("network", [SCALED, dense_after("com.microsoft.Gelu")], ids=["Scaler", "Gelu"])
@pytest.mark.parametrize("method", [Half, DynamicInt8, Int8])
def test_layers_after_an_operator_of_unknown_type_are_converted(method, network):
    result = rewritten(method(), network, NUMBERS)
    assert 0 < error_of(result, network, NUMBERS) < 0.01


def test_pruning_takes_a_bias_in_a_row_and_names_an_operator_that_torch_lacks():
    source = dense_after("Tanh")
    assert weights_in(rewritten(Prune(), source, NUMBERS)) == weights_in(source) / 2
    with pytest.raises(Refusal, match="Scaler"):
        rewritten(Prune(), SCALED, NUMBERS)

import numpy as np
import onnx
import pytest
import torch
from PIL import Image
from torch import nn

from noria_components.importing.made_up import rows_for_graph
from noria_components.tables.schema import Column
from tests import graphs
from tests.imports import cut_short, imported, refusal_of, shares
from tests.in_process import guests_in_process

_WEIGHTS = np.arange(600, dtype=np.float32).reshape(2, 300)
_SUM = graphs.graph(
    "(float[N,2] x) => (float[N,1] y) { wide = MatMul(x, w) y = ReduceMax(wide) }", w=_WEIGHTS
)


class Scorer(nn.Module):
    def __init__(self, function=torch.relu):
        super().__init__()
        self.function, self.linear = function, nn.Linear(2, 3)

    def forward(self, cells, scale=2):
        return {"logits": self.linear(self.function(cells)) * scale}


@pytest.fixture
def exported(tmp_path, monkeypatch):
    guests_in_process(monkeypatch)
    torch.manual_seed(0)

    def export(module, *example, **more):
        torch.export.save(torch.export.export(module.eval(), example, **more), tmp_path / "model.pt2")
        return tmp_path / "model.pt2"

    return export


def test_a_graph_takes_the_weights_beside_it_and_the_columns_of_the_data(tmp_path):
    (folder := tmp_path / "net").mkdir()
    onnx.save(onnx.load_from_string(_SUM), folder / "net.onnx", save_as_external_data=True, location="w.bin")
    data = {"rows": [{"a": 1.0, "b": 2.0}], "known": [Column(name=name, type="number") for name in "ab"]}
    report, model = imported(folder, tmp_path, may_run_code=False, **data)
    assert model.predict([{"b": 2, "a": 1}]) == [{"value": 299 + 2 * 599}]
    assert (report.format, report.kind, report.proof) == ("onnx", "table-regression", None)
    (folder / "w.bin").unlink()
    assert 'net.onnx keeps weights in "w.bin"' in refusal_of(folder, tmp_path)


def test_a_damaged_or_unsupported_graph_is_named(tmp_path):
    (file := tmp_path / "net.onnx").write_bytes(_SUM)
    assert refusal_of(cut_short(file), tmp_path).startswith("net.onnx is not an ONNX file, or was cut short")
    file.write_bytes(graphs.graph("(float[N,2] x) => (float[N,2] y) { y = acme.Wobble(x) }"))
    assert "acme.Wobble" in refusal_of(file, tmp_path)


def test_an_exported_program_for_a_fixed_batch_answers_as_in_torch(exported, tmp_path):
    file = exported(module := Scorer(), torch.ones(4, 2), 2)
    assert "needs a permission" in refusal_of(file, tmp_path, may_run_code=False)
    report, model = imported(
        file, tmp_path, classes=("x", "y", "z"), columns=("a", "b"), signature={"gives": "logits"}
    )
    expected = module(torch.tensor([[1.0, -2.0]]))["logits"].softmax(1)
    np.testing.assert_allclose(shares(model.predict([{"a": 1, "b": -2}])), expected.tolist(), atol=1e-6)
    assert (report.proof.rows, report.proof.agreeing, report.source.parameters) == (200, 200, 9)
    assert model.predictor.signature.outputs == ("output_logits",)


def test_an_exported_program_with_an_open_batch_reads_images(exported, tmp_path):
    module = nn.Sequential(nn.Conv2d(3, 2, 3), nn.BatchNorm2d(2), nn.Flatten(), nn.Linear(8, 2))
    file = exported(module, torch.ones(2, 3, 4, 4), dynamic_shapes=({0: torch.export.Dim.AUTO},))
    report, model = imported(file, tmp_path, classes=("cat", "dog"), signature={"image": {"divisor": 255}})
    answers = model.predict([{"file": graphs.png(Image.new("RGB", (9, 9), "white"))}])
    np.testing.assert_allclose(shares(answers), module(torch.ones(1, 3, 4, 4)).softmax(1).tolist(), atol=1e-6)
    assert (report.kind, report.proof.agreeing, report.warnings) == ("image-classification", 16, ())


def test_a_conversion_that_answers_otherwise_is_refused(exported, tmp_path):
    file = exported(Scorer(torch.randn_like), torch.ones(1, 2))
    assert "model.pt2 cannot be converted faithfully" in refusal_of(file, tmp_path)


def test_an_operator_without_a_conversion_is_named(exported, tmp_path):
    assert "digamma" in refusal_of(exported(Scorer(torch.digamma), torch.ones(1, 2)), tmp_path)


def test_a_program_that_was_cut_short_is_named(exported, tmp_path):
    assert refusal_of(cut_short(exported(Scorer(), torch.ones(1, 2))), tmp_path).startswith(
        "model.pt2 cannot"
    )


@pytest.mark.parametrize(
    ("port", "signature"),
    [
        ("float[N,3,8,8]", {"image": {"divisor": 255}}),
        ("float[N,4,3,8,8]", {"video": {"divisor": 255}}),
        ("float[N,800]", {"audio": {"rate": 8000}}),
        ("string[N,1]", {"text": {}}),
        ("int64[N,4,4]", {}),
        ("float[N,3]", {"columns": ["a", "b"], "encodings": {"b": {"levels": ["x", "y"], "one_hot": True}}}),
    ],
)
def test_made_up_rows_fit_every_signature_and_differ(port, signature, tmp_path):
    model = graphs.imported(tmp_path / "out", graphs.echo(port), signature | {"gives": "raw"})
    example = next(model.predictor.feeds([model.manifest.example]))
    answers = model.predict(rows_for_graph(model.manifest, model.predictor.signature, example)[:4])
    assert len(set(map(str, answers))) == 4


def test_images_in_the_data_ask_how_pixels_are_scaled(tmp_path):
    (file := tmp_path / "net.onnx").write_bytes(graphs.graph(graphs.COLOURS))
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    data = {"rows": [{"file": tmp_path / "a.png"}], "known": [Column(name="file", type="id")]}
    assert '"image.divisor"' in refusal_of(file, tmp_path, **data)

import pytest

from noria_components.importing.importing import import_model
from noria_components.importing.proof import compare
from noria_components.importing.protocol import Converted
from noria_components.importing.records import ImportOptions, SourceRun
from tests import graphs


def _label(label, share):
    return {"label": label, "probabilities": {"a": share, "b": 1 - share}}


@pytest.mark.parametrize(
    ("source", "result", "agrees", "inexact"),
    [
        (_label("a", 0.9), _label("a", 0.9 + 1e-6), True, 0),
        (_label("a", 0.9), _label("a", 0.8), True, 1),
        (_label("a", 0.5), _label("b", 0.5), False, 1),
        ({"value": 1e6}, {"value": 1e6 + 1}, True, 0),
        ({"value": 1e-6}, {"value": 2e-6}, False, 1),
        ({"outputs": {"y": [[1, "a"]]}}, {"outputs": {"y": [[1, "b"]]}}, False, 1),
        ({"outputs": {"y": [1.0, None]}}, {"outputs": {"y": [1.0]}}, False, 1),
        ({"outputs": {"y": []}}, {"outputs": {"y": []}}, True, 0),
    ],
)
def test_only_rounding_is_forgiven(source, result, agrees, inexact):
    found = compare([source], [result])
    assert (found.agreeing.tolist(), found.inexact) == ([agrees], inexact)


def test_one_row_that_differs_is_counted_and_warned_of(tmp_path, monkeypatch):
    def convert(importer, request):
        graphs.imported(request.out, request.path.read_bytes())
        answers = [{"value": value} for value in (*range(99), 50)]
        return Converted("Acme 1", "onnx", SourceRun(answers=answers), [{"x": x} for x in range(100)])

    monkeypatch.setattr("noria_components.importing.frameworks.Onnx.convert", convert)
    (file := tmp_path / "net.onnx").write_bytes(graphs.echo("float[N,1]"))
    report = import_model(file, ImportOptions(), tmp_path / "out")
    assert (report.proof.agreeing, report.proof.largest_difference) == (99, 49)
    assert "gives the answer of Acme 1 on 99 of 100 made-up rows" in report.warnings[0]

from importlib import import_module
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from noria_components.kinds.media import media_kind
from noria_components.neural.loop import BEST_FILE, Loop
from noria_components.training.records import TrainingSpec
from noria_components.training.study import Items, Study
from noria_components.training.surroundings import Surroundings

KINDS = ("image-classification", "audio-classification", "object-detection", "ocr")
MODULES = [
    import_module(f"tests.components.neural.cases.{file.stem}")
    for file in sorted(Path(__file__).with_name("cases").glob("*.py"))
]
CASES = [case for module in MODULES for case in module.CASES]


def approximately(answer, tolerance):
    if isinstance(answer, dict):
        return {name: approximately(part, tolerance) for name, part in answer.items()}
    if isinstance(answer, list | tuple):
        return [approximately(part, tolerance) for part in answer]
    return pytest.approx(answer, abs=tolerance, rel=tolerance) if isinstance(answer, float) else answer


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.kind}-{case.algorithm}")
def test_an_algorithm_fits_a_tiny_set_and_answers_the_same_once_exported(case, tmp_path):
    torch.manual_seed(0)
    trainee = case.build(tmp_path)
    loop = Loop(trainee.learner, trainee.course, torch.device("cpu"), 0, tmp_path / "trial")
    assert any(loop.best <= trainee.fitted_loss for _ in loop.run()), loop.position.curve

    trainee.learner.network.load_state_dict(load_file(tmp_path / "trial" / BEST_FILE))
    trainee.learner.network.eval()
    with torch.no_grad():
        expected = trainee.answers()
    spec = TrainingSpec(target="label", kind=case.kind, inputs=("file",), budget_s=1)
    study = Study(Items("", (), 0), spec, Surroundings(tmp_path, tmp_path, print), "loss")
    model = study.save_model(tmp_path / "outputs", *trainee.pack())
    assert expected
    assert model.predict([{"file": file} for file in trainee.files]) == approximately(
        expected, trainee.tolerance
    )


@pytest.mark.parametrize("kind", KINDS)
def test_every_algorithm_that_is_a_network_has_a_case(kind):
    untrained = {name for module in MODULES for name in getattr(module, "UNTRAINED", ())}
    assert set(media_kind(kind).algorithms) - untrained <= {
        case.algorithm for case in CASES if case.kind == kind
    }

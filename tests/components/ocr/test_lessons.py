from pathlib import Path

import numpy as np
import pytest
import torch
from optuna.trial import FixedTrial

from noria_components.neural.weights import Weights
from noria_components.ocr.learner import Lessons, LineLearner
from noria_components.ocr.rendering import Typesetter
from noria_components.ocr.truth import Line, lines_of
from tests.writing import lines


def learner(taught):
    trial = FixedTrial({"lr": 1e-3, "augmentation": 1, "rendered": 0.5})
    return LineLearner(Lessons(taught, taught), "crnn", Weights("test_resnet"), trial)


def test_a_batch_holds_lines_of_about_one_width():
    widths = np.geomspace(100, 3000, 200).astype(int).tolist()
    batches = learner([Line(Path(), (width, 32), "a") for width in widths]).plan(np.random.default_rng(0))
    assert max(max(widths[at] for at in batch) / min(widths[at] for at in batch) for batch in batches) < 1.4
    assert max(map(len, batches)) > 4


def test_blank_lines_and_texts_too_long_leave_the_loss_a_number(tmp_path):
    texts = {"": "", "1": "1" * 40, "口A": "口A", "AB": "AB"}
    reader = learner(list(lines_of(lines(tmp_path, list(texts), typed=texts.get), False, tmp_path, print)))
    rng = np.random.default_rng(0)
    losses = [reader.loss(reader.load([index], rng)) for index in range(len(texts))]
    assert torch.stack(losses).isfinite().all()
    assert [loss.item() > 0 for loss in losses] == [True, False, True, True]


@pytest.mark.parametrize("alphabet", ["AB1 口", "aB1"])
def test_a_drawn_line_is_labelled_in_the_alphabet_and_no_font_draws_chinese(alphabet):
    typesetter, rng = Typesetter(alphabet), np.random.default_rng(0)
    texts = {typesetter.like("B1B1", rng)[1] for _ in range(20)}
    assert set("".join(texts)) == set(alphabet) - {"口"}
    assert (typesetter.can_draw("B1"), typesetter.can_draw("B口")) == (True, False)

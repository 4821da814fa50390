from dataclasses import replace
from functools import partial

from optuna.trial import FixedTrial

from noria_components.neural.learner import Course
from noria_components.neural.weights import Weights
from noria_components.ocr import finding
from noria_components.ocr.learner import Lessons, LineLearner
from noria_components.ocr.parts import pack, pretrained_recogniser
from noria_components.ocr.truth import lines_of
from noria_components.runtime.images import open_image
from noria_components.runtime.ocr.finders import regions_of
from noria_components.runtime.ocr.predictor import RECOGNISER_FILE, RECOGNITION_FILE, line_answer, page_answer
from noria_components.runtime.ocr.recogniser import Recogniser, Recognition
from noria_components.runtime.ocr.spelling import Spelling
from tests.components.neural.case import Case, Trainee
from tests.writing import lines, page

UNTRAINED = ("pretrained",)
PAGES = [{(8, 10): "Total 42", (40, 70): "Cash"}, {(60, 4): "Milk", (4, 50): "Rice 7", (70, 90): "Tea"}]


def recognising(algorithm, backbone, folder):
    # Their widths differ from each other's and from that of the export's example.
    samples = lines(folder, ["十口7", "77工", "口 A十", "A工十"])
    taught = list(lines_of(samples, False, folder, print))
    trial = FixedTrial({"lr": 3e-3, "augmentation": 0, "rendered": 0})
    learner = LineLearner(Lessons(taught, taught), algorithm, Weights(backbone), trial)
    files = [one.path for one in samples]
    return Trainee(
        learner,
        Course(epochs=150, checks=30, clip=5),
        files,
        fitted_loss=0,
        pack=lambda: pack(learner.part(), None),
        answers=lambda: [line_answer(open_image(one), lambda line: learner.read([line])[0]) for one in files],
    )


def seeking(algorithm, folder):
    samples = [page(folder / f"{number}.png", placed) for number, placed in enumerate(PAGES)]
    entrants = replace(finding.PageEntrants.of(samples, samples, Weights("test_resnet"), False), side=96)
    learner = entrants.learner(
        finding.DESIGNS[algorithm], FixedTrial({"lr": 3e-3, "augmentation": 0, "side": 96})
    )
    reading = pretrained_recogniser(Spelling())

    def answers():
        settings = Recognition.model_validate_json(reading.files[RECOGNITION_FILE])
        read, found = Recogniser(settings, reading.files[RECOGNISER_FILE]).read, learner.found()[1]
        return [
            page_answer(open_image(one.path), regions_of(boxes), read)
            for one, boxes in zip(samples, found, strict=True)
        ]

    course, files = Course(epochs=200, checks=20, clip=10), [one.path for one in samples]
    return Trainee(learner, course, files, 0.15, lambda: pack(reading, learner.part()), answers, 0.11)


CASES = [
    Case("ocr", "crnn", partial(recognising, "crnn", "test_resnet")),
    Case("ocr", "densenet", partial(recognising, "densenet", "densenet121")),
    *(Case("ocr", name, partial(seeking, name)) for name in finding.DESIGNS),
]

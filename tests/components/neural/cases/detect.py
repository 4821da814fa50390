from functools import partial

from noria_components.detection.learner import BoxLearner, Material
from noria_components.detection.pyramid import Pyramid
from noria_components.detection.training import DESIGNS, pack
from noria_components.neural.augmentation import Augmentation
from noria_components.neural.learner import Course
from noria_components.neural.pictures import Pictures
from noria_components.neural.weights import Weights
from noria_components.runtime.detection.detector import Settings
from noria_components.runtime.detection.predictor import answer_of
from noria_components.runtime.images import open_image
from noria_components.training.options import Options
from noria_components.training.records import TrainingSpec
from tests.components.neural.case import Case, Trainee
from tests.objects import COLOURS, SIZE, photos

KIND = "object-detection"


def build(algorithm, folder):
    samples, weights = photos(folder, 4), Weights("test_resnet")
    material = Material(samples, samples, tuple(COLOURS), Pictures(), "map")
    settings = Settings(canvas=(64, 96), threshold=0.4, most=16)
    network = DESIGNS[algorithm](Pyramid(weights, settings.canvas), len(COLOURS), settings.most)
    learner = BoxLearner(network, material, settings, Augmentation(), lr=2e-3, batch=4)
    options = Options(threshold=settings.threshold)
    spec = TrainingSpec(target="label", kind=KIND, inputs=("file",), budget_s=1, options=options)
    files = [one.path for one in samples]
    return Trainee(
        learner,
        Course(epochs=200, checks=20, clip=10),
        files,
        fitted_loss=-0.7,
        pack=lambda: pack(learner, weights, spec, lambda: None),
        answers=lambda: [answer_of(learner.find(open_image(file), SIZE), material.classes) for file in files],
        tolerance=0.011,  # Corners are rounded to hundredths.
    )


CASES = [Case(KIND, name, partial(build, name)) for name in DESIGNS]

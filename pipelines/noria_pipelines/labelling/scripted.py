"""Scripted annotators for the demo. They are not people: they know each answer, and err on purpose."""

import random
from collections.abc import Callable, Mapping, Sequence

from noria_core.settings import Settings
from noria_pipelines.labelling import screen, studio

_ACCURACY = 0.9


def vote_on_all(
    settings: Settings,
    project_id: int,
    tokens: Sequence[str],
    classes: Sequence[str],
    truth: Callable[[Mapping[str, str]], str],
) -> None:
    """The service account behind each token votes on every row."""
    for number, token in enumerate(tokens, 1):
        chance = random.Random(number)
        with studio.connect(settings, token) as client:
            for task in list(studio.tasks_of(client, project_id)):
                right = truth(task.data["row"])
                wrong = chance.choice([label for label in classes if label != right])
                answer = right if chance.random() < _ACCURACY else wrong
                client.annotations.create(task.id, result=screen.result_for(answer), ground_truth=False)

"""Scripted annotators for the demo. They are not people: they know each answer, and err on purpose."""

import random
from collections.abc import Callable, Mapping

from noria_components.labels.results import CONTROL
from noria_core.settings import Settings
from noria_pipelines.labelling import studio

_ACCURACY = 0.9


def vote_on_all(
    settings: Settings,
    token: str,
    project_id: int,
    codes: Mapping[str, str],
    truth: Callable[[Mapping[str, str]], str],
    chance: random.Random,
) -> None:
    """The service account behind the token answers what it has been given. `codes` is by class."""
    with studio.connect(settings, None if settings.label_studio_url else token) as client:
        for task in list(studio.tasks_of(client, project_id, annotations=True)):
            right = truth(task.data["row"])
            wrong = chance.choice([label for label in codes if label != right])
            value = {"choices": [codes[right if chance.random() < _ACCURACY else wrong]]}
            result = {"from_name": CONTROL, "to_name": "item", "type": "choices", "value": value}
            if not task.annotations:
                client.annotations.create(task.id, result=[result], ground_truth=False)

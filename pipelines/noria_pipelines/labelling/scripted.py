"""Scripted annotators for the demo. They are not people: they know each answer, and err on purpose."""

import hashlib
import random
from collections.abc import Callable, Mapping, Sequence

from noria_core.secrets import load_secrets
from noria_core.settings import Settings
from noria_pipelines.labelling import screen, studio

_ACCURACY = 0.9


def vote_on_all(
    settings: Settings,
    project_id: int,
    annotators: int,
    classes: Sequence[str],
    truth: Callable[[Mapping[str, str]], str],
) -> None:
    """Each annotator signs in to Label Studio and votes on every row, under an account of its own."""
    for number in range(1, annotators + 1):
        chance = random.Random(number)
        with studio.connect(settings, scripted_token(settings, number)) as client:
            for task in list(studio.tasks_of(client, project_id)):
                right = truth(task.data["row"])
                wrong = chance.choice([label for label in classes if label != right])
                answer = right if chance.random() < _ACCURACY else wrong
                client.annotations.create(task.id, result=screen.result_for(answer), ground_truth=False)


def scripted_token(settings: Settings, number: int) -> str:
    email = f"scripted-annotator-{number}@noria.localhost"
    secret = load_secrets(settings.paths).label_studio_secret_key
    return studio.account_token(settings, email, hashlib.sha256(f"{secret}{email}".encode()).hexdigest())

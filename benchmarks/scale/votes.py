"""A round in the real Label Studio: 20 scripted annotators of unlike skill, and five votes on each text."""

import random
from collections.abc import Mapping

from benchmarks.rounds import ANNOTATORS, collect_round, open_round, store_texts, write_answers
from benchmarks.scale.steps import Steps, Trial

USUAL, WARMING = 10_000, 100
COPIES = 5


def steps(trial: Trial) -> Steps:
    context, client, made = trial.context, trial.client, {}
    people = [f"scripted-{number}.{trial.name}" for number in range(ANNOTATORS)]
    for name in people:
        client.members.add(name, "annotator", service=True)
    store_texts(client, trial.name, trial.size // COPIES)
    yield "open the round", lambda: made.update(open_round(context, client, trial.name, people, COPIES))
    codes, chance = list(made["labels"]), random.Random(0)

    def vote(person: str, data: Mapping[str, str]) -> str:
        is_sure = chance.random() < 0.6 + 0.4 * people.index(person) / ANNOTATORS
        return codes[int(data["text"].split()[1]) % len(codes)] if is_sure else chance.choice(codes)

    trial.require("votes cast", write_answers(context, made["id"], vote), trial.size)
    yield "collect, settle and store", lambda: collect_round(context, client, made["id"])
    labelled = client.datasets.get(trial.name)["latest"]["labelled"]
    trial.require("a label for 98% of the texts", labelled >= 0.98 * trial.size / COPIES, True)

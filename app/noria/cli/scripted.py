"""The demos' scripted annotators. They are service accounts, and vote in the real Label Studio."""

import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from noria.client import Client
from noria_core.settings import Settings
from noria_pipelines.labelling.scripted import vote_on_all

ANNOTATORS = 3


def vote(
    settings: Settings, client: Client, assignment: int, truth: Callable[[Mapping[str, str]], str]
) -> None:
    """Each answers all the items of the open round."""
    codes = {name: code for code, name in client.assignments.get(assignment)["labels"].items()}
    with _tokens(client) as tokens:
        # All take their items first, or the round could end with the first one's votes.
        desks = {
            token: _desk(Client(token=token, workspace=client.workspace), assignment) for token in tokens
        }
        for seed, (token, desk) in enumerate(desks.items()):
            vote_on_all(settings, token, desk, codes, truth, random.Random(seed))


def _desk(annotator: Client, assignment: int) -> int:
    annotator.assignments.take(assignment)
    (work,) = (one for one in annotator.assignments.mine() if one["assignment"] == assignment)
    return int(work["studio_project"])


@contextmanager
def _tokens(client: Client) -> Iterator[list[str]]:
    """One for each, which holds only while they vote."""
    names = [f"scripted-annotator-{number}.{client.workspace}" for number in range(1, ANNOTATORS + 1)]
    for name in set(names) - {member["username"] for member in client.members.list("scripted-annotator")}:
        client.members.add(
            name, "annotator", name=f"Scripted annotator {names.index(name) + 1}", service=True
        )
    issued = {name: client.accounts.new_token("demo", name, days=1) for name in names}
    try:
        yield [token["token"] for token in issued.values()]
    finally:
        for name, token in issued.items():
            client.accounts.revoke_token(token["id"], name)

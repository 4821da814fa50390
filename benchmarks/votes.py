"""Elections on public crowds: accuracy beside crowd-kit, and the votes saved by asking only where undecided.

python -m benchmarks.votes DATA
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from uv import find_uv_bin

from benchmarks.figures import Figure, at_least, at_most, report
from noria_components.labels.answers import only_class
from noria_components.labels.election.records import Ballot, Outcome, Rule
from noria_components.labels.election.settling import elect
from noria_components.tables.schema import ReadOptions
from noria_pipelines.local.settling import read_votes, settle_file

FIRST_VOTES = 3
ORDERS = 20
FEW_ROUNDS = 6
PEER = """
import json, sys
import pandas as pd
from crowdkit.aggregation import DawidSkene, MajorityVote

def labels(file):
    votes = pd.read_csv(file, dtype=str).rename(columns={"item": "task"})
    rules = {"majority": MajorityVote(), "Dawid-Skene": DawidSkene(n_iter=100)}
    return {name: rule.fit_predict(votes).to_dict() for name, rule in rules.items()}

print(json.dumps([labels(file) for file in sys.argv[1:]]))
"""


def figures(data: Path) -> list[Figure]:
    files = sorted((data / "crowd").glob("*/answers.csv"))
    if not files:
        raise SystemExit(f"{data} has no crowd/*/answers.csv.")
    found = []
    for file, peer in zip(files, peer_labels(files), strict=True):
        with file.with_name("truth.csv").open(encoding="utf-8") as lines:
            truth = {row["item"]: row["label"] for row in csv.DictReader(lines)}
        found += accuracy_figures(file, truth, peer) + replay_figures(file, truth)
    return found


def peer_labels(files: Sequence[Path]) -> list[dict[str, dict[str, str]]]:
    """crowd-kit runs in a throwaway environment."""
    uv = [find_uv_bin(), "run", "--quiet", "--no-project", "--isolated", "--python", sys.executable]
    command = [*uv, "--with", "crowd-kit==1.4.2", "python", "-c", PEER, *map(str, files)]
    quiet = os.environ | {"DO_NOT_TRACK": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_OFFLINE": "1"}
    return list(json.loads(subprocess.run(command, env=quiet, stdout=subprocess.PIPE, check=True).stdout))


def accuracy(labels: Mapping[str, str | None], truth: Mapping[str, str]) -> float:
    """A tie counts as wrong."""
    return fmean(labels.get(item) == label for item, label in truth.items())


def classes(outcomes: Mapping[str, Outcome]) -> dict[str, str | None]:
    return {item: only_class(outcome.answer) for item, outcome in outcomes.items()}


def accuracy_figures(
    file: Path, truth: Mapping[str, str], peer: Mapping[str, dict[str, str]]
) -> list[Figure]:
    name = file.parent.name
    _, *lines = settle_file(file, Rule.DAWID_SKENE, ReadOptions(), print)
    ours = accuracy({item: label for item, label, _ in lines}, truth)
    theirs = {rule: accuracy(labels, truth) for rule, labels in peer.items()}
    return [
        *(Figure(f"{name}: accuracy of crowd-kit, {rule}", value) for rule, value in theirs.items()),
        at_least(f"{name}: accuracy of the default rule", ours, max(theirs.values()) - 0.005),
        Figure(f"{name}: mean confidence", fmean(float(confidence) for *_, confidence in lines)),
    ]


def replay_figures(file: Path, truth: Mapping[str, str]) -> list[Figure]:
    name = file.parent.name
    items, ballots = read_votes(file, ReadOptions(), print)
    ballots = list({(ballot.item, ballot.voter): ballot for ballot in ballots}.values())
    if len(ballots) < 10 * len(items):
        return []
    runs = [list(replay(ballots, truth, seed)) for seed in range(ORDERS)]
    reached, used = map(fmean, zip(*(run[-1] for run in runs), strict=True))
    early, early_used = map(fmean, zip(*(run[:FEW_ROUNDS][-1] for run in runs), strict=True))
    target = accuracy(classes(elect(ballots)), truth) - 0.01
    return [
        at_least(f"{name}: accuracy when only undecided items get more votes", reached, target),
        at_most(f"{name}: share of the votes used", used, 0.6),
        Figure(f"{name}: rounds until no item wants a vote", fmean(map(len, runs))),
        Figure(f"{name}: accuracy after {FEW_ROUNDS} rounds", early),
        Figure(f"{name}: share of the votes used after {FEW_ROUNDS} rounds", early_used),
    ]


def replay(ballots: Sequence[Ballot], truth: Mapping[str, str], seed: int) -> Iterator[tuple[float, float]]:
    """Accuracy and share of votes after each round. An item draws the votes it wants in random order."""
    waiting: dict[str, list[Ballot]] = defaultdict(list)
    for ballot in random.Random(seed).sample(ballots, len(ballots)):
        waiting[ballot.item].append(ballot)
    wanted = dict.fromkeys(waiting, FIRST_VOTES)
    cast: list[Ballot] = []
    while wanted:
        for item, more in wanted.items():
            cast += waiting[item][:more]
            del waiting[item][:more]
        outcomes = elect(cast)
        wanted = {
            item: outcome.wanted for item, outcome in outcomes.items() if outcome.wanted and waiting[item]
        }
        yield accuracy(classes(outcomes), truth), len(cast) / len(ballots)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    report("votes", figures(parser.parse_args().data))


if __name__ == "__main__":
    main()

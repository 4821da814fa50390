"""A poll settles the marks of one control and shape, on all items at once."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from noria_components.labels.answers import Answer, Mark, Shape
from noria_components.labels.election.counting import Verdict, count
from noria_components.labels.election.geometry import fused, overlap
from noria_components.labels.election.matching import Cluster, clusters_of
from noria_components.labels.election.questions import KNOWN
from noria_components.labels.election.records import Rule
from noria_components.labels.election.transcripts import settle_texts

# One item's marks by voter.
Paper = Mapping[str, Answer]


class Part(NamedTuple):
    """What one poll adds to an item's answer, and the verdicts that this rests on."""

    marks: list[Mark]
    verdicts: list[Verdict]


@dataclass
class _Found:
    """A cluster that was voted in, and the fields of its mark so far."""

    part: Part
    cluster: Cluster
    fields: dict[str, object] = field(default_factory=dict)

    @property
    def cast(self) -> Cluster:
        return {voter: mark for voter, mark in self.cluster.items() if voter != KNOWN}


def poll_classes(papers: Sequence[Paper], rule: Rule) -> list[Part]:
    """Classes that exclude each other. Choosing none is one more choice."""
    questions = [{voter: chosen(marks) for voter, marks in paper.items()} for paper in papers]
    parts = []
    verdicts = count(questions, rule, confusions=True).verdicts
    for paper, question, verdict in zip(papers, questions, verdicts, strict=True):
        backer = next(voter for voter, choice in question.items() if choice == verdict.choice)
        parts.append(Part(list(paper[backer]), [verdict]))
    return parts


def chosen(classes: Answer) -> Hashable:
    return classes[0].label if len(classes) == 1 else frozenset(mark.label for mark in classes)


def poll_marks(shape: Shape, papers: Sequence[Paper], rule: Rule) -> list[Part]:
    """Marks are matched across voters. Each cluster is voted in or out, and then made into one mark."""
    parts = [Part([], []) for _ in papers]
    found, weights = _voted_in(shape, papers, parts, rule)
    if shape is not Shape.CLASS:
        _vote_labels(found, rule)
    if shape is not Shape.SPAN:
        _vote_texts(found, rule)
    for one in found:
        marks = list(one.cast.values())
        points = fused(marks, [weights[voter] for voter in one.cast])
        # A span's characters come with its ends.
        model = next((mark for mark in marks if mark.points == points), marks[0])
        one.part.marks.append(model.model_copy(update={**one.fields, "points": points}))
    if shape is Shape.NUMBER:
        _doubt_numbers(found, rule)
    elif shape not in (Shape.CLASS, Shape.TEXT):
        for part in parts:
            part.marks.sort(key=lambda mark: mark.points)
    return parts


def _voted_in(
    shape: Shape, papers: Sequence[Paper], parts: Sequence[Part], rule: Rule
) -> tuple[list[_Found], dict[str, float]]:
    # An item without marks gets one empty cluster, so that "nothing here" has a confidence too.
    asked = [
        (part, paper, cluster)
        for part, paper in zip(parts, papers, strict=True)
        for cluster in clusters_of(shape, paper) or [{}]
    ]
    result = count([{voter: voter in cluster for voter in paper} for _, paper, cluster in asked], rule)
    found = []
    for (part, _, cluster), verdict in zip(asked, result.verdicts, strict=True):
        part.verdicts.append(verdict)
        if verdict.choice:
            found.append(_Found(part, cluster))
    return found, result.weights


def _vote_labels(found: Sequence[_Found], rule: Rule) -> None:
    named = [one for one in found if any(mark.label for mark in one.cluster.values())]
    questions = [{voter: mark.label for voter, mark in one.cluster.items()} for one in named]
    for one, verdict in zip(named, count(questions, rule).verdicts, strict=True):
        one.fields["label"] = verdict.choice
        one.part.verdicts.append(verdict)


def _vote_texts(found: Sequence[_Found], rule: Rule) -> None:
    written = [one for one in found if any(mark.text for mark in one.cluster.values())]
    texts = [{voter: mark.text or "" for voter, mark in one.cluster.items()} for one in written]
    for one, (text, verdicts) in zip(written, settle_texts(texts, rule), strict=True):
        one.fields["text"] = text or None
        one.part.verdicts.extend(verdicts)


def _doubt_numbers(found: Sequence[_Found], rule: Rule) -> None:
    """A median always exists, so it never ties. It is as sure as the votes near it make it."""
    questions = []
    for one in found:
        marks = list(one.cast.values())
        middle = marks[0].model_copy(update={"points": fused(marks, ())})
        questions.append({voter: bool(overlap(mark, middle)) for voter, mark in one.cluster.items()})
    for one, (near, confidence, _) in zip(found, count(questions, rule).verdicts, strict=True):
        one.part.verdicts.append(Verdict(True, confidence if near else 1 - confidence, tied=False))

"""Which marks of different voters mean the same thing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, product
from statistics import fmean

from noria_components.labels.answers import Mark, Shape
from noria_components.labels.election.geometry import USUAL_OVERLAP, overlap

# At most one mark of each voter.
Cluster = dict[str, Mark]
# "John" and "John Smith" are one name, and overlap by 0.4.
_SPAN_OVERLAP = 0.3


def clusters_of(shape: Shape, marks: Mapping[str, Sequence[Mark]]) -> list[Cluster]:
    """Classes match by label, numbers and transcripts by their order in the answer, the rest by place."""
    if shape not in (Shape.CLASS, Shape.NUMBER, Shape.TEXT):
        return _by_place(marks, _SPAN_OVERLAP if shape is Shape.SPAN else USUAL_OVERLAP)
    clusters: dict[str | int, Cluster] = defaultdict(dict)
    for voter, made in marks.items():
        for at, mark in enumerate(made):
            clusters[mark.label or "" if shape is Shape.CLASS else at][voter] = mark
    return [clusters[key] for key in sorted(clusters)]


def _by_place(marks: Mapping[str, Sequence[Mark]], enough: float) -> list[Cluster]:
    """Closest pairs first, and pairs with one label before others, which keeps a rider and a horse apart."""
    listed = [(voter, mark) for voter, made in marks.items() for mark in sorted(made, key=_place)]
    overlaps = {
        (i, j): shared
        for (i, (one, a)), (j, (other, b)) in combinations(enumerate(listed), 2)
        if one != other and (shared := overlap(a, b))
    }
    close = [pair for pair, shared in overlaps.items() if shared >= enough]
    close.sort(key=lambda pair: (listed[pair[0]][1].label != listed[pair[1]][1].label, -overlaps[pair]))
    groups: list[tuple[int, ...]] = [(at,) for at in range(len(listed))]
    for i, j in close:
        joined = tuple(sorted(groups[i] + groups[j]))
        if len({listed[at][0] for at in joined}) < len(joined):
            continue
        # Each group must lie near the other as a whole, or a chain of marks would join two objects.
        links = (overlaps.get((min(pair), max(pair)), 0) for pair in product(groups[i], groups[j]))
        if fmean(links) >= 0.8 * enough:
            for at in joined:
                groups[at] = joined
    return [dict(listed[at] for at in group) for group in sorted(set(groups))]


def _place(mark: Mark) -> tuple[tuple[float, ...], str, str]:
    return mark.points, mark.label or "", mark.text or ""

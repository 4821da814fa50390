"""What a cluster's policy cannot see: other clusters on its nodes, and jobs that keep apart.

Each rule only changes the claims that the policy is given, so it holds under every policy.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from noria_core.database.tables import Node
from noria_core.nodes.resources import Ask, Machine, Place
from noria_plugins.scheduler.claims import Team
from noria_plugins.scheduler.deciding.node import Want
from noria_plugins.scheduler.deciding.placement import FirstFit
from noria_plugins.scheduler.deciding.reasons import Wait
from noria_plugins.scheduler.deciding.room import Room
from noria_plugins.scheduler.decision import Claim

Held = Iterable[tuple[Ask, Place]]


def promised(nodes: Iterable[Node], others: Iterable[Team], deference: int) -> set[str]:
    """The nodes on which a team with less deference is about to start, or has yet to be considered.

    Work that gave way would otherwise take its room back, in its own cluster's turn.
    """
    unlike = {
        (team.cluster, team.claim.ask, team.job.request.engine): team
        for team in others
        if team.deference < deference and not team.claim.places and team.reason in ("", Wait.STOPPING)
    }
    return {
        node.name
        for node in nodes
        if any(team.cluster in node.serves and team.fits(node) for team in unlike.values())
    }


def shuts_out(endless: Held, machines: Sequence[Machine], waiting: Iterable[Claim]) -> bool:
    """Whether one of these claims would start on the empty machines, and never beside the endless work."""
    empty, beside = _room(machines, ()), _room(machines, endless)
    shapes = {(Want(claim.ask, claim.only), claim.fewest) for claim in waiting}
    return any(empty.holds(*shape) and not beside.holds(*shape) for shape in shapes)


def spread(
    machines: Sequence[Machine], held: Held, teams: Collection[Team], waiting: Iterable[Claim]
) -> Iterator[tuple[int, str]]:
    """For each claim that has room now, the node of the lowest level with the fewest of its group."""
    room, groups = _room(machines, held), {team.claim.id: team.group for team in teams}
    members = Counter((team.group, place.node) for team in teams for place in team.claim.places)
    for claim in waiting:
        want, group = Want(claim.ask, claim.only), groups[claim.id]
        ranked = [
            (node.machine.level, members[group, name], -node.cpu, name)
            for name, node in room.nodes.items()
            if node.copies(want, 1)
        ]
        if ranked:
            name = min(ranked)[-1]
            room.take(claim.ask, [room.nodes[name].place(want, room.placement.card_cost)])
            members[group, name] += 1
            yield claim.id, name


def _room(machines: Sequence[Machine], held: Held) -> Room:
    room = Room.empty(machines, FirstFit())
    for ask, place in held:
        room.take(ask, (place,))
    return room

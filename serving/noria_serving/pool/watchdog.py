"""Notices lanes that are held up, hung or no longer needed."""

import time

from noria_serving.pool import budget
from noria_serving.pool.lanes import Lanes, suspects_in
from noria_serving.pool.link import Link
from noria_serving.versions import Version

ROUND_S = 0.25
# Silence is counted in rounds, so that a pause of the gateway itself blames no lane.
HELD_UP = 4
"""A call has kept the lane's loop from running."""
DEAF = 40
"""For any other cause, such as a load that holds the interpreter, or a lost node."""
LONGEST_S = 120
"""For a load, or for a call's answer."""
COOLING = 0.5 ** (ROUND_S / 60)
"""A call counts half as much after a minute."""


def inspect(lanes: Lanes) -> None:
    for link in list(lanes.links):
        for copy in link.copies.values():
            copy.heat *= COOLING
        if link.pending or link.scene_id is not None or link.silence or _loading(link):
            link.silence += 1
            link.ping()
        if _is_hung(link) or _is_spare(link):
            link.close()
        elif link.silence > HELD_UP:
            _relieve(lanes, link)
        elif link.name.startswith(budget.ALONE) and link.marks:
            _end_isolation(link)


def _loading(link: Link) -> list[Version]:
    return [copy.version for copy in link.copies.values() if not copy.loaded]


def _is_hung(link: Link) -> bool:
    """A thread cannot be stopped, so its lane has to go."""
    oldest = next(iter(link.pending), 0)
    link.oldest, link.oldest_rounds = oldest, link.oldest_rounds + 1 if oldest == link.oldest else 0
    if oldest and link.oldest_rounds * ROUND_S > LONGEST_S:
        link.pending.pop(oldest).time_out(LONGEST_S)
        return True
    started_by = time.monotonic() - LONGEST_S
    return any(not copy.loaded and copy.since < started_by for copy in link.copies.values())


def _is_spare(link: Link) -> bool:
    if link.pending or link.copies:
        return False
    if link.scene_id is None and link.name != budget.SMALL:
        link.retire()
    return link.leaving


def _relieve(lanes: Lanes, link: Link) -> None:
    if link.marks is None:
        # A model's own lane shares with nobody, and a load can keep it from answering.
        if link.silence > DEAF and (link.pending or not _loading(link)):
            link.close()
        return
    if link.name.startswith(budget.ALONE):
        return
    # The main thread's mark comes first, and only that one is sure.
    marks = link.marks.busy()
    if link.marks.slots[0] or link.silence > DEAF:
        suspects = suspects_in(link, marks)
        waiting = {*(call.version for call in link.pending.values()), *_loading(link)}
        if suspects and waiting - {suspects[0]}:
            lanes.leave_to(link, suspects[0])
        elif not suspects and link.silence > DEAF and link.pending:
            link.close()


def _end_isolation(link: Link) -> None:
    for copy in list(link.copies.values()):
        if copy.loaded and not link.pending and budget.group_of(copy.version) != link.name:
            link.unload(copy)

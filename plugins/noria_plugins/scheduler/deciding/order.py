"""The order of the queue. It is drawn one claim at a time, because each grant changes the shares."""

import heapq
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from noria_plugins.scheduler.deciding.ageing import OVERDUE
from noria_plugins.scheduler.deciding.standing import Key, Standing, key_of


def in_order(waiting: Iterable[Standing]) -> Iterator[Standing]:
    """The overdue, then those that a quota covers, then those that borrow."""
    others, borrowing = [], []
    for standing in sorted(waiting, key=key_of):
        if standing.age == OVERDUE:
            standing.covered = _is_covered(standing)
            yield standing
        elif standing.account.has_quota:
            others.append(standing)
        else:
            borrowing.append(standing)
    for standing in fairly(others):
        standing.covered = _is_covered(standing)
        if standing.covered:
            yield standing
        else:
            borrowing.append(standing)
    yield from fairly(sorted(borrowing, key=key_of))


def fairly(claims: Iterable[Standing]) -> Iterator[Standing]:
    """By priority, then from the workspace with the least share. Each workspace's claims come sorted."""
    lines: defaultdict[str, deque[Standing]] = defaultdict(deque)
    for standing in claims:
        lines[standing.claim.workspace].append(standing)
    heads = [(_turn(line[0]), workspace) for workspace, line in lines.items()]
    heapq.heapify(heads)
    while len(heads) > 1:
        line = lines[workspace := heads[0][1]]
        yield line.popleft()
        if line:
            heapq.heapreplace(heads, (_turn(line[0]), workspace))
        else:
            heapq.heappop(heads)
    if heads:
        yield from lines[heads[0][1]]


def _is_covered(standing: Standing) -> bool:
    return standing.account.covers(standing.demand, standing.account.used)


def _turn(head: Standing) -> Key:
    account = head.account
    share = account.share(account.used.plus(account.spare) if head.claim.spare else account.used)
    # With one slot every share is 0 when it is free. The shorter line then goes first.
    return (-head.claim.priority, share, account.waiting, *head.key)

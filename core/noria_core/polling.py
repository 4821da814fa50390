"""How often to ask whether something has ended."""

_LONGEST_S = 3.0


def pause_after(waited_s: float, shortest_s: float) -> float:
    """A tenth of the wait so far. Short waits end promptly, and long ones cost little CPU."""
    return max(shortest_s, min(waited_s / 10, _LONGEST_S))

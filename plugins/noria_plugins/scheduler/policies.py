"""The built-in scheduling policies. docs/policies.md describes them."""

from noria_plugins.scheduler.deciding.fair_pass import FairPass
from noria_plugins.scheduler.deciding.fifo_pass import in_order_of_arrival
from noria_plugins.scheduler.deciding.reshaping import may_grow
from noria_plugins.scheduler.deciding.standing import Aim
from noria_plugins.scheduler.decision import Decision, Snapshot

__all__ = ["ResponseTime"]

_SHORT_JOB_S = 1800


class _Fair:
    aim: Aim

    def decide(self, snapshot: Snapshot, now: float) -> Decision:
        if not snapshot.waiting and not any(may_grow(claim, now) for claim in snapshot.running):
            return Decision()
        return FairPass(snapshot, now, self.aim).decide()


class ResponseTime(_Fair):
    """The least work left goes first. A job is taken to run about as long again as it has run."""

    aim = Aim(lambda size, held_s: size * (held_s + _SHORT_JOB_S), margin=3)


class Throughput(_Fair):
    """The smallest goes first and takes no turns, so little time goes on checkpoints."""

    aim = Aim(lambda size, held_s: size, margin=None)


class Utilisation(_Fair):
    """The largest goes first, and small jobs fill the gaps."""

    aim = Aim(lambda size, held_s: 1 / size, margin=2)


class StrictFifo:
    """Nothing passes a job that came earlier."""

    def decide(self, snapshot: Snapshot, now: float) -> Decision:
        return in_order_of_arrival(snapshot, now, strict=True) if snapshot.waiting else Decision()


class GreedyFifo:
    """In order of arrival, passing over what does not fit. A large job can wait for ever."""

    def decide(self, snapshot: Snapshot, now: float) -> Decision:
        return in_order_of_arrival(snapshot, now, strict=False) if snapshot.waiting else Decision()

"""The built-in scheduling policy."""

from datetime import datetime

from noria_plugins.scheduler.decision import Decision, Snapshot


class FirstCome:
    """Strictly in order of arrival, so a large job waits only for those that came before it."""

    def decide(self, snapshot: Snapshot, now: datetime) -> Decision:
        decision = Decision(grants={}, reasons={})
        free = snapshot.free
        for shard in sorted(snapshot.waiting, key=lambda shard: (shard.since, shard.shard_id)):
            if decision.reasons:
                decision.reasons[shard.shard_id] = f"number {len(decision.reasons) + 1} in the queue"
            elif short := free.shortfall(shard.needs):
                decision.reasons[shard.shard_id] = f"first in the queue, but too little is free ({short})"
            else:
                decision.grants[shard.shard_id] = free.portion(shard.needs)
                free = free.without(decision.grants[shard.shard_id])
        return decision

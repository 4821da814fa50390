"""A policy from another package may be missing, or may raise. Its cluster must go on all the same."""

import logging
from functools import cache

from noria_core.extensions import load_extension
from noria_plugins.scheduler.decision import Decision, Policy, Snapshot
from noria_plugins.scheduler.policies import ResponseTime

log = logging.getLogger(__name__)


class _Guarded:
    def __init__(self, name: str) -> None:
        self._name, self._has_failed = name, False
        self._policy: Policy | None = None

    def decide(self, snapshot: Snapshot, now: float) -> Decision:
        try:
            policy: Policy = self._policy or load_extension("policies", self._name)()
            self._policy = policy
            return policy.decide(snapshot, now)
        except Exception:
            if not self._has_failed:
                log.exception(
                    'The policy "%s" failed. Whenever it does, the default one decides.', self._name
                )
            self._has_failed = True
            return ResponseTime().decide(snapshot, now)


@cache
def guarded(name: str) -> Policy:
    return _Guarded(name)

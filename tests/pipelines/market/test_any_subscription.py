"""One consumer's subscription and keys, under any order of their moves and the owner's."""

from contextlib import suppress

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from noria_core.accounts.identity import identify
from noria_core.database.tables import Subscription
from noria_core.errors import Conflict, Forbidden
from noria_core.gateway.snapshot import key_digest, read_snapshot
from noria_pipelines.accounts.users import ensure_admin
from noria_pipelines.market import approving, editing, keys, subscriptions
from noria_pipelines.market.gateway import rebuild_snapshot
from noria_pipelines.market.records import Decision, NewSubscription, Reply, Terms
from tests.histories import play
from tests.listings import add_listing
from tests.people import person


class Subscribing(RuleBasedStateMachine):
    """It keeps the keys that were not revoked, and whether the owner's last word was no."""

    def __init__(self, owner, buyer, seen):
        super().__init__()
        self.owner, self.buyer, self.seen = owner, buyer, seen
        self.held, self.refused = {}, False
        rebuild_snapshot(owner.settings)

    @property
    def row(self):
        (row,) = self.owner.all(self.owner.select(Subscription)) or [None]
        return row

    @rule(approval=st.booleans())
    def set_terms(self, approval):
        editing.set_terms(self.owner, "churn", Terms(approval=approval))

    @rule()
    def subscribe(self):
        subscriptions.subscribe(self.buyer, "churn", NewSubscription())

    @rule()
    def take_a_key(self):
        with suppress(Forbidden):
            issued = keys.issue_key(self.buyer, "churn")
            self.held[issued.id] = key_digest(issued.api_key)
            assert self.row.state == "active"

    @precondition(lambda self: self.held)
    @rule()
    def revoke_a_key(self):
        keys.revoke_key(self.buyer, "churn", self.held.popitem()[0])

    @precondition(lambda self: self.row)
    @rule()
    def cancel(self):
        with suppress(Conflict):
            subscriptions.cancel(self.buyer, self.row.id)
            self.held.clear()

    @precondition(lambda self: self.row)
    @rule(decision=st.sampled_from(Decision))
    def decide(self, decision):
        with suppress(Conflict):
            approving.decide(self.owner, self.row.id, decision, Reply())
            self.refused = decision is not Decision.APPROVE

    @invariant()
    def the_gateway_has_just_the_keys_of_an_active_subscription(self):
        state = self.row.state if self.row else None
        self.seen.add(state)
        assert not (self.refused and state == "active")
        granted = {key.digest for key in read_snapshot(self.owner.settings.paths).keys}
        assert granted == (set(self.held.values()) if state == "active" else set())


def test_no_order_of_moves_gets_round_the_owner_or_leaves_a_key_working(context):
    ensure_admin(context.settings)
    add_listing(context)
    buyer, seen = identify(context.settings, person(context, "consumer").token).enter("default"), set()
    play(context, lambda: Subscribing(context, buyer, seen), histories=12, steps=20)
    assert seen >= {"pending", "active", "ended", "cancelled"}

"""Rollouts on a real gateway, under any order of new versions, people's moves and the chore's passes.

MLflow does not run. So a rollout that reaches `full` waits there for the champion alias, and none is `done`.
A stage ends by the policy alone, with no calls and no truths.
"""

from itertools import pairwise

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from noria_core.database.tables import Decision, Rollout
from noria_core.gateway.plans import Traffic
from noria_pipelines.gating import rollouts
from noria_pipelines.gating.policy import change_policy
from noria_pipelines.gating.records import Remark
from noria_pipelines.gating.tending import tend_rollouts
from noria_pipelines.market import publishing, traffic
from noria_pipelines.market.gateway import update_gateway
from noria_pipelines.market.listings import get_owned
from noria_pipelines.market.records import Publication
from noria_pipelines.runs.publish import publish
from tests.attempts import DONE, REFUSED, attempt, keep_models, spare_mlflow_s_pauses, stored
from tests.challengers import add_price, challenge
from tests.gateways import gateway_of
from tests.histories import play

VERSIONS = 6
CUT_SHORT = {"rolled-back", "rejected", "ended"}
# The decisions that may follow each other. An approval stands for the shadow that it begins.
FOLLOWS = {
    None: {"waiting", "shadow"},
    "waiting": {"approved", "rejected", "ended"},
    "approved": {"canary", *CUT_SHORT},
    "shadow": {"canary", *CUT_SHORT},
    "canary": {"full", *CUT_SHORT},
    "full": {"done", *CUT_SHORT},
}
STAGES = ("shadow", "canary", "full")
PASS, WAIT, FAIL = {"calls": 0}, {"calls": 1, "stage_s": 3600}, {"calls": 1, "stage_s": 0}
EVIDENCE = st.sampled_from([PASS, PASS, WAIT, FAIL])
BACK = st.sampled_from([1, 1, 2])
MOVES = st.sampled_from(["publish", "close", "roll-back", "end-shadow", "end-canary"])


class RollingOut(RuleBasedStateMachine):
    """It keeps each rollout's first ending, and the versions that were made live by hand."""

    def __init__(self, context, put_back, seen):
        super().__init__()
        self.context, self.seen = context, seen
        self.endings, self.by_hand, self.rejected = {}, {1}, set()
        put_back()
        update_gateway(context.settings)

    @property
    def listing(self):
        return get_owned(self.context, "price")

    @property
    def rows(self):
        return self.context.all(self.context.select(Rollout).order_by(Rollout.id))

    def recent(self, back):
        return self.rows[-back:][0]

    @initialize(
        stage=st.sampled_from([*STAGES[::-1], "waiting"]), approval=st.booleans(), move=st.none() | MOVES
    )
    def begin(self, stage, approval, move):
        """Hypothesis leaves out most rules in some histories, so each begins with a rollout under way."""
        self.pass_the_gate(approval or stage == "waiting")
        if stage != "waiting":
            self.answer(1, yes=True, passes=STAGES.index(stage) + 1)
        assert self.recent(1).state == stage
        if move:
            self.step_in(1, move)
            self.tend(WAIT, 1)

    @precondition(lambda self: len(self.rows) + 1 < VERSIONS)
    @rule(approval=st.booleans())
    def pass_the_gate(self, approval):
        change_policy(self.context, "price", {"approval": approval})
        challenge(self.context, self.listing, len(self.rows) + 2)
        assert self.recent(1).state == ("waiting" if approval else "shadow")

    @rule(back=BACK)
    def repeat_the_publish_step(self, back):
        before = stored(self.context)
        assert (publish(self.context, self.recent(back).training_id), stored(self.context)) == (True, before)

    @rule(back=BACK, yes=st.booleans(), passes=st.integers(0, 2))
    def answer(self, back, yes, passes):
        row, use_case = self.recent(back), rollouts.approve if yes else rollouts.reject
        is_over = row.state in (CUT_SHORT if yes else {"done", *CUT_SHORT} - {"rejected"})
        outcome = attempt(use_case, self.context, "price", row.version, Remark())
        assert outcome == (REFUSED if is_over else DONE)
        once = stored(self.context)
        again = attempt(use_case, self.context, "price", row.version, Remark())
        assert (again, stored(self.context)) == (outcome, once)
        if not is_over:
            assert self.recent(back).state in ((*STAGES, "done") if yes else ("rejected",))
        if not yes and row.state == "full":
            self.rejected.add(row.version)
        self.tend(PASS, passes)

    @rule(back=BACK, move=MOVES)
    def step_in(self, back, move):
        number = self.recent(back).version
        use_case, *arguments = {
            "publish": (publishing.publish_version, Publication(version=number)),
            "roll-back": (publishing.roll_back,),
            "close": (publishing.close_service,),
            "end-shadow": (traffic.end_shadow,),
            "end-canary": (traffic.end_canary, number),
        }[move]
        if attempt(use_case, self.context, "price", *arguments) == DONE and move == "publish":
            self.by_hand.add(number)

    @rule(evidence=EVIDENCE, passes=st.integers(1, 3))
    def tend(self, evidence, passes):
        change_policy(self.context, "price", evidence)
        for _ in range(passes):
            before = self.listing
            tend_rollouts(self.context.settings)
            self._check_a_pass(before, self.listing)

    @invariant()
    def each_goes_through_its_stages_in_order_and_ends_once(self):
        decisions = self.context.all(self.context.select(Decision).order_by(Decision.id))
        for row in self.rows:
            path = [one.outcome for one in decisions if one.version == row.version]
            self.seen.update(path)
            assert all(later in FOLLOWS.get(earlier, ()) for earlier, later in pairwise([None, *path]))
            assert row.state == path[-1].replace("approved", "shadow")
            if row.ended_at or row.id in self.endings:
                ending = row.state, row.reason, row.ended_at
                assert (row.state in FOLLOWS, self.endings.setdefault(row.id, ending)) == (False, ending)

    @invariant()
    def one_at_most_is_on_trial_and_one_waits(self):
        states = [row.state for row in self.rows]
        assert sum(state in STAGES for state in states) <= 1
        assert states.count("waiting") <= 1

    def teardown(self):
        """Rejecting whatever is left takes every trial off the gateway."""
        for row in self.rows:
            attempt(rollouts.reject, self.context, "price", row.version, Remark())
            self.rejected |= {row.version} if row.state == "full" else set()
        self.tend(WAIT, 1)
        assert Traffic(**self.listing.traffic) == Traffic()

    def _check_a_pass(self, before, after):
        """Calls go only to a version in that stage, and what people did stands unless they rejected it."""
        roles, states = Traffic(**after.traffic), {row.version: row.state for row in self.rows}
        assert states.get(roles.shadow, "shadow") == "shadow"
        assert {states[number] for number in roles.canary} <= {"canary", "full"}
        assert after.state == before.state
        assert after.live_version == before.live_version or before.live_version in self.rejected
        turned_back = {number for number, state in states.items() if state in ("rejected", "rolled-back")}
        assert {one.version for one in after.versions} & turned_back <= self.by_hand
        self.rejected.clear()
        for row in self.rows:
            if row.state in FOLLOWS:
                assert after.state == "published"
                assert after.live_version in (row.previous, row.state == "full" and row.version)


def test_no_order_of_moves_gives_calls_to_a_version_out_of_its_turn(context, tmp_path, monkeypatch, caplog):
    spare_mlflow_s_pauses(monkeypatch)
    add_price(context, VERSIONS, unproven="roll-back")
    put_back, seen = keep_models(context, tmp_path / "models"), set()
    with gateway_of(context):
        play(context, lambda: RollingOut(context, put_back, seen), histories=10, steps=5)
    assert seen >= set(STAGES)
    # The chore outlasts any error, and only logs it.
    assert [record.message for record in caplog.records if record.exc_info] == []


def rejected_when_live(context, listing):
    """As it stands once it has been given the alias, with the calls going to the listing's live version."""
    training = challenge(context, listing)
    context.update(training, verdict=training.verdict | {"held": False})
    context.update(context.first(context.select(Rollout)), state="full")
    rollouts.reject(context, "price", 2, Remark())
    tend_rollouts(context.settings)


def test_a_rejected_version_leaves_the_gateway_while_mlflow_is_away(context, monkeypatch):
    spare_mlflow_s_pauses(monkeypatch)
    rejected_when_live(context, add_price(context))
    assert [one.version for one in get_owned(context, "price").versions] == [1]
    assert rollouts.describe_gate(context, "price").rollout.ended_at is None


def test_a_rejection_that_waits_for_mlflow_does_not_undo_what_a_person_does_next(context, monkeypatch):
    spare_mlflow_s_pauses(monkeypatch)
    rejected_when_live(context, context.update(add_price(context), traffic={"aliases": {"new": 2}}))
    publishing.publish_version(context, "price", Publication(version=2, type="sdk"))
    tend_rollouts(context.settings)
    assert get_owned(context, "price").live_version == 2

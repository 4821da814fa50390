"""An assignment under any plan and any answers. They are written as a collected round leaves them."""

from collections import Counter

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from noria_components.labels.answers import dump_answer, of_class
from noria_core.database.tables import Assignment, Handout
from noria_core.states import HandoutState, ItemState
from noria_pipelines.accounts.users import ensure_admin
from noria_pipelines.labelling import assignments, reviewing, voting
from noria_pipelines.labelling.lookup import Work, change_all
from noria_pipelines.labelling.plans import NewAssignment, Plan
from noria_pipelines.labelling.projects import ensure_project
from tests.furniture import add_dataset
from tests.histories import play
from tests.people import person
from tests.samples import TARGET, customers, saved

ITEMS, MOST_ROUNDS = 4, 30
# For a voter a class, a question or a skip; for a reviewer a verdict on the class that is offered.
REPLIES = st.sampled_from(
    [
        ("a", "accept"),
        ("b", "accept"),
        ("a", "reject"),
        ("b", "reject"),
        HandoutState.FLAGGED,
        HandoutState.SKIPPED,
    ]
)


class Rounds(RuleBasedStateMachine):
    def __init__(self, context, assignment, reviewer):
        super().__init__()
        self.context, self.id, self.reviewer = context, assignment, reviewer

    @property
    def work(self):
        return Work.of(self.context, self.id)

    @initialize(
        copies=st.integers(1, 3),
        election=st.sampled_from(["dawid-skene", "majority"]),
        rate=st.sampled_from([1, 0.5, 0, None]),
    )
    def plan(self, copies, election, rate):
        reviews = [] if rate is None else [{"reviewers": [self.reviewer], "sampling_rate": rate}]
        plan = Plan(
            **self.work.row.plan | {"copies": copies, "max_copies": 3, "rule": election, "reviews": reviews}
        )
        self.context.update(self.context.get(Assignment, self.id), plan=plan.model_dump(mode="json"))
        assert self._open_round()

    @rule(replies=st.lists(REPLIES, min_size=1, max_size=5))
    def play_round(self, replies):
        work = self.work
        if not (row := work.current_round()):
            return
        given = sorted(work.handouts(Handout.round_id == row.id), key=lambda one: (one.item_id, one.person))
        with self.context.writing() as session:
            changes = {
                one.id: self._cast(work, one, replies[at % len(replies)]) for at, one in enumerate(given)
            }
            change_all(session, Handout, changes)
        (voting if row.level is None else reviewing).settle(work, row)
        self._open_round()

    @invariant()
    def nobody_votes_twice_or_reviews_their_own_vote(self):
        counted = self.work.handouts(Handout.counts, Handout.state == HandoutState.ANSWERED)
        assert set(Counter((one.item_id, one.person) for one in counted).values()) <= {1}
        assert all(one.review == (one.person == self.reviewer) for one in counted)

    @invariant()
    def a_label_is_one_that_somebody_gave_and_a_gap_has_a_reason(self):
        items, given = self.work.items(), {(one.item_id, one.answer) for one in self.work.handouts()}
        assert len(items) == ITEMS
        assert all(
            item.answer and (item.id, item.answer) in given for item in items if item.state is ItemState.DONE
        )
        assert all(item.gap for item in items if item.state is ItemState.MISSING)

    def teardown(self):
        """People who then agree bring it to an end."""
        for _ in range(MOST_ROUNDS):
            if self.work.current_round():
                self.play_round([("a", "accept")])
        if self.work.handouts():
            assert {item.state for item in self.work.items()} <= {ItemState.DONE, ItemState.MISSING}

    def _open_round(self):
        while not (work := self.work).current_round():
            work.chance.seed(0)
            if not (voting.give_out(work) or reviewing.give_out(work)):
                return False
        return True

    def _cast(self, work, handout, reply):
        if isinstance(reply, HandoutState):
            return {"state": HandoutState.SKIPPED if handout.review else reply}
        answer = dump_answer(of_class(work.vocabulary.require(reply[0])))
        return {
            "state": HandoutState.ANSWERED,
            "answer": answer,
            "verdict": reply[1] if handout.review else None,
        }


def test_every_assignment_ends_with_a_label_or_a_reason_for_each_item(context, tmp_path):
    ensure_admin(context.settings)
    add_dataset(context, saved(customers(ITEMS).assign(**{TARGET: None}), tmp_path / "a.csv"))
    ensure_project(context, "p")
    people = [person(context, "annotator").username for _ in range(3)]
    reviewer = person(context, "reviewer").username
    new = NewAssignment(
        name="n", project="p", dataset="churn", annotators=people, labels=["a", "b"], start=False
    )
    assignment = assignments.create_assignment(context, new).id
    play(context, lambda: Rounds(context, assignment, reviewer), histories=8, steps=4)

"""What becomes of items between rounds. Answers are written as a collected round leaves them."""

from dataclasses import replace

import pytest
from sqlalchemy import update

from noria_components.labels.answers import dump_answer, of_class
from noria_core.accounts.identity import owner
from noria_core.database.tables import Handout
from noria_core.errors import Conflict
from noria_core.states import HandoutState
from noria_pipelines.accounts.records import AccountChange
from noria_pipelines.accounts.users import change_account, ensure_admin
from noria_pipelines.labelling import assignments, enrolment, history, reviewing, staffing, storing, voting
from noria_pipelines.labelling.lookup import Work
from noria_pipelines.labelling.plans import AssignmentChange, ItemChoice, NewAssignment
from noria_pipelines.labelling.projects import ensure_project
from noria_pipelines.labelling.reports import describe_assignment
from tests.furniture import add_dataset, add_version
from tests.people import person
from tests.samples import TARGET, customers, saved

ROWS = customers(10).assign(**{TARGET: None})


class Board:
    def __init__(self, context, folder):
        self.context = context
        self.ann, self.rev = (person(context, role).username for role in ("developer", "project-admin"))
        add_dataset(context, saved(ROWS, folder / "a.csv"))
        ensure_project(context, "p")

    def begin(self, rate=0.5, **plan):
        review = {"reviewers": [self.rev], "sampling_rate": rate, "pass_rate": 0.8}
        plan = {"annotators": [self.ann], "reviews": [review], "labels": ["a", "b"], "start": False} | plan
        new = NewAssignment(name="n", project="p", dataset="churn", **plan)
        self.id = assignments.create_assignment(self.context, new).id
        assert voting.give_out(self.work)

    @property
    def work(self):
        return Work.of(self.context, self.id)

    @property
    def detail(self):
        return describe_assignment(self.context, self.id)

    def answer(self, *verdicts):
        """The first open handouts get these verdicts, or a vote for each None."""
        work = self.work
        answer = {
            "state": HandoutState.ANSWERED,
            "answer": dump_answer(of_class(work.vocabulary.require("a"))),
        }
        waiting = work.handouts(Handout.round_id == work.current_round().id)
        with self.context.writing() as session:
            for handout, verdict in zip(waiting, verdicts, strict=False):
                session.execute(update(Handout).filter_by(id=handout.id).values(verdict=verdict, **answer))

    def settle(self, *verdicts):
        self.answer(*verdicts)
        row = self.work.current_round()
        (voting if row.level is None else reviewing).settle(self.work, row)
        return self.detail.counts

    def label_all(self, **plan):
        self.begin(**plan)
        self.settle(*[None] * 10)


@pytest.fixture
def board(context, tmp_path):
    ensure_admin(context.settings)
    return Board(context, tmp_path)


@pytest.mark.parametrize(
    ("verdicts", "counts"),
    [
        (["accept"], {"done": 1, "review": 9}),
        (["reject"], {"due": 1, "review": 9}),
        (["accept"] * 4, {"done": 10}),
        (["reject"] * 2, {"due": 10}),
        (["accept"] * 4 + ["reject"], {"done": 9, "due": 1}),
    ],
)
def test_a_batch_is_judged_only_when_the_rest_of_its_sample_could_not_change_that(board, verdicts, counts):
    board.label_all()
    assert reviewing.give_out(board.work)
    assert board.settle(*verdicts) == counts


def test_an_item_that_keeps_coming_back_is_decided_by_a_reviewer(board):
    board.label_all(rate=1)
    for _ in range(reviewing.MAX_RETURNS):
        reviewing.give_out(board.work)
        board.settle(*["reject"] * 10)
        voting.give_out(board.work)
        board.settle(*[None] * 10)
    reviewing.give_out(board.work)
    assert board.settle(*["reject"] * 10) == {"undecided": 10}
    reviewing.give_out(board.work)
    assert board.settle("reject", *["accept"] * 9) == {"done": 9, "missing": 1}


def test_labels_pass_a_level_that_no_longer_samples(board):
    board.label_all()
    change = AssignmentChange(reviews=[{"reviewers": [board.rev], "sampling_rate": 0}])
    assignments.change_assignment(board.context, board.id, change)
    assert reviewing.give_out(board.work)
    assert board.detail.counts == {"done": 10}


def test_votes_outlast_the_only_reviewer(board):
    board.label_all()
    change_account(owner(board.context.settings), board.rev, AccountChange(active=False))
    reviewing.give_out(board.work)
    assert board.detail.gaps == {"no-reviewer": 10}
    assert enrolment.add_items(board.work, ItemChoice()) == 10
    assert (board.detail.counts, len(board.work.votes())) == ({"review": 10}, 10)


def test_labels_of_rows_that_were_replaced_are_reported_and_not_stored(board, tmp_path):
    board.label_all(rate=0)
    add_version(board.context, saved(ROWS[:4], tmp_path / "b.csv"), replace=True)
    storing.store_accepted(board.work)
    assert (board.detail.gaps, board.detail.rounds[0].version) == ({"gone": 6}, 3)


def test_an_open_round_waits_only_while_a_member_could_still_take_something(board):
    board.begin(annotators=[], copies=9, reviews=[])
    row = board.work.current_round()
    with pytest.raises(Conflict, match="mid-round"):
        assignments.change_assignment(board.context, board.id, AssignmentChange(annotators=[board.ann]))
    for name in board.work.members():
        assert staffing.awaits_takers(board.work, row)
        free = {one.item_id: one.id for one in board.work.handouts(Handout.person.is_(None))}
        with board.context.writing() as session:
            session.execute(update(Handout).where(Handout.id.in_(free.values())).values(person=name))
    assert not staffing.awaits_takers(board.work, row)


def test_those_who_take_part_see_no_more_in_the_portal_than_in_label_studio(board):
    board.label_all(rate=1)
    reviewing.give_out(board.work)
    board.answer(*["accept"] * 10)

    def seen_by(actor):
        (found,) = history.item_history(
            replace(board.context, actor=actor), "churn", board.work.items()[0].item
        )
        return [(one.person, one.answer is not None) for one in found.handouts]

    assert seen_by("admin") == [(board.ann, True), (board.rev, True)]
    assert seen_by(board.rev) == [(None, True), (board.rev, True)]
    assert seen_by(board.ann) == [(board.ann, True), (board.rev, False)]

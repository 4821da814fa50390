import shutil
import time

import numpy as np
import pytest

from noria_components.algorithms.lightgbm import LightGBM
from noria_components.algorithms.protocol import Data, Fit, Weights
from noria_components.runtime.manifest import Output
from noria_components.training import search
from noria_components.training.ensemble import Candidate
from noria_components.training.helping import help_search
from noria_components.training.journal import Journal
from noria_components.training.searcher import Surroundings
from noria_components.training.team import Seat, Team

DATA = Data(np.zeros((2, 1)), (0,), np.ones(2), 0, (np.arange(2),))
FIT = Fit(Weights("trees", b"trees", Output(offset=(0,)), 1.0), np.zeros((2, 1)), 1)
STARTS = list(range(len(LightGBM.starts)))


class Member:
    def __init__(self, folder, number, count=2, name="same", patience_s=600, shared="shared"):
        self.team = Team(Seat(folder / shared, number, count), name, patience_s)
        self.journal = Journal(folder / str(number), 0, self.team)

    def begin(self):
        return self.journal.begin("lightgbm", LightGBM())

    def run(self, loss=1.0):
        attempt = self.begin()
        params = LightGBM().suggest(attempt.trial, DATA)
        self.journal.end(attempt, Candidate(attempt.number, "lightgbm", params, loss, FIT))
        return attempt

    def listen(self):
        for finished in self.team.arrivals():
            self.journal.take_in(finished)
        return self.journal.trials


def test_the_starting_settings_run_once_and_every_sampler_learns_from_all_trials(tmp_path):
    members = [Member(tmp_path, number, count=3) for number in range(3)]
    attempts = [member.run() for _ in range(4) for member in members]
    assert sorted(attempt.start for attempt in attempts if attempt.start is not None) == STARTS
    for member, attempt in zip(members, attempts, strict=False):
        assert [trial.number for trial in member.listen()] == list(range(12))
        assert len({str(trial.params) for trial in attempt.trial.study.trials}) == 12


def test_helpers_that_cannot_see_each_other_take_different_starting_settings(tmp_path):
    helpers = [Member(tmp_path, number, count=3, shared=f"node-{number}") for number in (1, 2)]
    starts = [helper.begin().start for helper in helpers for _ in STARTS]
    assert sorted(start for start in starts if start is not None) == STARTS[1:]


def test_shard_0_runs_every_starting_setting_when_no_helper_starts(tmp_path):
    leader = Member(tmp_path, 0, count=8)
    assert [leader.begin().start for _ in range(len(STARTS) + 1)] == [*STARTS, None]


@pytest.mark.parametrize("fate", ["suspended", "killed"])
def test_a_setting_that_a_helper_did_not_finish_goes_back_to_shard_0(tmp_path, monkeypatch, fate):
    leader, helper = Member(tmp_path, 0), Member(tmp_path, 1)
    taken = helper.begin().start
    assert taken not in [leader.begin().start for _ in STARTS]
    if fate == "suspended":
        helper.journal.close()
    else:
        later = time.monotonic() + 601
        monkeypatch.setattr(time, "monotonic", lambda: later)
    assert leader.begin().start == taken


def test_trials_of_another_search_and_damaged_files_are_ignored(tmp_path):
    Member(tmp_path, 1, name="other").run()
    (tmp_path / "shared/same.trial.0123.npz").write_bytes(b"PK\x03\x04 and no more")
    with (tmp_path / "shared/same.trial.4567.npz").open("wb") as file:
        np.savez(file, facts=np.array({"pickled": True}))
    assert Member(tmp_path, 0).listen() == []


def test_a_restarted_shard_has_each_trial_once_with_or_without_its_checkpoint(tmp_path):
    leader = Member(tmp_path, 0)
    leader.run(0.5)
    Member(tmp_path, 1).run(0.25)
    assert leader.listen() == Member(tmp_path, 0).listen()
    shutil.rmtree(tmp_path / "0")
    restarted = Member(tmp_path, 0)
    assert {(trial.shard, trial.score) for trial in restarted.listen()} == {(0, 0.5), (1, 0.25)}
    assert [one.fit.weights.content for one in restarted.journal.candidates] == [b"trees"] * 2
    assert restarted.begin().start == 1


@pytest.mark.parametrize("damage", ["missing", "empty", "partial", "another"])
def test_a_trial_whose_file_did_not_arrive_is_run_again(tmp_path, damage):
    first = Member(tmp_path, 0, count=1)
    first.run(), first.run()
    file, other = tmp_path / "0/trial-1.npz", tmp_path / "0/trial-0.npz"
    content = {"empty": b"", "partial": file.read_bytes()[:-100], "another": other.read_bytes()}
    file.unlink() if damage == "missing" else file.write_bytes(content[damage])
    journal = Journal(tmp_path / "0", 0)
    assert [trial.number for trial in journal.trials] == [one.number for one in journal.candidates] == [0]
    attempt = journal.begin("lightgbm", LightGBM())
    assert (attempt.number, attempt.start) == (2, 1)


def test_only_the_fits_that_may_join_the_blend_are_kept(tmp_path):
    helper = Member(tmp_path, 1)
    for loss in (7, 6, 5, 4, 3, 2, 1, 8):
        helper.run(loss)
    assert not (tmp_path / "1/trial-7.npz").exists()
    for member in (helper, Member(tmp_path, 1), Member(tmp_path, 0)):
        assert len(member.listen()) == 8
        assert [one.loss for one in member.journal.candidates] == [1, 2, 3, 4, 5, 6]


def test_each_helper_has_its_own_count_of_trials_up_to_a_limit_for_all(task, frame, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(search, "load_extension", lambda *_: LightGBM)
    monkeypatch.setattr(search, "_MOST_TRIALS", 2)
    monkeypatch.setattr(search, "_MOST_OF_ALL", 3)
    seats = [Seat(tmp_path / "shared", number, 4) for number in (1, 2, 3)]
    places = [
        Surroundings(tmp_path / str(seat.number), tmp_path, lambda _: None, seat=seat) for seat in seats
    ]
    assert [help_search(*task(frame), around) for around in places] == [2, 1, 0]

import json
import math
from pathlib import Path

import pytest

from noria_components.neural import trials
from noria_components.neural.candidates import Network, Plain
from noria_components.neural.learner import Course
from noria_components.neural.samples import Sample
from noria_components.neural.search import Search
from noria_components.training.records import Diagnostics, Scores, TrainingSpec
from noria_components.training.surroundings import Surroundings
from noria_components.training.suspension import Suspended
from noria_components.training.team import Dismissed, Seat
from noria_core.errors import NoriaError
from tests.components.neural.toys import Toy

SAMPLES = [Sample(str(n), f"{n}.png", Path(str(n)), (4, 4), (), str(n), n == 2) for n in range(3)]
SHORT = Course(epochs=2)


class Killed(BaseException):
    """Nothing catches it, so nothing is saved on the way out."""


@pytest.fixture
def opened(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")

    def opened(name="one", budget_s=3600, shard=0, shards=1):
        spec = TrainingSpec(target="label", kind="any", inputs=("file",), budget_s=budget_s)
        seat, told = Seat(tmp_path / ("shared" if shards > 1 else name), shard, shards), []
        around = Surroundings(tmp_path / name, tmp_path, told.append, seat=seat)
        search = Search(SAMPLES, spec, around, "loss")
        search.around, search.told = around, told
        return search

    return opened


def scripted(name, *losses, course=SHORT, made=None, most_trials=None):
    """A network with a start for each loss, which all of that trial's validations give."""

    def make(trial):
        toy = Toy(losses=[trial.suggest_float("loss", 0, 9)] * 4)
        if made is not None:
            made.append(toy)
        return toy

    return Network(
        name,
        make,
        course,
        [{"loss": loss} for loss in losses],
        len(losses) if most_trials is None else most_trials,
    )


def history(search):
    return [(trial.algorithm, trial.state, trial.score) for trial in search.told[-1].trials]


def finish(search, outputs, *winners):
    scores = Scores(metric="loss", values={"loss": 0}, rows=1)
    return search.finish(
        outputs, winners, test=scores, baseline=scores, diagnostics=Diagnostics(importance={})
    )


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    monkeypatch.setattr("noria_components.training.plots.draw_plots", lambda *_: None)


def test_a_trial_that_lags_behind_other_algorithms_is_pruned_halfway(opened):
    search, made = opened(), []
    winner = search.run([scripted("a", 2, 1), scripted("b", 3), scripted("c", 4, made=made)])
    assert history(search) == [
        ("a", "complete", 2),
        ("b", "complete", 3),
        ("c", "pruned", 4),
        ("a", "complete", 1),
    ]
    assert made[0].steps == 4
    assert (winner.algorithm, winner.number, winner.params) == ("a", 3, {"loss": 1})
    assert len(list(search.folder.glob("*/*.safetensors"))) == 2


def test_the_winner_is_restored_from_its_best_checkpoint(opened, tmp_path):
    search, made = opened(), []

    def make(trial):
        made.append(Toy(losses=[3, 1, 2, 2]))
        return made[-1]

    winner = search.run([Plain("reader", lambda trial: 1.5), Network("net", make, SHORT, most_trials=1)])
    assert search.restore(winner).kernel == made[0].validated[1]
    result = finish(search, tmp_path, winner)
    assert (result.validation_loss, result.train_rows, result.test_rows) == (1, 2, 1)
    leaders = json.loads((tmp_path / "leaderboard.json").read_text())["data"]
    assert [line[:3] for line in leaders[1:]] == [["net", 1, 1], ["reader", 1.5, 0]]


def test_a_network_too_slow_for_the_budget_is_given_up_and_named(opened, tmp_path):
    search, made = opened(), []
    slow = scripted("slow", 0, 0, course=Course(epochs=10**12, least_epochs=10**11), made=made)
    winner = search.run([Plain("head", lambda trial: 5), slow])
    assert (winner.algorithm, winner.plain, [toy.steps for toy in made]) == ("head", True, [4])
    assert finish(search, tmp_path, winner).warnings == ("The budget was too short to try slow.",)


def test_with_no_time_one_network_still_gives_a_model(opened):
    search = opened(budget_s=0.001)
    broken = Network("broken", lambda trial: Toy(losses=[math.nan]), SHORT)
    assert search.run([broken, scripted("a", 2), scripted("b", 1)]).algorithm == "a"
    with pytest.raises(NoriaError, match=r"No trial gave a model.*no number"):
        search.run([broken])


def test_the_leader_of_a_screening_goes_on_from_its_weights(opened):
    search, made = opened(), []
    leader = scripted("b", 1, course=Course(epochs=2, warm_up=0.999), made=made)
    search.run([scripted("a", 2), leader, scripted("c", 3)], screening=0.2)
    assert [name for name, *_ in history(search)] == ["a", "b", "c", "b"]
    assert made[1].validated[0] == pytest.approx(made[0].kernel, abs=0.005)


@pytest.mark.parametrize("stop", [Suspended, Killed])
def test_a_trial_that_is_cut_short_ends_as_if_it_had_not_been(opened, monkeypatch, stop):
    monkeypatch.setattr(trials, "_BETWEEN_SAVES_S", 0)
    monkeypatch.setattr(trials, "_MOST_SAVING", math.inf if stop is Killed else 1e-9)

    def train(search, cut_at=None):
        made = []

        def cut():
            if made[-1].steps == cut_at:
                search.around.suspension.asked.set()
                if stop is Killed:
                    raise Killed

        def make(trial):
            made.append(Toy(trial.suggest_float("lr", 0.005, 0.02), on_step=cut))
            return made[-1]

        first = search.run([scripted("earlier", 1)])
        winner = search.run([Network("net", make, Course(epochs=4, averaged=True), most_trials=1)])
        return made[0].steps, (first, winner, search.restore(winner).kernel, made[0].kernel)

    _, whole = train(opened("whole"))
    with pytest.raises(stop):
        train(opened(), cut_at=7)
    assert train(opened()) == (16 - (6 if stop is Killed else 7), whole)


def test_a_plain_candidate_that_is_cut_short_is_judged_again_and_the_networks_follow(opened):
    def interrupted(trial):
        raise Suspended

    with pytest.raises(Suspended):
        opened().run([Plain("head", interrupted), scripted("a", 1)])
    search = opened()
    search.run([Plain("head", lambda trial: 2), scripted("a", 1)])
    assert history(search) == [("head", "complete", 2), ("a", "complete", 1)]


def test_a_helper_takes_its_share_of_the_starts_and_its_checkpoint_can_win(opened, tmp_path):
    theirs, ours = [], []
    helper, leader = opened("helper", shard=1, shards=3), opened("leader", shards=3)
    helper.run(
        [scripted("a", 3, most_trials=0), scripted("b", 1, made=theirs), scripted("c", 2, most_trials=0)]
    )
    winner = leader.run([scripted("a", 3), scripted("b", 1, made=ours), scripted("c", 2)])
    assert not ours
    assert leader.restore(winner).kernel == theirs[0].validated[0]
    result = finish(leader, tmp_path, winner)
    assert [(one.number, one.algorithm, one.shard) for one in result.trials] == [
        (0, "b", 1),
        (1, "a", 0),
        (2, "c", 0),
    ]
    with pytest.raises(Dismissed):
        helper.tick()


def test_a_helper_that_starts_late_ends_before_the_leader_does(opened):
    leader = opened("leader", shards=2)
    leader.clock._zero -= 3000
    leader.run([Plain("head", lambda trial: 1)])
    assert 0 < opened("helper", shard=1, shards=2).left_s < leader.left_s - 60

import random

import numpy as np
import pytest

from noria_components.capabilities.answers import Segment
from noria_components.capabilities.face import challenges
from noria_components.capabilities.face.actions import Pose, actions_in, pose_of
from noria_components.capabilities.face.challenges import BLINK, LEFT, LIFE_S, RIGHT, Challenges, judged

STEPS = [Segment(start=1, end=2.5, label=LEFT), Segment(start=4, end=5.5, label=BLINK)]


def failures(*seen: tuple[str, float]) -> list[str]:
    actions = [Segment(start=start, end=start + 0.3, label=label) for label, start in seen]
    return [check.name for check in judged(STEPS, actions) if check.result == "failed"]


def test_a_challenge_counts_once():
    issuer = Challenges()
    name, steps = issuer.issue("both", 4)
    assert (issuer.take("made up"), issuer.take(name), issuer.take(name)) == (None, steps, None)


def test_a_challenge_expires():
    now = [0]
    issuer = Challenges(lambda: now[0])
    (early, _), (late, _) = issuer.issue("both", 4), issuer.issue("both", 4)
    now[0] = LIFE_S - 1
    assert issuer.take(early)
    now[0] = LIFE_S + 1
    assert issuer.take(late) is None


def test_a_flood_of_challenges_pushes_out_the_oldest(monkeypatch):
    monkeypatch.setattr(challenges, "_MOST_OPEN", 2)
    issuer = Challenges()
    names = [issuer.issue("both", 2)[0] for _ in range(3)]
    assert [bool(issuer.take(name)) for name in names] == [False, True, True]


@pytest.mark.parametrize(
    ("actions", "labels"), [("both", {BLINK, LEFT, RIGHT}), ("blinks", {BLINK}), ("turns", {LEFT, RIGHT})]
)
def test_steps_are_of_the_actions_that_were_asked_for(actions, labels):
    issuer = Challenges(chance=random.Random(0))
    assert {step.label for _ in range(10) for step in issuer.issue(actions, 4)[1]} == labels


def test_a_recording_of_one_challenge_seldom_fits_another():
    issuer = Challenges(chance=random.Random(0))
    issued = [issuer.issue("both", 4)[1] for _ in range(1001)]
    recordings = ([step.model_copy(update={"start": step.start + 0.6}) for step in steps] for steps in issued)
    pairs = zip(issued[1:], recordings, strict=False)
    assert sum(all(one.result == "passed" for one in judged(*pair)) for pair in pairs) < 15


@pytest.mark.parametrize(
    ("seen", "failed"),
    [
        ([(LEFT, 1.5), (BLINK, 4.5)], []),
        ([(BLINK, 0.5), (LEFT, 1.5), (BLINK, 3), (BLINK, 4.5)], []),
        ([], ["step 1", "step 2"]),
        ([(RIGHT, 1.5), (BLINK, 4.5)], ["step 1", "no other turns"]),
        ([(LEFT, 1.5), (BLINK, 6)], ["step 2"]),
        ([(LEFT, 1.2), (RIGHT, 2), (BLINK, 4.5)], ["no other turns"]),
        ([(LEFT, 1.5), *((BLINK, at) for at in range(1, 6))], ["few other blinks"]),
    ],
)
def test_each_step_must_be_taken_in_its_time(seen, failed):
    assert failures(*seen) == failed


def poses(eyes: dict[int, float], yaws: dict[int, float], ahead: float = 0) -> list[Pose]:
    return [Pose(at / 10, eyes.get(at, 0.3), ahead + yaws.get(at, 0)) for at in range(50)]


@pytest.mark.parametrize("ahead", [0, 25])
def test_blinks_and_turns_are_told_wherever_the_camera_stands(ahead):
    seen = actions_in(poses({15: 0.1, 16: 0.2, 17: 0.1}, {20: 30, 21: 15, 22: 30, 30: -30}, ahead))
    assert [(one.label, one.start, one.end) for one in seen] == [
        (BLINK, 1.5, 1.8),
        (LEFT, 2, 2.3),
        (RIGHT, 3, 3.1),
    ]


def test_a_squint_a_glance_and_eyes_that_stay_shut_are_no_actions():
    assert actions_in(poses({15: 0.22, 48: 0.1, 49: 0.1}, {20: 15})) == actions_in([]) == []


def test_a_mirror_swaps_left_and_right():
    mesh = np.random.default_rng(0).random((478, 3))
    mesh[234], mesh[454] = (0, 0, 0), (10, 0, 10)
    assert (pose_of(0, mesh, False).yaw, pose_of(0, mesh, True).yaw) == pytest.approx((45, -45))

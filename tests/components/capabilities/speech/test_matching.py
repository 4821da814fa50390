"""What needs no model: cutting, matching and the limits."""

import json

import numpy as np
import pytest

from noria_components.capabilities.answers import Segment
from noria_components.capabilities.progress import as_batch
from noria_components.capabilities.speech.cards import VOICE_FILE, VOICES
from noria_components.capabilities.speech.commands import apart
from noria_components.capabilities.speech.keywords import find
from noria_components.capabilities.speech.recognition import pieces
from noria_components.capabilities.speech.synthesis import Speaker, check_phonemes, check_script
from noria_components.capabilities.speech.warping import best_run
from noria_components.runtime.sounds import RATE
from noria_core.errors import Refusal, TooLarge


def found(transcript, keyword, least=0.9):
    """Each word takes a second, and _ is a pause."""
    words = [
        Segment(start=at, end=at + 1, text=word) for at, word in enumerate(transcript.split()) if word != "_"
    ]
    return [(one.start, one.end, one.text) for one in find(words, [keyword, keyword], least)]


@pytest.mark.parametrize(
    ("transcript", "keyword", "mentions"),
    [
        ("A Refund, no refund!", "refund", [(1, 2, "Refund,"), (3, 4, "refund!")]),
        ("the wood cutters came", "Woodcutters", [(1, 3, "wood cutters")]),
        ("my creditcard is lost", "credit card", [(1, 2, "creditcard")]),
        ("a cancelation fee", "cancellation", [(1, 2, "cancelation")]),
        ("take care of the cart", "car", []),
        ("credit _ _ card", "credit card", []),
        ("我 要 腿 款", "退款", [(2, 4, "腿款")]),
        ("办理 5G 套餐。", "５G套餐", [(1, 3, "5G套餐。")]),
        ("我 要 推广", "退款", []),
        ("", "refund", []),
    ],
)
def test_keywords_are_found_with_their_times(transcript, keyword, mentions):
    assert found(transcript, keyword) == mentions


def test_a_likeness_of_one_asks_for_the_same_spelling():
    assert found("a cancelation fee", "cancellation", least=1) == []


def test_a_long_sound_is_cut_in_its_pause_and_loses_nothing():
    samples = np.ones(320 * RATE, np.float32)
    samples[290 * RATE : 291 * RATE] = 0
    (_, first), (start, second) = pieces(samples)
    assert (290 < start < 291, len(first), len(first) + len(second)) == (True, start * RATE, len(samples))


@pytest.mark.parametrize("pace", [0.5, 1, 2])
def test_an_example_is_found_at_another_pace(pace):
    sounds = np.eye(12, dtype=np.float32)
    example, said = np.repeat(sounds[:6], 4, axis=0), np.repeat(sounds[:6], int(4 / pace), axis=0)
    score, first, last = best_run(example, np.concatenate([sounds[6:], said, sounds[6:]]))
    assert score == pytest.approx(1, abs=0.05)
    assert (6 <= first < 6 + 4 / pace, len(said) + 6 - 4 / pace <= last < len(said) + 6) == (True, True)
    assert best_run(example, said[::-1])[0] < 0.5


def test_a_sound_that_is_far_shorter_than_the_example_is_no_match():
    assert best_run(np.ones((20, 1), np.float32), np.ones((3, 1), np.float32))[0] == -np.inf


def test_of_overlapping_commands_only_the_best_is_kept():
    on, off, later = (
        Segment(start=at, end=at + 1, score=score) for at, score in ((0, 0.8), (0.5, 0.9), (1.5, 0.7))
    )
    assert apart([on, off, later]) == [off, later]


@pytest.mark.parametrize(("text", "cause"), [("Hello 世界", 'cannot say "世"'), ("?! 🙂", "no word")])
def test_the_voice_refuses_what_it_cannot_say(text, cause):
    check_script("A café at 5 µm, ＯＫ?")
    with pytest.raises(Refusal, match=cause):
        check_script(text)


def test_a_long_text_is_left_to_a_batch():
    with pytest.raises(TooLarge, match="as a batch"):
        check_phonemes([100] * 30)
    with as_batch(print):
        check_phonemes([100] * 30)
        with pytest.raises(TooLarge, match="full stops"):
            check_phonemes([1001])


def test_a_voice_for_which_piper_would_download_a_model_is_refused(tmp_path):
    (file := tmp_path / VOICES.folder / f"{VOICE_FILE}.json").parent.mkdir(parents=True)
    sizes = {"num_symbols": 1, "num_speakers": 1, "audio": {"sample_rate": RATE}}
    voice = {"espeak": {"voice": "cmn"}, "phoneme_id_map": {}, "phoneme_type": "pinyin"}
    file.write_text(json.dumps(sizes | voice), encoding="utf-8")
    with pytest.raises(Refusal, match="are pinyin, and must be espeak"):
        Speaker(tmp_path)

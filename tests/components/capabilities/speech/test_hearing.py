"""The real models, on what the real voice says."""

import base64
from functools import partial

import numpy as np
import pytest

from noria_components.capabilities.folder import write_folder
from noria_components.capabilities.progress import as_batch
from noria_components.capabilities.speech import cards
from noria_components.runtime import load_model
from noria_components.runtime.sounds import RATE, open_sound
from noria_core.errors import Refusal
from tests import embedded

pytestmark = pytest.mark.frameworks
wav = partial(embedded.wav, rate=RATE)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    def install(card):
        write_folder(card, folder := tmp_path_factory.mktemp(card.name) / "model")
        return load_model(folder)

    return install


@pytest.fixture(scope="module")
def say(installed):
    voice = installed(cards.SYNTHESIS)
    return lambda text, speed=1: open_sound(
        base64.b64decode(voice.predict([{"text": text, "speed": speed}])[0]["audio"])
    )


def hiss(seconds):
    return np.random.default_rng(0).normal(0, 0.002, seconds * RATE)


def test_a_text_sounds_the_same_each_time_and_follows_the_speed(say):
    usual = say("The door is open.")
    assert np.array_equal(usual, say("The door is open."))
    assert len(say("The door is open.", 2)) < 0.8 * len(usual)


def test_a_long_recording_is_transcribed_with_its_times_and_noise_gives_no_words(installed, say):
    model, shares = installed(cards.RECOGNITION), []
    assert model.predict([{"file": wav(50 * hiss(5))}]) == [{"text": "", "segments": []}]
    row = {
        "file": wav(np.concatenate([hiss(305), say("The garden is behind the house."), hiss(2)])),
        "words": True,
    }
    with pytest.raises(Refusal, match="as a batch"):
        model.predict([row])
    with as_batch(shares.append):
        (answer,) = model.predict([row])
    assert (answer["text"].lower().rstrip("."), answer["language"]) == (
        "the garden is behind the house",
        "en",
    )
    assert [word["start"] for word in answer["words"]] == pytest.approx([306] * 6, abs=1.5)
    assert (shares == sorted(shares), 0 < shares[1] < 1) == (True, True)


def test_a_keyword_is_found_when_it_is_said(installed, say):
    file = wav(np.concatenate([say("Good morning."), hiss(4), say("I would like a refund, please.")]))
    model = installed(cards.KEYWORD_SEARCH)
    (mention,) = model.predict([{"file": file, "keywords": ["refund", "invoice"], "language": "en"}])[0][
        "mentions"
    ]
    assert (mention["label"], 5 < mention["start"] < mention["end"] < 7.5) == ("refund", True)
    with pytest.raises(Refusal, match="needs a letter"):
        model.predict([{"file": file, "keywords": ["?"]}])


def test_commands_are_heard_among_other_words_until_they_are_deleted(installed, say):
    model = installed(cards.COMMANDS)
    shelf, said = (
        model.predictor.stockist,
        [(text, speed) for text in ("Lights on.", "Hello computer.") for speed in (0.8, 1.2)],
    )
    entries = [
        shelf.derive("examples", {"command": text, "file": wav(say(text, speed))}) for text, speed in said
    ]
    shelf.restock([(number, "examples", *entry, 0.0) for number, entry in enumerate(entries)], [], None)
    parts = [say("The weather is fine today."), hiss(2), say("Hello computer, what is the time?")]
    row, start = {"file": wav(np.concatenate(parts))}, (len(parts[0]) + len(parts[1])) / RATE
    (match,) = model.predict([row])[0]["matches"]
    assert (match["label"], match["start"]) == ("Hello computer.", pytest.approx(start, abs=0.3))
    shelf.restock([], [2, 3], None)
    assert model.predict([row]) == [{"command": "", "matches": []}]
    for samples, cause in ((50 * hiss(1), "No voice"), (np.concatenate(parts), "command alone")):
        with pytest.raises(Refusal, match=cause):
            shelf.derive("examples", {"command": "x", "file": wav(samples)})

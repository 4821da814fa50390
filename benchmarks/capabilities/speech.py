"""Speech, on the LJ Speech clips, the spoken digits, and made-up sentences and noises."""

import base64
import io
import re
import wave
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.capabilities.direct import Direct
from benchmarks.capabilities.installed import model_of
from benchmarks.figures import Figure, at_most
from noria_components.capabilities.progress import as_batch
from noria_components.capabilities.speech.cards import VOICE_FILE, VOICES
from noria_components.runtime.sounds import RATE, open_sound

SENTENCES = (
    "Your parcel will arrive before noon on Friday.",
    "Please hold the line while we connect your call.",
    "The next train to the airport leaves from the lower platform.",
    "We could not find an account with that number.",
    "Heavy rain is expected in the north this evening.",
    "Turn left at the bridge, and follow the river.",
    "The meeting has moved to the small room upstairs.",
    "Your payment was received, and a receipt is on its way.",
    "The battery is low, so plug in the charger soon.",
    "Would you like to hear these choices again?",
)
SPEAKERS = ("george", "jackson", "lucas", "nicolas", "theo", "yweweler")
# The threshold of commands was chosen on takes 0 to 4.
HALVES, EXAMPLE_TAKES, TEST_TAKES = ("01234", "56789"), (5, 6, 7), (8, 9)


def measure(data: Path, scratch: Path) -> Iterator[Figure]:
    clips = read_clips(data)
    yield from _recognition(clips)
    yield from _keywords(clips)
    yield from commands(data)
    spoken = model_of("speech-synthesis").predict([{"text": text} for text in SENTENCES])
    heard = _transcripts([base64.b64decode(one["audio"]) for one in spoken], language="en")
    yield Figure("speech-synthesis: word error rate when recognised", _error_rate(SENTENCES, heard))


def read_clips(data: Path) -> dict[bytes, str]:
    """Each with its text as printed."""
    with ZipFile(data / "speech/ljspeech.zip") as archive:
        lines = [line.split("|") for line in archive.read("metadata.csv").decode().splitlines()]
        return {archive.read(f"wavs/{name}.wav"): text for name, text, _ in lines}


def wav(samples: np.ndarray) -> bytes:
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        sound.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return file.getvalue()


def _recognition(clips: dict[bytes, str]) -> Iterator[Figure]:
    rate = _error_rate(clips.values(), _transcripts(clips))
    yield at_most("speech-recognition: word error rate on LJ Speech", rate, 0.1)
    times, rng = np.arange(10 * RATE) / RATE, np.random.default_rng(0)
    hiss, hum = rng.normal(size=len(times)), np.sin(100 * np.pi * times)
    beeps = np.sin(880 * np.pi * times) * (times % 1 < 0.5)
    noises = [wav(level * noise) for level in (0.003, 0.2) for noise in (hiss, hum, beeps)]
    yield Figure(
        "speech-recognition: words made up for six noises", len(_words(" ".join(_transcripts(noises))))
    )

    long, starts = 0.001 * rng.normal(size=360 * RATE), np.arange(len(clips)) * 48 + 2
    for start, samples in zip(starts * RATE, map(open_sound, clips), strict=True):
        long[start : start + len(samples)] += samples
    with as_batch(lambda share: None):
        (answer,) = model_of("speech-recognition").predict([{"file": wav(long), "words": True}])
    rate = _error_rate([" ".join(clips.values())], [answer["text"]])
    yield Figure("speech-recognition: word error rate, spread over 6 minutes", rate)
    found = np.array([word["start"] for word in answer["words"]])
    gaps = np.abs(found - starts[:, None]).min(axis=1)
    yield Figure("speech-recognition: median error of a clip's start there, s", float(np.median(gaps)))


def _keywords(clips: dict[bytes, str]) -> Iterator[Figure]:
    """Each clip is searched for every word of five letters or more in any clip."""
    keywords = sorted({word for text in clips.values() for word in _words(text) if len(word) >= 5})
    rows = [{"file": clip, "keywords": keywords, "language": "en"} for clip in clips]
    counts = np.zeros(3)
    for text, answer in zip(clips.values(), model_of("speech-keywords").predict(rows), strict=True):
        said = Counter(word for word in _words(text) if word in keywords)
        found = Counter(mention["label"] for mention in answer["mentions"])
        counts += (said & found).total(), said.total(), found.total()
    yield Figure(f"speech-keywords: recall of {counts[1]:.0f} mentions", counts[0] / counts[1])
    yield Figure("speech-keywords: precision", counts[0] / counts[2])


def commands(data: Path) -> Iterator[Figure]:
    """A speaker gives three examples of five digits. The other five digits must be rejected."""
    model, outcomes, kept = model_of("voice-commands"), Counter(), []
    digits, read = _digits(data), wav(np.concatenate([*map(open_sound, read_clips(data))]))
    for turn, (speaker, known) in enumerate(product(SPEAKERS, HALVES)):
        examples = [
            {"command": digit, "file": digits[digit, speaker, take]}
            for digit in known
            for take in EXAMPLE_TAKES
        ]
        added = [
            (100 * turn + at, "examples", *model.predictor.stockist.derive("examples", one), 0.0)
            for at, one in enumerate(examples)
        ]
        model.predictor.stockist.restock(added, kept, None)
        kept, other = [one[0] for one in added], SPEAKERS[SPEAKERS.index(speaker) - 1]
        asked = [*product("".join(HALVES), [speaker], TEST_TAKES), *product(known, [other], TEST_TAKES)]
        for (digit, who, _), answer in zip(
            asked, model.predict([{"file": digits[one]} for one in asked]), strict=True
        ):
            case = "other words" if digit not in known else "own voice" if who == speaker else "another voice"
            outcomes[case] += 1
            outcomes[case, "right"] += answer["command"] == (digit if digit in known else "")
    for case, verb in (("own voice", "heard"), ("another voice", "heard"), ("other words", "rejected")):
        yield Figure(
            f"voice-commands: {case}, {verb} of {outcomes[case]}", outcomes[case, "right"] / outcomes[case]
        )
    yield Figure(
        "voice-commands: false alarms in 50 s of reading", len(model.predict([{"file": read}])[0]["matches"])
    )
    model.predictor.stockist.restock([], kept, None)


def _digits(data: Path) -> dict[tuple[str, str, int], bytes]:
    with ZipFile(data / "speech/fsdd.zip") as archive:
        parts = {name: Path(name).stem.split("_") for name in archive.namelist()}
        return {(digit, who, int(take)): archive.read(name) for name, (digit, who, take) in parts.items()}


def _transcripts(files, **options) -> list[str]:
    return [
        one["text"]
        for one in model_of("speech-recognition").predict([{"file": file, **options} for file in files])
    ]


def _words(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower())


def _error_rate(said, heard) -> float:
    pairs = [(_words(one), _words(other)) for one, other in zip(said, heard, strict=True)]
    return sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(words) for words, _ in pairs)


def _whisper(weights: Path):
    from noria_components.capabilities.speech.recognition import DECODING, open_whisper

    whisper = open_whisper(weights)
    return lambda row: [*whisper.transcribe(open_sound(row["file"]), row["language"], **DECODING)[0]]


def _direct_text(weights: Path):
    segments = _whisper(weights)
    return lambda row: "".join(segment.text for segment in segments(row)).strip()


def _direct_times(weights: Path):
    segments = _whisper(weights)
    return lambda row: [
        word.start
        for segment in segments(row)
        for word in segment.words
        if _words(word.word) == row["keywords"]
    ]


def _direct_sound(weights: Path):
    from piper import PiperVoice

    from noria_components.capabilities.speech.synthesis import settings
    from noria_components.runtime.sessions import open_file

    voice = PiperVoice.load(file := weights / VOICES.folder / VOICE_FILE)
    voice.session = open_file(file)

    def say(row):
        with wave.open(sound := io.BytesIO(), "wb") as writer:
            voice.synthesize_wav(row["text"], writer, settings(1))
        return sound.getvalue()

    return say


def _clip_rows(data: Path, **options) -> list[dict]:
    return [{"file": clip, "language": "en", **options} for clip in list(read_clips(data))[:2]]


DIRECT = {
    "speech-recognition": Direct(rows=_clip_rows, call=_direct_text, same=lambda answer: answer["text"]),
    "speech-keywords": Direct(
        rows=lambda data: _clip_rows(data, keywords=["printing"]),
        call=_direct_times,
        same=lambda answer: [mention["start"] for mention in answer["mentions"]],
    ),
    "speech-synthesis": Direct(
        rows=lambda data: [{"text": text} for text in SENTENCES[:3]],
        call=_direct_sound,
        same=lambda answer: base64.b64decode(answer["audio"]),
    ),
}

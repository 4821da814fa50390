"""Small sets of texts, images and sounds that a pretrained encoder tells apart."""

import hashlib
import io
import itertools
import wave

import numpy as np
import pandas as pd
from PIL import Image

from noria_components.labels.answers import of_class
from noria_components.neural.samples import Sample

TOPICS = {
    "007": ["my card is lost", "someone stole my card", "I cannot find my card", "the card went missing"],
    "NA": ["what is the weather", "will it rain", "is it sunny", "how cold will it get"],
    "food": ["order a pizza", "I want noodles", "bring me a sandwich", "get some sushi"],
}
_OPENINGS = ["", "hello, ", "quick question: ", "sorry, ", "hi there, "]
_ENDINGS = ["", " today", " this morning"]
PATTERNS = ("noise", "stripes")
PITCHES = {"high": 2000, "low": 300}


def messages():
    rows = [
        (f"{opening}{text}{ending}", topic)
        for topic, texts in TOPICS.items()
        for opening, text, ending in itertools.product(_OPENINGS, texts, _ENDINGS)
    ]
    return pd.DataFrame(rows, columns=["message", "topic"]).assign(channel=["web", "app"] * (len(rows) // 2))


def picture(pattern, seed):
    random = np.random.default_rng(seed)
    pixels = random.integers(0, 256, (1 if pattern == "stripes" else 40, 48, 3), dtype=np.uint8)
    file = io.BytesIO()
    Image.fromarray(np.broadcast_to(pixels, (40, 48, 3))).save(file, "PNG")
    return file.getvalue()


def save_pictures(folder, each=25):
    for pattern, seed in itertools.product(PATTERNS, range(each)):
        (folder / pattern).mkdir(parents=True, exist_ok=True)
        (folder / pattern / f"{seed}.png").write_bytes(picture(pattern, seed))
    return folder


def tone(hertz, seconds=0.3, rate=8000):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def wav(samples, rate=8000):
    """`samples` has a column for each channel, if there are several."""
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((samples[:1].size or 1, 2, rate, 0, "NONE", ""))
        sound.writeframes((samples * 32767).astype("<i2").tobytes())
    return file.getvalue()


def beep(pitch, seed):
    random = np.random.default_rng(seed)
    return wav(tone(PITCHES[pitch] * random.uniform(0.9, 1.1), random.uniform(0.2, 0.6)))


def save_beeps(folder, each=15):
    for pitch, seed in itertools.product(PITCHES, range(each)):
        (folder / pitch).mkdir(parents=True, exist_ok=True)
        (folder / pitch / f"{seed}.wav").write_bytes(beep(pitch, seed))
    return folder


def class_samples(folder, contents, tested=0, group=None):
    """From each class's files. Its first `tested` are for the test."""
    samples = []
    for label, files in contents.items():
        for number, content in enumerate(files):
            (path := folder / hashlib.md5(content).hexdigest()).write_bytes(content)
            name, size = f"{label}/{number}", None if content.startswith(b"RIFF") else Image.open(path).size
            samples.append(Sample(name, name, path, size, of_class(label), group or name, number < tested))
    return samples

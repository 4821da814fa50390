"""Small sets of texts and images that a pretrained encoder tells apart."""

import io
import itertools

import numpy as np
import pandas as pd
from PIL import Image

TOPICS = {
    "007": ["my card is lost", "someone stole my card", "I cannot find my card", "the card went missing"],
    "NA": ["what is the weather", "will it rain", "is it sunny", "how cold will it get"],
    "food": ["order a pizza", "I want noodles", "bring me a sandwich", "get some sushi"],
}
_OPENINGS = ["", "hello, ", "quick question: ", "sorry, ", "hi there, "]
_ENDINGS = ["", " today", " this morning"]
PATTERNS = ("noise", "stripes")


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

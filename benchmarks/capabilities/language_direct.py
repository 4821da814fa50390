"""What the language capabilities' libraries answer by themselves. For a network, they are the tokenizer and
ONNX Runtime on the exported file."""

import csv
import re
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from benchmarks.capabilities.direct import Direct, Row
from benchmarks.capabilities.installed import stock
from noria_components.capabilities.language import models
from noria_components.capabilities.language.classifying import STATEMENTS
from noria_components.capabilities.language.homophones import LEAST_ODDS, sounds
from noria_components.capabilities.language.network import softmax
from noria_components.capabilities.records import Hub
from noria_components.runtime.sessions import open_file

TITLES, QUESTIONS = "text/csl_titles/test.csv", "text/banking77/test.csv"
LABELS = ["cards", "transfers", "exchange rates"]
RISKS = ["My card was stolen.", "I did not make this payment.", "Someone knows my PIN."]

Call = Callable[[Row], Any]


def table(data: Path, name: str) -> list[dict[str, str]]:
    with (data / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def titles(data: Path) -> list[Row]:
    """Paragraphs of twenty."""
    texts = [row["text"] for row in table(data, TITLES) if re.fullmatch("[一-鿿]+", row["text"])]
    return [{"text": "。".join(texts[at : at + 20])} for at in range(0, 400, 20)]


def questions(joined: int = 1, count: int = 6, **options: object) -> Callable[[Path], list[Row]]:
    def rows(data: Path) -> list[Row]:
        texts = [row["text"] for row in table(data, QUESTIONS)[::10]]
        texts = [text for text in texts if re.fullmatch(r"[A-Z][a-z ]+\?", text.replace(" I ", " "))]
        return [{"text": " ".join(texts[at * joined :][:joined]), **options} for at in range(count)]

    return rows


class Opened:
    def __init__(self, weights: Path, model: Hub) -> None:
        self.tokenizer = Tokenizer.from_file(str(weights / model.folder / models.TOKENIZER_FILE))
        self.tokenizer.no_padding()
        self._session = open_file(weights / model.folder / models.NETWORK_FILE)

    def __call__(self, *texts: str) -> Any:
        self.tokens = self.tokenizer.encode(*texts)
        return self._session.run(None, {"input": np.array([self.tokens.ids])})[0][0]


def cut(weights: Path) -> Call:
    import rjieba

    return lambda row: rjieba.cut(row["text"])


def tag(weights: Path) -> Call:
    from HanTa.HanoverTagger import HanoverTagger

    tagger = HanoverTagger(str(files("HanTa") / "morphmodel_en.pgz"))
    return lambda row: tagger.tag_sent(re.findall(r"\w+|\?", row["text"]), taglevel=0)


def name_starts(weights: Path) -> Call:
    network = Opened(weights, models.NAMES)

    def call(row: Row) -> list[int]:
        tags, tokens = network(row["text"]).argmax(axis=1).tolist(), network.tokens
        marked = zip(tags, tokens.tokens, tokens.offsets, strict=True)
        return [start for tag, token, (start, end) in marked if tag % 2 and end and token[:2] != "##"]

    return call


def positive_share(weights: Path) -> Call:
    network = Opened(weights, models.INFERENCE)

    def call(row: Row) -> float:
        pleased, displeased = (softmax(network(row["text"], one)) for one in STATEMENTS[False])
        return float(max(pleased[0], displeased[2]) * (1 - max(displeased[0], pleased[2])))

    return call


def best_label(weights: Path) -> Call:
    network = Opened(weights, models.INFERENCE)
    return lambda row: max(
        LABELS, key=lambda one: network(row["text"], f"This text is about {one}.") @ [1, 0, -1]
    )


def central_sentence(weights: Path) -> Call:
    network = Opened(weights, models.SENTENCES)

    def call(row: Row) -> str:
        parts = re.split(r"(?<=\?) ", row["text"])
        vectors = np.array([network(part) for part in parts])
        return parts[(vectors @ (np.array([len(part) for part in parts]) @ vectors)).argmax()]

    return call


def nearest_risk(weights: Path) -> Call:
    network = Opened(weights, models.SENTENCES)
    risks = np.array([network(text) for text in RISKS])
    return lambda row: float((risks @ network(row["text"])).max())


def best_phrase(weights: Path) -> Call:
    network, tags = Opened(weights, models.SENTENCES), tag(weights)

    def call(row: Row) -> str:
        words, phrases = re.findall(r"\w+|\?", row["text"]), {}
        codes = "".join({"AJ": "a", "OR": "a", "NN": "n", "NP": "n"}.get(one[:2], "-") for one in tags(row))
        for found in re.finditer("a?n{1,3}", codes):
            phrases[" ".join(words[slice(*found.span())])] = None
        whole = network(row["text"])
        return max(phrases, key=lambda phrase: network(phrase) @ whole)

    return call


def amount(weights: Path) -> Call:
    reader, judge = Opened(weights, models.ANSWERS), Opened(weights, models.INFERENCE)

    def call(row: Row) -> list[object]:
        first, last = reader("What is the amount?", row["text"]).argmax(axis=0)
        value = row["text"][reader.tokens.offsets[first][0] : reader.tokens.offsets[last][1]]
        return [value, float(softmax(judge(row["text"], f"The amount is {value}."))[0])]

    return call


def respelt(weights: Path) -> Call:
    tokenizer = Tokenizer.from_file(str(weights / models.CHARACTERS.folder / models.TOKENIZER_FILE))
    session = open_file(weights / models.CHARACTERS.folder / models.NETWORK_FILE)

    def call(row: Row) -> str:
        ids, text = np.array(tokenizer.encode(row["text"]).ids), list(row["text"])
        hidden = np.pad(np.arange(len(text)) % 8 == np.arange(8)[:, None], ((0, 0), (1, 1)))
        outputs = session.run(None, {"input": np.where(hidden, tokenizer.token_to_id(models.MASK), ids)})[0]
        for place, scores in zip(hidden.nonzero()[1], outputs, strict=True):
            if scores.max() - scores[ids[place]] > np.log(LEAST_ODDS):
                best = tokenizer.id_to_token(scores.argmax())
                text[place - 1] = best if sounds(best) & sounds(text[place - 1]) else text[place - 1]
        return "".join(text)

    return call


DIRECT = {
    "keywords": Direct(questions(8, most=1), best_phrase, lambda answer: answer["keywords"][0]["text"]),
    "spelling": Direct(
        lambda data: [
            {"text": f"今天天汽很好我们{where}"} for where in ("去公园散步", "一起去爬山", "出去玩吧")
        ],
        respelt,
        lambda answer: answer["corrected"],
    ),
    "text-fields": Direct(
        lambda data: [
            {"text": f"The amount due is {due} euros.", "fields": ["amount"]} for due in (20, 135, 900)
        ],
        amount,
        lambda answer: [answer["fields"][0].get(name) for name in ("text", "score")],
    ),
    "segmentation": Direct(titles, cut, lambda answer: answer["words"]),
    "parts-of-speech": Direct(
        questions(count=50), tag, lambda answer: [one["tag"] for one in answer["words"]]
    ),
    "entities": Direct(
        lambda data: [{"text": f"{row['text']} I live in Lisbon."} for row in questions(3)(data)],
        name_starts,
        lambda answer: [one["start"] for one in answer["entities"]],
    ),
    "sentiment": Direct(questions(), positive_share, lambda answer: answer["probabilities"]["positive"]),
    "text-labels": Direct(questions(labels=LABELS), best_label, lambda answer: answer["label"]),
    "summary": Direct(questions(8, sentences=1), central_sentence, lambda answer: answer["summary"]),
    "risky-text": Direct(
        questions(threshold=0),
        nearest_risk,
        lambda answer: answer["hits"][0]["score"],
        lambda model, data: stock(model, texts=[{"text": text, "label": "fraud"} for text in RISKS]),
    ),
}

"""The quality of the language capabilities: on public data where it has labels, else on language.toml."""

import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import fmean
from typing import Any

from pypinyin import lazy_pinyin

from benchmarks.capabilities.installed import model_of, stock
from benchmarks.capabilities.language_direct import DIRECT, QUESTIONS, TITLES, table
from benchmarks.figures import Figure
from noria_components.capabilities.language.sentences import has_han, sentences
from noria_components.runtime import Model

__all__ = ["DIRECT", "measure"]

SETS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
LANGUAGES = ("zh", "en")
STARS = {"1": "negative", "2": "negative", "3": "neutral", "4": "positive", "5": "positive"}


def measure(data: Path, scratch: Path) -> Iterator[Figure]:
    for part in PARTS:
        yield from part(data)


def segmentation(data: Path) -> Iterator[Figure]:
    model, right, found = model_of("segmentation"), set(), set()
    for line, (words, _) in enumerate(tagged("zh")):
        right |= {(line, place) for place in places(words)}
        found |= {(line, place) for place in places(ask(model, "".join(words))["words"])}
    yield Figure(f"segmentation, zh: F1 of {len(right)} made-up words", f1(found, right))


def parts_of_speech(data: Path) -> Iterator[Figure]:
    model = model_of("parts-of-speech")
    for language, gap in zip(LANGUAGES, ("", " "), strict=True):
        marks = []
        for words, tags in tagged(language):
            answer = ask(model, gap.join(words))["words"]
            found = dict(zip(places([one["text"] for one in answer]), answer, strict=True))
            right = [(place, tag) for place, tag in zip(places(words), tags, strict=True) if tag != "PUNCT"]
            marks += [found.get(place, {}).get("label") == tag for place, tag in right]
        yield share(f"parts-of-speech, {language}: right cut and tag", marks, "made-up words")


def entities(data: Path) -> Iterator[Figure]:
    model = model_of("entities")
    for language in LANGUAGES:
        right, found = set(), set()
        for line in SETS["entities"][language].splitlines():
            right |= {(line, *name) for name in re.findall(r"\[(\w+) (.+?)]", line)}
            answer = ask(model, re.sub(r"\[\w+ |]", "", line))
            found |= {(line, one["label"], one["text"]) for one in answer["entities"]}
        yield Figure(f"entities, {language}: F1 of {len(right)} names in made-up sentences", f1(found, right))


def sentiment(data: Path) -> Iterator[Figure]:
    model = model_of("sentiment")
    for language in LANGUAGES:
        marks = [ask(model, text)["label"] == label for text, label in labelled(SETS["sentiment"][language])]
        yield share(f"sentiment, {language}: accuracy", marks, "made-up sentences")
    reviews = [row for row in table(data, "tables/clothing_reviews.csv") if row["Review Text"].strip()]
    chosen = balanced([(row["Review Text"], STARS[row["Rating"]]) for row in reviews], 25)
    marks = [(ask(model, text)["label"] == label, label) for text, label in chosen]
    yield share("sentiment, en: accuracy", [mark for mark, _ in marks], "reviews, a third with three stars")
    yield share(
        "sentiment, en: accuracy", [mark for mark, label in marks if label != "neutral"], "other reviews"
    )


def text_labels(data: Path) -> Iterator[Figure]:
    model = model_of("text-labels")
    titles = [(row["text"], row["label"]) for row in table(data, TITLES)]
    questions = [(row["text"], row["category"].replace("_", " ")) for row in table(data, QUESTIONS)]
    intents = random.Random(0).sample(sorted({label for _, label in questions}), 10)
    questions = [pair for pair in questions if pair[1] in intents]
    for name, pairs, each in (("zh, csl_titles", titles, 4), ("en, banking77", questions, 5)):
        labels = sorted({label for _, label in pairs})
        marks = [ask(model, text, labels=labels)["label"] == label for text, label in balanced(pairs, each)]
        yield share(f"text-labels, {name}: accuracy among {len(labels)} labels", marks, "texts")


def keywords(data: Path) -> Iterator[Figure]:
    model = model_of("keywords")
    for language in LANGUAGES:
        marks = []
        for line in SETS["passages"][language].splitlines():
            found = [one["text"].lower() for one in ask(model, plain(line))["keywords"]]
            marks += [any(word in one for one in found) for word in re.findall(r"\[(.+?)]", line)]
        yield share(f"keywords, {language}: within one of the first five", marks, "made-up keywords")


def summary(data: Path) -> Iterator[Figure]:
    model, marks, firsts = model_of("summary"), [], []
    for line in "".join(SETS["passages"].values()).splitlines():
        (right,) = (plain(one.text) for one in sentences(line) if one.text.startswith("*"))
        marks.append(ask(model, plain(line), sentences=1)["summary"] == right)
        firsts.append(line.startswith("*"))
    yield share("summary: the key sentence of five is picked", marks, "made-up passages")
    yield share("summary: the same by taking the first sentence", firsts, "made-up passages")


def spelling(data: Path) -> Iterator[Figure]:
    model, draw = model_of("spelling"), random.Random(0)
    titles, questions = ([row["text"] for row in table(data, name)] for name in (TITLES, QUESTIONS))
    for language, texts, spoil in (("zh", titles, homophone(titles)), ("en", questions, typo)):
        clean = draw.sample(texts, 50)
        mended = [ask(model, spoil(text, draw))["corrected"] == text for text in clean]
        yield share(f"spelling, {language}: restored after one made-up error", mended, "texts")
        kept = [not ask(model, text)["corrections"] for text in clean]
        yield share(f"spelling, {language}: left as published", kept, "texts")


def risky_text(data: Path) -> Iterator[Figure]:
    model = model_of("risky-text")
    stock(model, texts=[{"text": text, "label": label} for text, label in labelled(SETS["risks"]["shelf"])])
    answers = [(ask(model, text)["label"], label) for text, label in labelled(SETS["risks"]["texts"])]
    risky = [found == label for found, label in answers if label != "safe"]
    yield share("risky-text: given its class from four examples", risky, "made-up risky sentences")
    safe = [found == label for found, label in answers if label == "safe"]
    yield share("risky-text: let through", safe, "made-up harmless sentences")


def text_fields(data: Path) -> Iterator[Figure]:
    model = model_of("text-fields")
    for language in LANGUAGES:
        present, absent = [], []
        for line in SETS["fields"][language].splitlines():
            marked, lacking = line.split("|")
            right = dict(re.findall(r"\[(.+?)=(.+?)]", marked))
            answer = ask(model, re.sub(r"\[.+?=|]", "", marked), fields=[*right, lacking])
            *found, last = answer["fields"]
            present += [bare(one.get("text", "")) == bare(right[one["name"]]) for one in found]
            absent.append("text" not in last)
        yield share(f"text-fields, {language}: exact", present, "made-up fields")
        yield share(f"text-fields, {language}: left empty", absent, "fields that the text lacks")


PARTS = (
    segmentation,
    parts_of_speech,
    entities,
    sentiment,
    text_labels,
    keywords,
    summary,
    spelling,
    risky_text,
    text_fields,
)


def ask(model: Model, text: str, **options: object) -> dict[str, Any]:
    return model.predict([{"text": text, **options}])[0]


def share(what: str, marks: Sequence[bool], of: str) -> Figure:
    return Figure(f"{what}, of {len(marks)} {of}", fmean(marks))


def f1(found: set[Any], right: set[Any]) -> float:
    return 2 * len(found & right) / (len(found) + len(right))


def places(words: Sequence[str]) -> list[tuple[int, int]]:
    return list(pairwise(accumulate(map(len, words), initial=0)))


def tagged(language: str) -> Iterator[tuple[tuple[str, ...], ...]]:
    for line in SETS["tagged"][language].splitlines():
        yield tuple(zip(*(word.split("/") for word in line.split()), strict=True))


def labelled(texts: dict[str, str]) -> list[tuple[str, str]]:
    return [(text, label) for label, lines in texts.items() for text in lines.splitlines()]


def balanced(pairs: list[tuple[str, str]], each: int) -> list[tuple[str, str]]:
    draw, labels = random.Random(0), sorted({label for _, label in pairs})
    return [pair for label in labels for pair in draw.sample([one for one in pairs if one[1] == label], each)]


def plain(line: str) -> str:
    return re.sub(r"[][*]", "", line)


def bare(value: str) -> str:
    return re.sub("^(a|the) ", "", value)


def homophone(texts: list[str]) -> Callable[[str, random.Random], str]:
    """Swaps one character for another of these texts with the same syllable, a common one more often."""
    by_sound = defaultdict(list)
    sound = {one: lazy_pinyin(one)[0] for one in set("".join(texts)) if has_han(one)}
    for one in filter(sound.get, "".join(texts)):
        by_sound[sound[one]].append(one)

    def spoil(text: str, draw: random.Random) -> str:
        at = draw.choice([at for at, one in enumerate(text) if len(set(by_sound[sound.get(one)])) > 1])
        return (
            text[:at]
            + draw.choice([one for one in by_sound[sound[text[at]]] if one != text[at]])
            + text[at + 1 :]
        )

    return spoil


def typo(text: str, draw: random.Random) -> str:
    """Drops, doubles, swaps or replaces a letter within a word of four or more."""
    word = draw.choice(list(re.finditer("[A-Za-z]{4,}", text)))
    at = draw.randrange(word.start() + 1, word.end() - 1)
    one, following = text[at : at + 2]
    slips = {following, one * 2 + following, following + one, draw.choice("aeiourstn") + following}
    return text[:at] + draw.choice(sorted(slips - {one + following})) + text[at + 2 :]

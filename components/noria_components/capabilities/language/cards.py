"""The cards of the language capabilities, with their rows and answers."""

from typing import Annotated

from pydantic import AfterValidator, Field

from noria_components.capabilities.answers import Answer, Check, Classified, Item, Span, Value
from noria_components.capabilities.language.models import (
    ANSWERS,
    CHARACTERS,
    INFERENCE,
    NAMES,
    PREPARE,
    SENTENCES,
)
from noria_components.capabilities.protocol import Row, Text
from noria_components.capabilities.records import Capability, Quality, Wheel
from noria_components.capabilities.shelves import Section
from noria_core.records import Input, Name

SAFE = "safe"

_HERE = "noria_components.capabilities.language"
_BOTH = ("zh", "en")
_JIEBA, _HANTA = Wheel(package="rjieba"), Wheel(package="HanTa")


def _distinct(names: list[str]) -> list[str]:
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f'names "{twice[0]}" twice')
    return names


def _with_gap(template: str) -> str:
    if template.count("{}") != 1:
        raise ValueError("must hold {} once, where the label goes")
    return template


ShortText = Annotated[Text, Field(max_length=2000)]
Names = Annotated[list[Name], AfterValidator(_distinct)]


class Passage(Row):
    text: Text


class Opinion(Row):
    text: Annotated[Text, Field(max_length=5000)]


class Draft(Row):
    text: ShortText


class KeywordsWanted(Passage):
    most: int = Field(5, ge=1, le=100, description="How many keywords to give.")


class SummaryWanted(Passage):
    sentences: int = Field(3, ge=1, le=50, description="How many sentences to keep.")


class Choice(Opinion):
    labels: Names = Field(min_length=2, max_length=100, description="In plain words.")
    several: bool = Field(False, description="Judge each label by itself, so that any number may hold.")
    template: Annotated[Name, AfterValidator(_with_gap)] | None = Field(
        None, description="The statement that is tried for each label, with {} in the label's place."
    )


class Suspect(Passage):
    threshold: float = Field(0.5, ge=0, le=1, description="How like an example a sentence must be.")


class FieldsWanted(Row):
    text: Annotated[Text, Field(max_length=1000)]
    fields: Names = Field(min_length=1, max_length=10, description="Their names, in the text's language.")


class OwnWord(Input):
    word: Name = Field(description="A name or term of your own.")


class ListedWord(Input):
    word: Name = Field(description="A word or phrase.")
    label: Name = Field(description="Its class. One of the class safe excuses the listed words within it.")


class Example(Input):
    text: ShortText = Field(description="A typical sentence.")
    label: Name = Field(description="Its class, or safe for a harmless one.")


class Words(Answer):
    words: list[str]


class Word(Span):
    tag: str = Field(description="The tagger's own, finer tag.")


class Tagged(Answer):
    words: list[Word]


class Entities(Answer):
    entities: list[Span]


class Sentiment(Classified):
    confidence: float = Field(description="The label's probability.")


class Keywords(Answer):
    keywords: list[Item]


class Summary(Answer):
    summary: str
    sentences: list[Span]


class Correction(Span):
    label: str = Field(description="What should stand there.")


class Corrected(Answer):
    corrected: str
    corrections: list[Correction]


class Hit(Span):
    label: str
    word: str | None = Field(None, description="The listed word that was found.")
    example: int | None = Field(None, description="The id of the example that it is most like.")


class Screened(Answer):
    label: str
    risky: bool
    hits: list[Hit]
    checks: list[Check]


class Filled(Value):
    start: int | None = None
    end: int | None = None


class Fields(Answer):
    fields: list[Filled]


OWN_WORDS = (Section("words", "Own words", OwnWord),)
RISKS = (
    Section("words", "Listed words", ListedWord, most=100_000, unique=("word",)),
    Section("texts", "Example texts", Example, unique=("text",)),
)

SEGMENTATION = Capability(
    name="segmentation",
    title="Word segmentation",
    summary="Cuts Chinese, English or mixed text into words.",
    group="language",
    model="jieba (jieba-rs)",
    licence="MIT",
    languages=_BOTH,
    quality=(Quality(measure="F1 of words", value=0.94, data="made-up Chinese words", size=168),),
    rules="English, numbers and addresses are cut by rules. Chinese words on the shelf stay whole.",
    row=Passage,
    answer=Words,
    adapter=f"{_HERE}.words:Segmentation",
    example={"text": "南京市长江大桥于1968年建成通车。"},
    weights=(_JIEBA,),
    extra="language",
    shelf=OWN_WORDS,
    small=True,
)
PARTS_OF_SPEECH = Capability(
    name="parts-of-speech",
    title="Parts of speech",
    summary="Marks each word as a noun, a verb, an adjective and so on, with its place in the text.",
    group="language",
    model="jieba (jieba-rs), HanTa",
    licence="MIT, LGPL-3.0-or-later",
    languages=_BOTH,
    quality=(
        Quality(measure="accuracy", value=0.76, data="made-up Chinese words", size=146),
        Quality(measure="accuracy", value=0.95, data="made-up English words", size=111),
    ),
    rules="Numbers, punctuation and symbols are told by rules. Chinese words on the shelf are proper nouns.",
    limits="A Chinese word in the dictionary has one part of speech, whatever its context.",
    row=Passage,
    answer=Tagged,
    adapter=f"{_HERE}.tagging:Tagger",
    example={"text": "我们明天去上海开会。The new pump doesn't leak."},
    weights=(_JIEBA, _HANTA),
    extra="language",
    shelf=OWN_WORDS,
    small=True,
)
ENTITIES = Capability(
    name="entities",
    title="Named entities",
    summary="Finds the names of people, organisations and places.",
    group="language",
    model="bert-base-NER, jieba (jieba-rs)",
    licence="MIT",
    languages=_BOTH,
    quality=(
        Quality(measure="F1", value=0.84, data="names in made-up Chinese sentences", size=40),
        Quality(measure="F1", value=1.0, data="names in made-up English sentences", size=36),
    ),
    rules="A Chinese name and the nouns after it are one organisation if they end in a word such as 公司.",
    limits="English names need their capitals. A Chinese firm's short name is often taken for a person's.",
    subcategory="entities",
    row=Passage,
    answer=Entities,
    adapter=f"{_HERE}.entities:EntityFinder",
    example={"text": "鲁迅曾在北京大学任教。Marie Curie taught at the University of Paris."},
    weights=(NAMES, _JIEBA),
    prepare=PREPARE,
    extra="language",
)
SENTIMENT = Capability(
    name="sentiment",
    title="Sentiment",
    summary="Says whether a text is positive, negative or neutral, and with what confidence.",
    group="language",
    model="mDeBERTa-v3-base-mnli-xnli",
    licence="MIT",
    languages=_BOTH,
    quality=(
        Quality(measure="accuracy", value=0.93, data="made-up Chinese sentences", size=60),
        Quality(measure="accuracy", value=0.73, data="made-up English sentences", size=30),
        Quality(measure="accuracy", value=0.6, data="English clothing reviews, by their stars", size=75),
    ),
    limits="It was not trained on sentiment, and does better in Chinese. Confidence is not calibrated.",
    subcategory="sentiment",
    row=Opinion,
    answer=Sentiment,
    adapter=f"{_HERE}.classifying:SentimentJudge",
    example={"text": "物流很快，质量也比想象的好，下次还会再买。"},
    weights=(INFERENCE,),
    prepare=PREPARE,
)
KEYWORDS = Capability(
    name="keywords",
    title="Keywords",
    summary="Finds the phrases that say most about a text.",
    group="language",
    model="paraphrase-multilingual-MiniLM-L12-v2, jieba (jieba-rs), HanTa",
    licence="Apache-2.0, MIT, LGPL-3.0-or-later",
    languages=_BOTH,
    quality=(
        Quality(
            measure="recall in the first five",
            value=0.71,
            data="keywords of made-up Chinese passages",
            size=24,
        ),
        Quality(
            measure="recall in the first five",
            value=0.79,
            data="keywords of made-up English passages",
            size=24,
        ),
    ),
    rules="Only the text's own noun phrases are ranked.",
    row=KeywordsWanted,
    answer=Keywords,
    adapter=f"{_HERE}.keywords:KeywordFinder",
    example={"text": "Solar panels lose power when dust settles on them. Robots clean the glass."},
    weights=(SENTENCES, _JIEBA, _HANTA),
    prepare=PREPARE,
    extra="language",
)
SUMMARY = Capability(
    name="summary",
    title="Summary",
    summary="Picks the sentences that best stand for a text.",
    group="language",
    model="paraphrase-multilingual-MiniLM-L12-v2",
    licence="Apache-2.0",
    languages=_BOTH,
    quality=(
        Quality(measure="key sentence picked", value=1.0, data="made-up passages of five sentences", size=16),
    ),
    limits="It quotes whole sentences, and writes none of its own.",
    row=SummaryWanted,
    answer=Summary,
    adapter=f"{_HERE}.summaries:Summariser",
    example={
        "text": "昨夜下了雨。暴雨冲毁了进山的公路，交通中断。工程队正在抢修。公路预计周五恢复通行。",
        "sentences": 1,
    },
    weights=(SENTENCES,),
    prepare=PREPARE,
)
TEXT_LABELS = Capability(
    name="text-labels",
    title="Classification into given labels",
    summary="Sorts a text into labels that you name in the call, with no training.",
    group="language",
    model="mDeBERTa-v3-base-mnli-xnli",
    licence="MIT",
    languages=_BOTH,
    quality=(
        Quality(measure="accuracy among 13 labels", value=0.37, data="Chinese paper titles (CSL)", size=52),
        Quality(
            measure="accuracy among 10 labels",
            value=0.56,
            data="English banking questions (Banking77)",
            size=50,
        ),
    ),
    limits="It knows a label only by its name. With examples, train a text scene instead.",
    subcategory="text-classification",
    row=Choice,
    answer=Classified,
    adapter=f"{_HERE}.classifying:LabelChooser",
    example={"text": "主队在加时赛攻入一球，夺得冠军。", "labels": ["体育", "财经", "科技"]},
    weights=(INFERENCE,),
    prepare=PREPARE,
)
SPELLING = Capability(
    name="spelling",
    title="Spelling correction",
    summary="Corrects mistyped English words, and Chinese characters that were typed for their sound.",
    group="language",
    model="bert-base-chinese, SymSpell",
    licence="Apache-2.0, MIT",
    languages=_BOTH,
    quality=(
        Quality(
            measure="texts restored", value=0.54, data="Chinese paper titles with one made-up error", size=50
        ),
        Quality(
            measure="texts restored", value=0.82, data="English questions with one made-up error", size=50
        ),
    ),
    rules="English is checked against a dictionary with word counts. Words on the shelf are never changed.",
    limits="It misses a wrong English word that is spelt right, and Chinese characters that only look alike.",
    row=Draft,
    answer=Corrected,
    adapter=f"{_HERE}.spelling:Corrector",
    example={"text": "今天天汽很好，我们去公园散步。Please send the adress tomorow."},
    weights=(CHARACTERS, Wheel(package="symspellpy")),
    prepare=PREPARE,
    extra="language",
    shelf=OWN_WORDS,
)
RISKY_TEXT = Capability(
    name="risky-text",
    title="Risky text",
    summary="Screens a text against your own word lists, and your own examples of each class of risk.",
    group="language",
    model="paraphrase-multilingual-MiniLM-L12-v2",
    licence="Apache-2.0",
    languages=_BOTH,
    quality=(
        Quality(
            measure="right class from four examples", value=0.75, data="made-up risky sentences", size=24
        ),
        Quality(measure="let through", value=0.83, data="made-up harmless sentences", size=24),
    ),
    rules="Listed words are matched by rules. The model compares sentences with the examples on the shelf.",
    limits="It comes with no lists or classes, and finds nothing until its shelf is filled.",
    subcategory="text-classification",
    row=Suspect,
    answer=Screened,
    adapter=f"{_HERE}.risks:Screener",
    example={"text": "Send me the code from your bank and the prize is yours."},
    weights=(SENTENCES,),
    prepare=PREPARE,
    shelf=RISKS,
)
TEXT_FIELDS = Capability(
    name="text-fields",
    title="Fields from text",
    summary="Finds the words of a text that fill the fields which you name in the call.",
    group="language",
    model="bert-base-chinese, jieba, distilbert-base-cased-distilled-squad, mDeBERTa-v3-base-mnli-xnli",
    licence="MIT, Apache-2.0",
    languages=_BOTH,
    quality=(
        Quality(measure="exact", value=0.8, data="fields of made-up Chinese texts", size=30),
        Quality(measure="exact", value=0.87, data="fields of made-up English texts", size=30),
    ),
    rules="In Chinese, rules over parts of speech propose the values, and the model chooses among them.",
    limits="A field gets at most one value, as it is written in the text.",
    subcategory="entities",
    row=FieldsWanted,
    answer=Fields,
    adapter=f"{_HERE}.fields:FieldFinder",
    example={
        "text": "The flat on Mill Road is let for 950 euros a month, from 1 March.",
        "fields": ["monthly rent", "start date", "phone number"],
    },
    weights=(CHARACTERS, ANSWERS, INFERENCE, _JIEBA),
    prepare=PREPARE,
    extra="language",
)

"""The cards of speech."""

from typing import Annotated, Literal

from pydantic import Field

from noria_components.capabilities.answers import Answer, Segment, Speech
from noria_components.capabilities.protocol import Row, Sound, Text
from noria_components.capabilities.records import Capability, Hub, Quality, Template
from noria_components.capabilities.shelves import Section
from noria_components.tables.schema import AUDIO_CLASSIFICATION
from noria_core.records import Name

WHISPER = Hub(
    repository="openai/whisper-base",
    files=("config.json", "generation_config.json", "model.safetensors", "tokenizer.json"),
)
VOICE_FILE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
VOICES = Hub(repository="rhasspy/piper-voices", files=(VOICE_FILE, f"{VOICE_FILE}.json"))

_HERE = "noria_components.capabilities.speech"
_ON_WHISPER = {
    "group": "speech",
    "subcategory": "speech-recognition",
    "licence": "Apache-2.0, and MIT for Silero VAD",
    "weights": (WHISPER,),
    "prepare": f"{_HERE}.converting:prepare",
    "extra": "speech",
}


class Recording(Row):
    file: Sound
    language: Literal["auto", "en", "zh"] = Field("auto", description="Naming it is faster and surer.")


class Dictation(Recording):
    words: bool = Field(False, description="Whether to give each word's time too.")
    hints: str = Field("", max_length=300, description="Names and terms that may occur, as they are spelt.")


class Transcript(Answer):
    text: str
    language: str | None = None
    segments: list[Segment]
    words: list[Segment] | None = None


RECOGNITION = Capability(
    name="speech-recognition",
    title="Speech recognition",
    summary="Writes down what is said, with the time of each sentence and word. Long files go as batches.",
    model="Whisper base in 8 bits on faster-whisper, with Silero VAD",
    languages=("en", "zh"),
    quality=(Quality(measure="word error rate", value=0.078, data="LJ Speech clips", size=8),),
    rules="Chinese is converted to simplified characters by OpenCC.",
    limits="It does not tell speakers apart. Its Chinese was not measured on human speech.",
    row=Dictation,
    answer=Transcript,
    adapter=f"{_HERE}.recognition:Recogniser",
    **_ON_WHISPER,
)


class Search(Recording):
    keywords: list[Annotated[Text, Field(max_length=100)]] = Field(
        min_length=1, max_length=100, description="Words or phrases."
    )
    least: float = Field(0.9, ge=0.6, le=1, description="How alike the spelling must be, where 1 is equal.")


class Mentions(Answer):
    mentions: list[Segment] = Field(description="`label` is the keyword, and `text` is what was heard.")


KEYWORD_SEARCH = Capability(
    name="speech-keywords",
    title="Keyword search in speech",
    summary="Finds when given words or phrases are said in a recording.",
    model=RECOGNITION.model,
    languages=("en", "zh"),
    quality=(
        Quality(measure="recall", value=0.93, data="words of LJ Speech clips", size=57),
        Quality(measure="precision", value=0.96, data="words of LJ Speech clips", size=55),
    ),
    rules="Keywords are matched with the transcript by their spelling, and Chinese ones by their pinyin.",
    limits="It misses what the recogniser mishears. Its Chinese was not measured on human speech.",
    row=Search,
    answer=Mentions,
    adapter=f"{_HERE}.keywords:Searcher",
    example={"keywords": ["refund"], "language": "en"},
    **_ON_WHISPER,
)


class Example(Row):
    command: Name = Field(description="What is answered when this is heard.")
    file: Sound = Field(description="The command alone, said once, in up to 3 seconds.")


class Utterance(Row):
    file: Sound
    least: float = Field(0.79, ge=0, le=1, description="The likeness that counts. Higher rejects more.")


class Heard(Answer):
    command: str = Field(description="The likeliest one. It is empty if none was heard.")
    matches: list[Segment]


COMMANDS = Capability(
    name="voice-commands",
    title="Voice commands and wake words",
    summary="Hears your own commands or wake word, from three recordings of each, and rejects other words.",
    model="The encoder of Whisper base, with Silero VAD",
    languages=("en",),
    quality=(
        Quality(measure="commands heard", value=0.91, data="spoken digits", size=120),
        Quality(measure="other words rejected", value=0.95, data="spoken digits", size=120),
    ),
    rules="A sound is compared with the workspace's own examples by dynamic time warping.",
    limits="It misses half the commands of a voice that gave no examples, but is no proof of who speaks.",
    row=Utterance,
    answer=Heard,
    adapter=f"{_HERE}.commands:Listener",
    shelf=(Section("examples", "Examples", Example, most=300, folder="command"),),
    **_ON_WHISPER,
)


class Script(Row):
    text: Text
    speed: float = Field(1, ge=0.5, le=2, description="2 is twice as fast.")


class Spoken(Answer):
    audio: Speech
    seconds: float


SYNTHESIS = Capability(
    name="speech-synthesis",
    title="Speech synthesis",
    summary="Reads English text aloud, as a WAV file.",
    group="speech",
    subcategory="speech-synthesis",
    model="Piper, with the voice en_US-ljspeech-medium",
    licence="GPL-3.0-or-later for the package piper-tts. The voice is trained on public-domain recordings",
    languages=("en",),
    quality=(
        Quality(measure="word error rate when recognised", value=0.0, data="made-up sentences", size=10),
    ),
    limits="It has one voice, and speaks no Chinese.",
    row=Script,
    answer=Spoken,
    adapter=f"{_HERE}.synthesis:Speaker",
    example={"text": "Your parcel is on its way."},
    weights=(VOICES,),
    extra="synthesis",
)

GENDER = Template(
    name="speaker-gender",
    title="Speaker gender",
    summary="Tells a speaker's gender from the voice, once it is trained on your own recordings.",
    group="speech",
    kind=AUDIO_CLASSIFICATION,
    classes=("female", "male"),
    advice=(
        "Collect clips of 3 to 10 seconds from at least 30 speakers of each class, with their consent and "
        "as they describe themselves. Group the clips by speaker, or the scores will only show that it "
        "knows the voices. It guesses from a voice, and will be wrong about some people."
    ),
)

AGE_GROUP = Template(
    name="speaker-age-group",
    title="Speaker age group",
    summary="Tells a speaker's age group from the voice, once it is trained on your own recordings.",
    group="speech",
    kind=AUDIO_CLASSIFICATION,
    classes=("child", "young adult", "middle-aged", "senior"),
    advice=(
        "Collect clips of 3 to 10 seconds from at least 50 speakers of each class, with their consent and "
        "over the same microphones or lines. Group the clips by speaker, or the scores will only show that "
        "it knows the voices. Neighbouring groups are often confused, so it is no proof of age."
    ),
)

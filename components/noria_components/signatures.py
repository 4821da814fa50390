"""How rows become an imported graph's tensors, and its outputs answers. This imports no NumPy."""

from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, field_validator, model_validator

from noria_components.answer_fields import Medium
from noria_core.records import Input

CUSTOM = "custom"
"""The kind of a model that no other kind describes: one for video, raw tensors or raw outputs."""
MAX_SIDE = 4096
MAX_FRAMES = 256

Side = Annotated[int, Field(ge=1, le=MAX_SIDE)]
Spread = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Gives = Literal["logits", "probabilities", "labels", "index", "value", "raw"]


class Encoding(Input):
    """What a graph expects of one column. Without one, a number goes in as it is."""

    levels: tuple[str, ...] = Field((), description="A category goes in as its place here, from 0.")
    one_hot: bool = Field(False, description="A category goes in as one number for each level.")
    mean: FiniteFloat = 0.0
    std: Spread = 1.0
    fill: FiniteFloat | None = Field(None, description="Stands for a missing value or an unknown category.")

    @model_validator(mode="after")
    def _has_levels(self) -> Self:
        if self.one_hot and not self.levels:
            raise ValueError("one_hot needs levels")
        if len(set(self.levels)) < len(self.levels):
            raise ValueError("a level is named twice")
        return self


class ImageInput(Input):
    """A pixel goes in as (value / divisor - mean) / std."""

    size: tuple[Side, Side] | None = Field(
        None, description="Width and height, if the graph leaves them open."
    )
    fit: Literal["stretch", "crop", "pad"] = "stretch"
    resize: Side | None = Field(
        None, description="With `crop`: the shorter side before the centre is cut out."
    )
    resample: Literal["nearest", "bilinear", "bicubic", "lanczos"] = "bilinear"
    padding: int = Field(0, ge=0, le=255, description="With `pad`: the grey around the image.")
    colours: Literal["rgb", "bgr", "grey"] | None = None
    channels: Literal["first", "last"] | None = Field(None, description="NCHW or NHWC.")
    divisor: Spread | None = Field(None, description="255 for values from 0 to 1, and 1 for 0 to 255.")
    mean: tuple[FiniteFloat, ...] = Field((0.0,), description="One, or one a channel in the graph's order.")
    std: tuple[Spread, ...] = (1.0,)


class VideoInput(ImageInput):
    """Frames are taken at even distances over the whole video, and each is prepared as an image."""

    frames: int | None = Field(None, ge=1, le=MAX_FRAMES)
    time: Literal["first", "after-channels"] | None = Field(None, description="NTCHW or NTHWC; or NCTHW.")


class LogMel(Input):
    bands: int = Field(80, ge=1, le=512)
    window: int = Field(400, ge=16, le=16384, description="Samples under one Hann window.")
    hop: int = Field(160, ge=8, le=16384, description="Samples from one frame to the next.")
    lowest: float = Field(0, ge=0, description="In Hz.")
    highest: Spread | None = Field(None, description="In Hz. Half of the rate, if not given.")
    mels: Literal["slaney", "htk"] = Field("slaney", description="librosa's filters, or torchaudio's.")
    log: Literal["whisper", "db", "ln"] = Field(description="How the power becomes a level.")
    floor: Spread = Field(1e-10, description="A lower power counts as this.")
    time: Literal["last", "first"] = Field("last", description="Bands by frames, or frames by bands.")
    mean: FiniteFloat = 0.0
    std: Spread = 1.0


class AudioInput(Input):
    """Mono samples from -1 to 1, or their spectrogram."""

    rate: int = Field(ge=1000, le=96_000)
    seconds: Spread | None = Field(None, le=300, description="A sound is cut, or ends in silence.")
    standardise: bool = Field(False, description="Each sound gets the mean 0 and the variance 1.")
    log_mel: LogMel | None = None


class TextInput(Input):
    """One column, which goes in as a string or as the tokens of the model's tokenizer.json."""

    column: str = "text"
    tokens: int | None = Field(None, ge=1, le=8192, description="The rest of a longer text is not read.")


class Signature(Input):
    """What is left out is read from the graph where that leaves no doubt."""

    columns: tuple[str, ...] | dict[str, tuple[str, ...]] = Field(
        (), description="In the order of the graph's inputs, or by the name of each input."
    )
    encodings: dict[str, Encoding] = Field({}, description="By column.")
    image: ImageInput | None = None
    audio: AudioInput | None = None
    video: VideoInput | None = None
    text: TextInput | None = None
    tensors: bool = Field(False, description="A row holds each of the graph's inputs as nested lists.")
    gives: Gives | None = Field(None, description="`index` is a place among the classes, from 0.")
    outputs: tuple[str, ...] = Field((), description="The output that answers. Only `raw` takes several.")

    @field_validator("columns")
    @classmethod
    def _are_named(cls, columns: tuple[str, ...] | dict[str, tuple[str, ...]]) -> object:
        for names in columns.values() if isinstance(columns, dict) else [columns]:
            if not all(names) or len(set(names)) < len(names):
                raise ValueError("each column needs a name of its own")
        return columns

    @model_validator(mode="after")
    def _reads_one_thing(self) -> Self:
        named = [
            one for one in ("columns", "image", "audio", "video", "text", "tensors") if getattr(self, one)
        ]
        if len(named) > 1:
            raise ValueError(f"a model reads one of {' and '.join(named)}, not several")
        return self

    @property
    def takes(self) -> Medium | None:
        return "image" if self.image else "audio" if self.audio else "video" if self.video else None

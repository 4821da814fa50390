"""The pretrained encoders that Noria knows."""

from dataclasses import dataclass

from noria_components.runtime.manifest import ImageEmbeddingStep, SoundEmbeddingStep, TextEmbeddingStep

NETWORK_FILE, TOKENIZER_FILE = "encoder.onnx", "tokenizer.json"


@dataclass(frozen=True)
class TextEncoder:
    name: str  # On the Hugging Face hub.
    tokens: int  # The most that it reads of a text.
    cost_us: float  # A short text alone, on one core.
    token_us: float  # One token among many, on one core.
    quantised: bool = False  # Whether it multiplies in 8 bits, which halves its time on a CPU.

    sources = ("config.json", "model.safetensors", TOKENIZER_FILE)

    def step(self, column: str) -> TextEmbeddingStep:
        return TextEmbeddingStep(
            column=column,
            encoder=self.name,
            network=NETWORK_FILE,
            tokenizer=TOKENIZER_FILE,
            tokens=self.tokens,
        )


@dataclass(frozen=True)
class ImageEncoder:
    name: str
    side: int

    sources = ("config.json", "model.safetensors")

    def step(self, column: str) -> ImageEmbeddingStep:
        return ImageEmbeddingStep(column=column, encoder=self.name, network=NETWORK_FILE, side=self.side)


@dataclass(frozen=True)
class SoundEncoder:
    name: str
    frames: int  # Of one window.

    sources = ("config.json", "model.safetensors")

    def step(self, column: str) -> SoundEmbeddingStep:
        return SoundEmbeddingStep(column=column, encoder=self.name, network=NETWORK_FILE, frames=self.frames)


Encoder = TextEncoder | ImageEncoder | SoundEncoder

ENGLISH = TextEncoder("sentence-transformers/all-MiniLM-L6-v2", 256, 8_000, 400)
MULTILINGUAL = TextEncoder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 128, 13_000, 800)
LARGE_ENGLISH = TextEncoder("sentence-transformers/all-mpnet-base-v2", 256, 30_000, 1_400, quantised=True)
LARGE_CHINESE = TextEncoder("google-bert/bert-base-chinese", 256, 30_000, 1_400, quantised=True)
TEXT_ENCODERS = {one.name: one for one in (ENGLISH, MULTILINGUAL, LARGE_ENGLISH, LARGE_CHINESE)}
THUMBNAILS = ImageEncoder("timm/resnet18.a1_in1k", 128)
PHOTOS = ImageEncoder(THUMBNAILS.name, 224)
# Their vectors join the last three stages of the network. The last knows everyday objects, and the middle
# ones suit what ImageNet lacks, such as land from above or flaws in a surface.
LAST, MIDDLE = "last", "middle"
STAGES = {MIDDLE: (2, 3), LAST: (4,)}
COLUMNS = {MIDDLE: slice(384), LAST: slice(384, None)}
SPEECH = SoundEncoder("openai/whisper-tiny", 1000)

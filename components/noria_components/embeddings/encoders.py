"""The pretrained encoders that Noria knows."""

from dataclasses import dataclass

from noria_components.runtime.manifest import EmbeddingStep, ImageEmbeddingStep, TextEmbeddingStep

NETWORK_FILE, TOKENIZER_FILE = "encoder.onnx", "tokenizer.json"


@dataclass(frozen=True)
class TextEncoder:
    name: str  # On the Hugging Face hub.
    tokens: int  # The most that it reads of a text.
    cost_us: float  # A short text, on one core.

    sources = ("config.json", "model.safetensors", TOKENIZER_FILE)

    def step(self, column: str) -> EmbeddingStep:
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
    cost_us: float

    sources = ("config.json", "model.safetensors")

    def step(self, column: str) -> EmbeddingStep:
        return ImageEmbeddingStep(column=column, encoder=self.name, network=NETWORK_FILE, side=self.side)


Encoder = TextEncoder | ImageEncoder

ENGLISH = TextEncoder("sentence-transformers/all-MiniLM-L6-v2", 256, 8_000)
MULTILINGUAL = TextEncoder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 128, 13_000)
THUMBNAILS = ImageEncoder("timm/resnet18.a1_in1k", 128, 20_000)
PHOTOS = ImageEncoder(THUMBNAILS.name, 224, 44_000)

"""The pretrained text models. A card names those that it needs as its weights, and `PREPARE` exports them."""

from noria_components.capabilities.records import Hub

PREPARE = "noria_components.capabilities.language.exporting:export"
NETWORK_FILE, TOKENIZER_FILE, CONFIG_FILE = "network.onnx", "tokenizer.json", "config.json"
TENSORS_FILE, VOCABULARY_FILE = "model.safetensors", "vocab.txt"
MAX_TOKENS = 384
MASK = "[MASK]"

_FILES = (CONFIG_FILE, TENSORS_FILE, TOKENIZER_FILE)

SENTENCES = Hub(repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", files=_FILES)
INFERENCE = Hub(repository="MoritzLaurer/mDeBERTa-v3-base-mnli-xnli", files=_FILES)
NAMES = Hub(repository="dslim/bert-base-NER", files=(CONFIG_FILE, TENSORS_FILE, VOCABULARY_FILE))
ANSWERS = Hub(repository="distilbert/distilbert-base-cased-distilled-squad", files=_FILES)
CHARACTERS = Hub(repository="google-bert/bert-base-chinese", files=_FILES)

import json

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from tests.embedded import messages

WIDTH, LAYERS = 32, 3
ATTENTION = {
    "bert": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
}


@pytest.fixture(scope="session")
def publish():
    """Writes a tiny encoder with random weights, laid out as on the hub."""

    def publish(folder, family="bert"):
        words = ["[UNK]", "[CLS]", *sorted(set(" ".join(messages()["message"]).split()))]
        numbers = {word: number for number, word in enumerate(words)}
        tokenizer = Tokenizer(models.WordLevel(numbers, "[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", special_tokens=[("[CLS]", 1)])
        folder.mkdir(parents=True)
        tokenizer.save(str(folder / "tokenizer.json"))
        save_file(random_tensors(family, len(words)), folder / "model.safetensors")
        config = {"num_hidden_layers": LAYERS, "num_attention_heads": 4, "layer_norm_eps": 1e-12}
        (folder / "config.json").write_text(json.dumps(config | {"model_type": family}))
        return folder

    return publish


def random_tensors(family, words):
    random = np.random.default_rng(0)
    tables = {"word": words, "position": 300, "token_type": 2}
    tensors = {
        f"embeddings.{name}_embeddings.weight": random.normal(size=(n, WIDTH)) for name, n in tables.items()
    }
    tensors["encoder.relative_attention_bias.weight"] = random.normal(size=(32, 4))
    parts = [*(f"attention.{name}" for name in ATTENTION[family]), "intermediate.dense", "output.dense"]
    names = [
        f"encoder.layer.{layer}.{part}" for layer in range(LAYERS) for part in (*parts, "output.LayerNorm")
    ]
    for name in ("embeddings.LayerNorm", *names):
        tensors[f"{name}.weight"] = (
            np.ones(WIDTH) if "Norm" in name else random.normal(0, 0.1, (WIDTH, WIDTH))
        )
        tensors[f"{name}.bias"] = random.normal(0, 0.1, WIDTH)
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}

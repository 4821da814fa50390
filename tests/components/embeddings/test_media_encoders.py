import json

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from noria_components.embeddings.encoders import PHOTOS, SPEECH, THUMBNAILS
from noria_components.embeddings.export import frozen_graph
from noria_components.embeddings.media import image_encoder, sound_encoder
from noria_components.runtime.sessions import open_session
from noria_core.errors import Refusal
from tests.embedded import tone, wav

BANDS, WIDTH, HEADS = 6, 8, 2


@pytest.mark.parametrize(("side", "encoder"), [(64, THUMBNAILS), (640, PHOTOS)])
def test_the_size_chooses_the_image_encoder(side, encoder):
    assert image_encoder([(side, 10), (side, side), None, (4000, 3000)]) == encoder


@pytest.mark.parametrize(("seconds", "frames"), [(0.4, 100), (3, 500), (11, 1000)])
def test_the_length_chooses_the_window(tmp_path, seconds, frames):
    (tmp_path / "a").write_bytes(wav(tone(440, seconds)))
    (tmp_path / "broken").touch()
    assert sound_encoder(list(tmp_path.iterdir())).frames == frames


def test_the_exported_whisper_computes_what_torchs_own_layer_does_with_its_weights(tmp_path):
    nn, gelu = torch.nn, torch.nn.functional.gelu
    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(WIDTH, HEADS, 4 * WIDTH, 0, "gelu", batch_first=True, norm_first=True)
    first, second = nn.Conv1d(BANDS, WIDTH, 3, padding=1), nn.Conv1d(WIDTH, WIDTH, 3, 2, 1)
    norm, places, attention = nn.LayerNorm(WIDTH), torch.randn(60, WIDTH), layer.self_attn
    for parameter in (*layer.parameters(), *norm.parameters()):
        nn.init.normal_(parameter, std=0.5)
    inner = {"self_attn.out_proj": attention.out_proj, "fc1": layer.linear1, "fc2": layer.linear2}
    inner |= {"self_attn_layer_norm": layer.norm1, "final_layer_norm": layer.norm2}
    parts = {"conv1": first, "conv2": second, "layer_norm": norm} | {
        f"layers.0.{k}": v for k, v in inner.items()
    }
    tensors = {f"{name}.{end}": one for name, part in parts.items() for end, one in part.state_dict().items()}
    for end in ("weight", "bias"):
        for name, one in zip("qkv", getattr(attention, f"in_proj_{end}").chunk(3), strict=True):
            tensors[f"layers.0.self_attn.{name}_proj.{end}"] = one.clone()
    # Whisper has none, as the softmax cancels it.
    del tensors["layers.0.self_attn.k_proj.bias"]
    tensors["embed_positions.weight"] = places
    save_file({f"model.encoder.{name}": one for name, one in tensors.items()}, tmp_path / "model.safetensors")
    sizes = {"d_model": WIDTH, "encoder_attention_heads": HEADS, "encoder_layers": 1}
    (tmp_path / "config.json").write_text(
        json.dumps(sizes | {"num_mel_bins": BANDS, "max_source_positions": 60})
    )

    levels = torch.randn(3, BANDS, 20)
    states = gelu(second(gelu(first(levels)))).transpose(1, 2) + places[:10]
    expected = nn.functional.normalize(norm(layer(states)).amax(dim=1)).detach().numpy()
    (found,) = open_session(frozen_graph(SPEECH, tmp_path)).run(None, {"input": levels.numpy()})
    assert np.allclose(found, expected, atol=1e-4)

    (tmp_path / "model.safetensors").write_text("cut short")
    with pytest.raises(Refusal, match="Download it again"):
        frozen_graph(SPEECH, tmp_path)

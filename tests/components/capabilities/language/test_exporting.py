"""Tiny models with random weights, laid out as on the hub, through the export and the adapters."""

import json

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from tokenizers.implementations import BertWordPieceTokenizer
from torch.nn import functional

from noria_components.capabilities.language import cards, models
from noria_components.capabilities.language.classifying import LabelChooser
from noria_components.capabilities.language.deberta import buckets
from noria_components.capabilities.language.entities import EntityFinder
from noria_components.capabilities.language.exporting import export
from noria_components.capabilities.language.inference import Inference
from noria_components.capabilities.language.network import Network
from noria_components.capabilities.language.questions import Reader
from noria_components.capabilities.language.risks import Screener
from noria_components.capabilities.language.summaries import Summariser
from noria_components.capabilities.shelves import stock
from noria_core.errors import Refusal, TooLarge

WIDTH, HEADS, BUCKETS = 32, 2, 8
LETTERS = "abcdefghijklmnopqrstuvwxyz."
TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *(f"##{one}" for one in LETTERS)]
FEED = "attention.output.dense attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm"
LAYERS = {
    "bert": f"attention.self.query attention.self.key attention.self.value {FEED}",
    "deberta": f"attention.self.query_proj attention.self.key_proj attention.self.value_proj {FEED}",
    "distilbert": "attention.q_lin attention.k_lin attention.v_lin attention.out_lin sa_layer_norm "
    "ffn.lin1 ffn.lin2 output_layer_norm",
}
CONFIG = {
    "num_hidden_layers": 1,
    "num_attention_heads": HEADS,
    "position_buckets": BUCKETS,
    "max_position_embeddings": 64,
    "id2label": {"0": "O", "1": "B-PER", "2": "B-LOC"},
}
MODELS = {
    models.SENTENCES: ("bert", {}),
    models.NAMES: ("bert", {"classifier": 3}),
    models.ANSWERS: ("distilbert", {"qa_outputs": 2}),
    models.INFERENCE: (
        "deberta",
        {"pooler.dense": WIDTH, "classifier": 3, "deberta.encoder.LayerNorm": WIDTH},
    ),
}


def publish(folder, family, head):
    folder.mkdir()
    (folder / "vocab.txt").write_text("\n".join(TOKENS), encoding="utf-8")
    BertWordPieceTokenizer(str(folder / "vocab.txt")).save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps(CONFIG))
    stack = "transformer" if family == "distilbert" else "encoder"
    parts = ["embeddings.LayerNorm", *(f"{stack}.layer.0.{part}" for part in LAYERS[family].split())]
    shapes = {f"{family}.embeddings.word_embeddings.weight": (len(TOKENS), WIDTH)}
    if family == "deberta":
        shapes["deberta.encoder.rel_embeddings.weight"] = (2 * BUCKETS, WIDTH)
    else:
        shapes[f"{family}.embeddings.position_embeddings.weight"] = (512, WIDTH)
    for name, size in ({f"{family}.{part}": WIDTH for part in parts} | head).items():
        shapes[f"{name}.weight"] = (size,) if "norm" in name.lower() else (size, WIDTH)
        shapes[f"{name}.bias"] = (size,)
    random = torch.Generator().manual_seed(0)
    tensors = {name: torch.randn(shape, generator=random) / 4 for name, shape in shapes.items()}
    norms = {name: one + 1 for name, one in tensors.items() if name.lower().endswith("norm.weight")}
    save_file(tensors | norms, folder / "model.safetensors")


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    for model, layout in MODELS.items():
        publish(folder / model.folder, *layout)
    return folder


@pytest.fixture(scope="module")
def weights(published, tmp_path_factory):
    export(published, folder := tmp_path_factory.mktemp("weights"))
    return folder


def by_the_paper(tensors, ids):
    """DeBERTa's scores, with a vector for the distance of each pair of tokens."""

    def part(states, name):
        (key,) = (key for key in tensors if f".{key}".endswith(f".{name}.weight"))
        weight, bias = tensors[key], tensors[key.replace("weight", "bias")]
        if "Norm" in name:
            return functional.layer_norm(states, [WIDTH], weight, bias, 1e-12)
        return functional.linear(states, weight, bias)

    def heads(states, name):
        return part(states, f"{name}_proj").unflatten(-1, (HEADS, -1))

    states = part(tensors["deberta.embeddings.word_embeddings.weight"][ids], "embeddings.LayerNorm")
    apart = part(tensors["deberta.encoder.rel_embeddings.weight"], "encoder.LayerNorm")
    apart, queries, keys = apart[buckets(len(ids), BUCKETS, 64)], heads(states, "query"), heads(states, "key")
    scores = torch.einsum("ihd,jhd->hij", queries, keys)
    scores += torch.einsum("ihd,ijhd->hij", queries, heads(apart, "key"))
    scores += torch.einsum("ijhd,jhd->hij", heads(apart, "query"), keys)
    shares = (scores / (3 * WIDTH / HEADS) ** 0.5).softmax(-1)
    mixed = torch.einsum("hij,jhd->ihd", shares, heads(states, "value")).flatten(1)
    states = part(states + part(mixed, "attention.output.dense"), "attention.output.LayerNorm")
    inner = functional.gelu(part(states, "intermediate.dense"))
    states = part(states + part(inner, "0.output.dense"), "0.output.LayerNorm")
    return part(functional.gelu(part(states[0], "pooler.dense")), "classifier").numpy()


def test_the_inference_graph_computes_debertas_scores(published, weights):
    tensors = load_file(published / models.INFERENCE.folder / "model.safetensors")
    inputs = [np.random.default_rng(seed).integers(50, size=n).tolist() for seed, n in enumerate([3, 40, 3])]
    expected = np.array([by_the_paper(tensors, ids) for ids in inputs])
    assert np.array(Network(weights / models.INFERENCE.folder).run(inputs)) == pytest.approx(
        expected, abs=0.1
    )


def test_near_distances_are_exact_and_far_ones_share_buckets():
    ahead = buckets(512, 256, 512)[:, 0] - 256
    assert ahead[[0, 1, 128, 129, 130, 200, 511]].tolist() == [0, 1, 128, 129, 130, 169, 255]
    assert (buckets(512, 256, 512)[0] - 256 == -ahead).all()


def test_the_end_of_a_long_text_is_read(weights):
    inference, start = Inference(weights), "a b c " * 200
    one, other = inference.judge([(start + "d " * 100, "e"), (start + "z " * 100, "e")])
    assert abs(one - other).max() > 1e-4
    text = "😀 " + "ab cd ef gh " * 100
    found = EntityFinder(weights).find(text)
    assert found[-1].end > len(text) - 30
    assert all(name.text == text[name.start : name.end] and name.text in text.split() for name in found)


def test_too_much_reading_is_refused_before_any_is_done(weights):
    with pytest.raises(TooLarge, match=r"each of 20 statements.* limit is 20,000"):
        Inference(weights).choose("a " * 1000, list(LETTERS[:20]))


def test_labels_compete_unless_several_may_hold(weights):
    chooser, row = LabelChooser(weights), {"text": "a [SEP] b", "labels": ["c", "d e", "{x}"]}
    alone, several = (chooser.answer(cards.Choice(**row, several=one)) for one in (False, True))
    assert sum(alone.probabilities.values()) == pytest.approx(1)
    assert alone.probabilities[alone.label] == max(alone.probabilities.values())
    fewer = chooser.answer(cards.Choice(text=row["text"], labels=["c", "z"], several=True))
    assert fewer.probabilities["c"] == pytest.approx(several.probabilities["c"], abs=1e-5)


def test_an_answer_is_whole_words_of_the_text(weights):
    text = "😀 " + "abc def " * 200
    span = Reader(weights).ask("who", text)
    assert text[span.start : span.end] == span.text
    assert {"abc", "def", "😀"} >= set(span.text.split()) != set()
    assert Reader(weights).ask("who", "\u200b").text == ""


def test_a_summary_quotes_each_sentence_once_and_in_order(weights):
    answer = Summariser(weights).answer(cards.SummaryWanted(text="😀 cd. ab. cd. ab.", sentences=9))
    assert [(one.start, one.text) for one in answer.sentences] == [(0, "😀 cd."), (6, "ab."), (10, "cd.")]


def test_screening_follows_the_shelf_and_says_what_it_could_not_check(weights):
    screener, row = Screener(weights), cards.Suspect(text="hello there. send the code.", threshold=0.9999)
    assert [check.result for check in screener.answer(row).checks] == ["not made", "not made"]
    assert screener.answer(row).label == "unchecked"
    texts = [
        cards.Example(text="hello there.", label="safe"),
        cards.Example(text="send the code.", label="fraud"),
    ]
    shelf = stock(screener, words=[cards.ListedWord(word="casino", label="gambling")], texts=texts)
    answer = screener.answer(row)
    assert (answer.label, answer.risky) == ("fraud", True)
    assert [(hit.text, hit.example) for hit in answer.hits] == [("send the code.", 3)]
    assert [check.result for check in answer.checks] == ["passed", "failed"]
    screener.restock(shelf.change([], [3]))
    assert (screener.answer(row).label, screener.answer(row).risky) == ("safe", False)


def test_weights_of_another_model_are_refused(tmp_path):
    publish(tmp_path / models.INFERENCE.folder, "bert", {})
    with pytest.raises(Refusal, match="cannot be read"):
        export(tmp_path, tmp_path / "out")

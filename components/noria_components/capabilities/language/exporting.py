"""Turns the published text models into ONNX when they are installed, so that serving needs no torch."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer
from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer

from noria_components.capabilities.language import models
from noria_components.capabilities.language.deberta import DebertaGraph
from noria_components.capabilities.records import Hub
from noria_components.embeddings.bert import Bert, Tensors, bert_of, reading
from noria_components.embeddings.bert_graph import Graph, bert_graph

_AS_BERT = {
    "deberta.": "",
    "_proj.": ".",
    "distilbert.": "",
    "transformer.": "encoder.",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}
_IN_ENCODER = ("embeddings.", "encoder.layer.")


def export(published: Path, weights: Path) -> None:
    """Each of the text models that lies in `published`."""
    for model, write in _WRITERS.items():
        source, folder = published / model.folder, weights / model.folder
        if source.is_dir():
            folder.mkdir(parents=True, exist_ok=True)
            with reading(source) as (config, tensors):
                (folder / models.NETWORK_FILE).write_bytes(write(as_bert(config, tensors), config, source))
            shutil.copyfile(source / models.CONFIG_FILE, folder / models.CONFIG_FILE)
            if models.TOKENIZER_FILE in model.files:
                shutil.copyfile(source / models.TOKENIZER_FILE, folder / models.TOKENIZER_FILE)
            else:
                tokenizer = BertWordPieceTokenizer(str(source / models.VOCABULARY_FILE), lowercase=False)
                tokenizer.save(str(folder / models.TOKENIZER_FILE))


def as_bert(config: Mapping[str, Any], published: Tensors) -> Bert:
    """Also from DistilBERT and DeBERTa. The tensors outside the encoder keep their published names."""
    tensors = {_renamed(name): tensor for name, tensor in published.items()}
    nothing = np.zeros((models.MAX_TOKENS, tensors["embeddings.LayerNorm.bias"].size), np.float32)
    lacking = {f"embeddings.{table}_embeddings.weight": nothing for table in ("position", "token_type")}
    distilled = {"num_hidden_layers": config.get("n_layers"), "num_attention_heads": config.get("n_heads")}
    settings = {**distilled, "layer_norm_eps": 1e-12, **config, "model_type": "bert"}
    bert = bert_of(settings, lacking | tensors, models.MAX_TOKENS)
    head = {name: one.astype(np.float32) for name, one in tensors.items() if not name.startswith(_IN_ENCODER)}
    return replace(bert, tensors={**bert.tensors, **head})


def _renamed(name: str) -> str:
    for theirs, berts in _AS_BERT.items():
        name = name.replace(theirs, berts)
    return name


def _dense(graph: Graph, bert: Bert, states: str, name: str) -> str:
    """A head is small, and keeps its full precision."""
    product = graph.add("MatMul", states, bert.tensors[f"{name}.weight"].T)
    return graph.add("Add", product, bert.tensors[f"{name}.bias"])


def _each_token(bert: Bert, head: str) -> bytes:
    graph = Graph(bert, quantised=True)
    return graph.written(_dense(graph, bert, graph.states(), head), ["texts", "tokens", "scores"])


def inference_graph(bert: Bert, config: Mapping[str, Any], quantised: bool) -> bytes:
    graph = DebertaGraph(bert, quantised, config)
    first = graph.add("Gather", graph.states(), np.array(0), axis=1)
    pooled = graph.gelu(_dense(graph, bert, first, "pooler.dense"))
    return graph.written(_dense(graph, bert, pooled, "classifier"), ["texts", "scores"])


def _masks(bert: Bert, _: Mapping[str, Any], source: Path) -> bytes:
    """It scores the whole vocabulary, and so only at the masks, of all texts in their order."""
    graph, head = Graph(bert, quantised=True), "cls.predictions"
    mask = Tokenizer.from_file(str(source / models.TOKENIZER_FILE)).token_to_id(models.MASK)
    places = graph.add("Transpose", graph.add("NonZero", graph.add("Equal", "input", np.array(mask))))
    states = _dense(graph, bert, graph.add("GatherND", graph.states(), places), f"{head}.transform.dense")
    states = graph.norm(graph.gelu(states), f"{head}.transform.LayerNorm")
    scores = graph.add("Gemm", states, bert.tensors["words"], bert.tensors[f"{head}.bias"], transB=1)
    return graph.written(scores, ["masks", "scores"])


_WRITERS: dict[Hub, Callable[[Bert, Mapping[str, Any], Path], bytes]] = {
    models.SENTENCES: lambda bert, *_: bert_graph(bert, quantised=False),
    models.INFERENCE: lambda bert, config, _: inference_graph(bert, config, quantised=True),
    models.NAMES: lambda bert, *_: _each_token(bert, "classifier"),
    models.ANSWERS: lambda bert, *_: _each_token(bert, "qa_outputs"),
    models.CHARACTERS: _masks,
}

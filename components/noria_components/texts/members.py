"""What a text trial has learnt, and how the blend's members become the steps and weights of a model."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

import numpy as np

from noria_components.algorithms.linear import head_weights, outputs_of
from noria_components.algorithms.logistic import Floats, Head
from noria_components.algorithms.protocol import Weights
from noria_components.embeddings.encoders import NETWORK_FILE, TEXT_ENCODERS, TOKENIZER_FILE, TextEncoder
from noria_components.embeddings.store import encoder_files, published
from noria_components.runtime.arrays import Arrays, save_array, save_arrays
from noria_components.runtime.manifest import NgramStep, Step
from noria_components.runtime.ngrams import Vocabulary
from noria_components.training.preprocessing import Prepared

_NGRAMS_FILE = "ngrams.npz"
_TUNED = "tuned/"


@dataclass(frozen=True)
class Learnt:
    """Logits are the n-grams' scores plus the head's, on the vector of the encoder."""

    head: Head
    ngrams: Floats | None = None
    encoder: TextEncoder | None = None
    tuned: Mapping[str, Floats] = field(default_factory=dict)  # The encoder's tensors that have changed.
    kernel: Mapping[str, Floats] = field(default_factory=dict)  # With it, the head reads likenesses.

    def weights(self, factor: float, cost_us: float) -> Weights:
        """As a trial keeps it. It names its encoder, as a resumed search may have chosen another."""
        plain = head_weights(self.head, factor)
        large = {f"{_TUNED}{name}": tensor for name, tensor in self.tuned.items()}
        large |= {} if self.ngrams is None else {"ngrams": outputs_of(self.ngrams)}
        content = save_arrays(
            head=outputs_of(self.head.weight),
            **self.kernel,
            encoder=np.array(self.encoder.name if self.encoder else ""),
            **{name: tensor.astype(np.float16) for name, tensor in large.items()},
        )
        return replace(
            plain,
            format="kernel" if self.kernel else "linear",
            content=content,
            cost_us=plain.cost_us + cost_us,
        )


def encoder_of(weights: Weights) -> TextEncoder | None:
    return TEXT_ENCODERS.get(str(_opened(weights)["encoder"]))


def assemble(
    column: str, vocabulary: Vocabulary | None, members: Sequence[Weights], shares: Sequence[float]
) -> tuple[list[Prepared], list[Weights]]:
    """Members share one table of n-grams and one run of a frozen encoder. A tuned one has its own."""
    stored = [_opened(weights) for weights in members]
    steps: dict[str, Prepared] = {}
    blocks: list[dict[str, Floats]] = [{} for _ in members]
    if vocabulary and (users := [at for at, one in enumerate(stored) if "ngrams" in one]):
        total = sum(shares[at] for at in users)
        scales = {at: members[at].output.scale for at in users}
        scores = sum(stored[at]["ngrams"] * np.float32(scales[at] * shares[at] / total) for at in users)
        table = save_arrays(
            keys=vocabulary.keys, rarity=vocabulary.rarity, scores=np.asarray(scores, np.float16)
        )
        steps["ngrams"] = _prepared(NgramStep(column=column, table=_NGRAMS_FILE), {_NGRAMS_FILE: table})
        for at in users:
            blocks[at]["ngrams"] = np.eye(len(members[at].output.offset)) / scales[at]
    for at, one in enumerate(stored):
        if encoder := encoder_of(members[at]):
            tuned = {name.removeprefix(_TUNED): one[name] for name in one if name.startswith(_TUNED)}
            name = f"tuned-{at}" if tuned else "frozen"
            if name not in steps:
                steps[name] = _tuned(column, encoder, tuned, name) if tuned else _frozen(column, encoder)
            blocks[at][name] = (
                one["head"] if "centre" not in one else np.zeros((len(one["centre"]), one["head"].shape[1]))
            )
    zeros = {name: np.zeros_like(block) for own in blocks for name, block in own.items()}
    start = sum(len(zeros[name]) for name in takewhile(lambda name: name != "frozen", steps))
    written = [
        replace(
            weights,
            content=save_arrays(**one, start=np.array(start))
            if weights.format == "kernel"
            else save_array(np.vstack([own.get(name, zeros[name]) for name in steps])),
        )
        for weights, one, own in zip(members, stored, blocks, strict=True)
    ]
    return list(steps.values()), written


def _frozen(column: str, encoder: TextEncoder) -> Prepared:
    return _prepared(encoder.step(column), encoder_files(encoder))


def _tuned(column: str, encoder: TextEncoder, tuned: Mapping[str, Floats], name: str) -> Prepared:
    from noria_components.embeddings.bert import read_bert
    from noria_components.embeddings.bert_graph import bert_graph

    source = published(encoder)
    bert = read_bert(source, encoder.tokens)
    tensors = {**bert.tensors, **{part: tensor.astype(np.float32) for part, tensor in tuned.items()}}
    network, tokenizer = f"{name}-{NETWORK_FILE}", f"tuned-{TOKENIZER_FILE}"
    files = {
        network: bert_graph(replace(bert, tensors=tensors), encoder.quantised),
        tokenizer: (source / TOKENIZER_FILE).read_bytes(),
    }
    step = encoder.step(column).model_copy(update={"network": network, "tokenizer": tokenizer})
    return _prepared(step, files)


def _prepared(step: Step, files: dict[str, bytes]) -> Prepared:
    return Prepared(step, np.empty((0, 0)), files=files)


def _opened(weights: Weights) -> Arrays:
    """An array is read only when it is asked for, as a tuned encoder has large ones."""
    stored: Arrays = np.load(io.BytesIO(weights.content), allow_pickle=False)
    return stored

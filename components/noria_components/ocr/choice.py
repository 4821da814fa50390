"""Compares readers on the validation images, through the runtime. The pretrained one is the one to beat."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from optuna.trial import BaseTrial, FixedTrial
from scipy import special

from noria_components.kinds.reading import PRETRAINED
from noria_components.neural.candidates import Plain
from noria_components.neural.samples import Sample
from noria_components.ocr.conventions import fit_spelling
from noria_components.ocr.evaluation import Readings, read_all
from noria_components.ocr.parts import Part, pack, pretrained_finder, pretrained_recogniser
from noria_components.ocr.truth import Line
from noria_components.runtime import Model
from noria_components.runtime.ocr.spelling import Spelling
from noria_components.training.records import Params

_CONFIDENCE = 0.95
# Few groups prove nothing by a test. Half the errors, and this many fewer, are still no chance.
_CLEAR_GAIN = 30


@dataclass(frozen=True)
class Reader:
    recogniser: Part
    finder: Part | None

    @property
    def name(self) -> str:
        return "+".join(part.algorithm for part in (self.finder, self.recogniser) if part)


class Jury:
    """Whatever takes time is done when first needed, so that a resumed search goes straight to its trial."""

    def __init__(
        self, validation: Sequence[Sample], pages: bool, examples: Iterable[Line], tick: Callable[[], None]
    ) -> None:
        """`examples` are training lines, which show how the labels are written."""
        self._validation, self._pages, self._examples, self._tick = validation, pages, examples, tick
        self._readings: dict[tuple[bytes, ...], Readings] = {}

    def candidate(self) -> Plain:
        """The pretrained reader as it is, and then writing as the labels do."""
        starts = ({"spelling": False}, {"spelling": True})
        return Plain(PRETRAINED, lambda trial: self._loss(self._pretrained(trial)), starts)

    def entry(self, reader: Reader) -> Plain:
        return Plain(reader.name, lambda _: self._loss(reader))

    def pretrained(self, params: Params) -> Reader:
        return self._pretrained(FixedTrial(params))

    def readings(self, reader: Reader) -> Readings:
        manifest, files = pack(reader.recogniser, reader.finder)
        if (key := tuple(files.values())) not in self._readings:
            self._readings[key] = read_all(Model(manifest, files), self._validation, self._tick)
        return self._readings[key]

    def _loss(self, reader: Reader) -> float:
        return self.readings(reader).scores().loss

    def _pretrained(self, trial: BaseTrial) -> Reader:
        spelling = self._spelling if trial.suggest_categorical("spelling", (False, True)) else Spelling()
        return Reader(pretrained_recogniser(spelling), pretrained_finder() if self._pages else None)

    @cached_property
    def _spelling(self) -> Spelling:
        model, pairs = Model(*pack(pretrained_recogniser(Spelling()), None)), []
        for line in self._examples:
            self._tick()
            pairs.append((model.predict([{"file": line.path}])[0]["text"], line.text))
        return fit_spelling(pairs)


def is_clearly_better(new: Readings, old: Readings) -> bool:
    """A paired t-test over the groups, since the lines of one document go right or wrong together."""
    gains, before = Counter[str](), old.errors()
    for sample, earlier, now in zip(old.samples, before, new.errors(), strict=True):
        gains[sample.group] += earlier - now
    if gains.total() >= max(_CLEAR_GAIN, sum(before) / 2):
        return True
    if len(gains) < 2:
        return False
    each = np.array(list(gains.values()))
    margin = special.stdtrit(len(each) - 1, _CONFIDENCE) * each.std(ddof=1) / np.sqrt(len(each))
    return bool(each.mean() > margin)

"""Scores the pretrained reader, trains recognisers and finders against it, and makes a model of the best."""

import itertools
import random
import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from noria_components.kinds.reading import FINDERS, PRETRAINED, RECOGNISERS
from noria_components.neural.candidates import Winner
from noria_components.neural.samples import Sample
from noria_components.neural.search import Search
from noria_components.neural.splitting import split
from noria_components.ocr import finding, recognisers
from noria_components.ocr.choice import Jury, Reader, is_clearly_better
from noria_components.ocr.evaluation import METRIC, read_all, unseeing
from noria_components.ocr.learner import Lessons, LineLearner
from noria_components.ocr.parts import Part, pack
from noria_components.ocr.truth import Line, is_page, lines_of, true_text
from noria_components.runtime import Model
from noria_components.training.records import Scores, TrainingResult, TrainingSpec
from noria_components.training.surroundings import Surroundings
from noria_core.errors import Refusal
from noria_core.files import write_atomically

_LINE_S, _PAGE_S = 0.03, 1.5  # About what the pretrained reader takes on one core.
# For each second of the budget: lines to validate on, lines that show the labels' spelling, lines to learn.
_VALIDATED, _SPELT, _LEARNT = 1.0, 0.5, 100
_FEWEST_LINES, _MOST_LINES, _FEWEST_PAGES = 60, 1000, 3
# With less time to train a recogniser, or a finder too, they come nowhere near the pretrained reader.
_RECOGNISER_S, _BOTH_S = 60, 240
_BLIND = 0.9  # The loss of a finder that is hardly better than none.
_EXPORT_S = 3.0
_SCREENING = 0.3


def train(
    samples: Sequence[Sample], spec: TrainingSpec, outputs: Path, around: Surroundings
) -> TrainingResult | None:
    search = Search(samples, spec, around, METRIC)
    with tempfile.TemporaryDirectory(prefix="noria-lines-") as scratch:
        contest = _Contest(samples, spec, search, Path(scratch))
        if not (chosen := contest.run()):
            return None
        pretrained = contest.passed_over()
    (winner, reader), parts = chosen, contest.parts
    model = search.save_model(outputs, *pack(reader.recogniser, reader.finder, spec.target))
    tested, baseline = read_all(model, parts.test, search.tick), unseeing(parts.train, parts.test)
    return search.finish(
        outputs,
        [winner],
        test=tested.scores(),
        baseline=baseline,
        pretrained=pretrained,
        diagnostics=tested.diagnostics(),
    )


class _Contest:
    def __init__(self, samples: Sequence[Sample], spec: TrainingSpec, search: Search, scratch: Path) -> None:
        self._spec, self._search, self._scratch = spec, search, scratch
        self._pages, self._named = any(map(is_page, samples)), spec.options.algorithms
        self._may_keep = not self._named or PRETRAINED in self._named
        # Left to itself the first network takes all the time that it can use. Each named one gets a trial.
        self._screening = _SCREENING if self._named else 0.0
        validated = self._affordable(_VALIDATED)
        most = max(_FEWEST_PAGES, int(validated * _LINE_S / _PAGE_S)) if self._pages else validated
        self.parts = parts = split(samples, spec.seed, most=most)
        if not any(map(true_text, parts.train)):
            raise Refusal("Too few images have any text. Label more images.")
        search.warnings += parts.warnings
        examples = self._lines(parts.train, self._affordable(_SPELT))
        self._jury = Jury(parts.validation, self._pages, examples, search.tick)

    def run(self) -> tuple[Winner, Reader] | None:
        """None on a helper."""
        given = self._given
        reading, seeking = self._entered(given)
        closing_s = self._closing_s()
        kept_s = (self._spec.budget_s + closing_s) / 2 if seeking else closing_s
        recogniser = self._train_recognisers(reading, kept_s) if reading else None
        finder = self._train_finders(seeking, closing_s) if seeking else None
        if self._search.helping:
            return None
        pretrained = self._jury.pretrained(given.params)
        recogniser, finder = self._hopeful(recogniser, given.loss), self._hopeful(finder, _BLIND)
        if not recogniser and not finder:
            return given, pretrained
        if recogniser and not self._pages:
            trained = recogniser, Reader(self._part(recogniser), None)
        else:
            trained = self._best_pair(pretrained, recogniser, finder)
        return self._decided((given, pretrained), trained)

    def passed_over(self) -> Scores | None:
        """The pretrained reader's test scores if it might not win. The gate then holds the model to them."""
        if self._may_keep:
            return None
        reader = self._jury.pretrained(self._given.params)
        model = Model(*pack(reader.recogniser, reader.finder))
        return read_all(model, self.parts.test, self._search.tick).scores()

    @cached_property
    def _given(self) -> Winner:
        return self._search.run([self._jury.candidate()])

    def _entered(self, given: Winner) -> tuple[list[str], list[str]]:
        """The recognisers and the finders to train."""
        names = self._named or self._worthwhile(given)
        return [name for name in names if name in RECOGNISERS], [name for name in names if name in FINDERS]

    def _worthwhile(self, given: Winner) -> list[str]:
        # Nothing beats no errors, and a network that is judged by what it learnt from proves nothing.
        if not given.loss or self.parts.validation is self.parts.train:
            return []
        # It is kept, since a resumed search has less time left and must still find its earlier trials.
        if not (file := self._search.folder / "training_seconds.txt").exists():
            write_atomically(file, repr(self._search.left_s - self._closing_s()))
        needs = dict.fromkeys(RECOGNISERS, _RECOGNISER_S) | dict.fromkeys(FINDERS * self._pages, _BOTH_S)
        seconds = float(file.read_bytes())
        if untried := [name for name in needs if needs[name] > seconds]:
            self._search.warnings.append(f"The budget was too short to try {', '.join(untried)}.")
        return [name for name in needs if name not in untried]

    def _hopeful(self, winner: Winner | None, limit: float) -> Winner | None:
        """Unless it was named, a half that cannot win is not exported and not compared."""
        return None if winner and self._may_keep and winner.loss >= limit else winner

    def _closing_s(self) -> float:
        """For the exports, the last comparisons and the test."""
        each_s, readers = (_PAGE_S, 3) if self._pages else (_LINE_S, 1)
        tests = 1 if self._may_keep else 2
        reading_s = each_s * (tests * len(self.parts.test) + readers * len(self.parts.validation))
        return min(_EXPORT_S + reading_s, self._spec.budget_s / 2)

    def _train_recognisers(self, names: Sequence[str], reserve_s: float) -> Winner:
        search, most = self._search, int(_LEARNT * max(self._spec.budget_s, _RECOGNISER_S))
        train, validation = (
            self._lines(self.parts.train, most),
            self._lines(self.parts.validation, _MOST_LINES),
        )
        lessons = Lessons(list(train), list(validation), search.device.type == "cuda")
        networks = [
            lessons.network(name, search.weights(recognisers.DESIGNS[name].backbone)) for name in names
        ]
        return search.run(networks, reserve_s, self._screening)

    def _train_finders(self, names: Sequence[str], reserve_s: float) -> Winner:
        search, designs = self._search, {name: finding.DESIGNS[name] for name in names}
        weights, on_gpu = search.weights(finding.BACKBONE), search.device.type == "cuda"
        entrants = finding.PageEntrants.of(self.parts.train, self.parts.validation, weights, on_gpu)
        networks = entrants.networks(designs, search, search.left_s - reserve_s)
        return search.run(networks, reserve_s, self._screening)

    def _part(self, winner: Winner) -> Part:
        learner = self._search.restore(winner)
        assert isinstance(learner, LineLearner | finding.PageLearner)
        return learner.part()

    def _best_pair(
        self, pretrained: Reader, recogniser: Winner | None, finder: Winner | None
    ) -> tuple[Winner, Reader]:
        """Each half was judged alone so far. An algorithm that was named is in every pair."""
        own = Reader(
            self._part(recogniser) if recogniser else pretrained.recogniser,
            self._part(finder) if finder else pretrained.finder,
        )
        mixed = [Reader(own.recogniser, pretrained.finder), Reader(pretrained.recogniser, own.finder)]
        pairs = {one.name: one for one in [own, *(mixed if recogniser and finder and self._may_keep else ())]}
        winner = self._search.run([self._jury.entry(one) for one in pairs.values()])
        return winner, pairs[winner.algorithm]

    def _decided(self, given: tuple[Winner, Reader], trained: tuple[Winner, Reader]) -> tuple[Winner, Reader]:
        (old, pretrained), (new, reader), jury = given, trained, self._jury
        if self._may_keep and new.loss >= old.loss:
            return given
        rates = (
            f"a character error rate of {old.loss:.1%} in validation, and {reader.name} has {new.loss:.1%}"
        )
        if self._may_keep and not is_clearly_better(jury.readings(reader), jury.readings(pretrained)):
            self._search.warnings.append(
                f"The pretrained reader is kept. It has {rates}, which may be chance. Label more images."
            )
            return given
        if old.loss < new.loss:
            self._search.warnings.append(
                f"The pretrained reader has {rates}. Leave out --algorithm to get it."
            )
        return trained

    def _affordable(self, a_second: float) -> int:
        return min(max(_FEWEST_LINES, int(a_second * self._spec.budget_s)), _MOST_LINES)

    def _lines(self, samples: Sequence[Sample], most: int) -> Iterator[Line]:
        mixed = random.Random(self._spec.seed).sample(samples, len(samples))
        return itertools.islice(lines_of(mixed, self._pages, self._scratch, self._search.tick), most)

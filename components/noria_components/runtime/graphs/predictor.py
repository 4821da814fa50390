"""Runs a user's graph on rows, within limits of memory and time."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from noria_components.runtime.answers import Answer
from noria_components.runtime.graphs.answers import MAX_RAW_NUMBERS, answer_of, numbers_in
from noria_components.runtime.graphs.batching import keeps_rows_apart
from noria_components.runtime.graphs.feeds import Feeder
from noria_components.runtime.graphs.ports import Copies, Feed, Port, Tensor
from noria_components.runtime.manifest import Manifest
from noria_components.runtime.providers import cause_of, runtime
from noria_components.runtime.rows import Rows
from noria_components.runtime.sessions import (
    WRAP_SESSION,
    bounded_options,
    has_loop,
    open_session,
    runs_on_gpu,
)
from noria_components.runtime.values import InputError
from noria_components.signatures import Signature

if TYPE_CHECKING:
    from noria_components.runtime.guest.graph import GuestGraph

NETWORK_FILE, SIGNATURE_FILE, TOKENIZER_FILE = "graph.onnx", "graph.json", "tokenizer.json"
MAX_LOOP_SECONDS = 60.0
MAX_CALL_NUMBERS = 16 * MAX_RAW_NUMBERS
_ROWS_AT_ONCE = 512


class Graph:
    """ONNX Runtime's errors share no class, so each becomes a `ValueError` here."""

    def __init__(self, network: bytes, gpu_memory_mb: int = 0) -> None:
        try:
            with bounded_options(network) as options:
                self._session = open_session(network, gpu_memory_mb, options=options)
        except Exception as error:
            raise ValueError(f"ONNX Runtime cannot open the graph ({cause_of(error)})") from error
        self.inputs = [Port.of(one) for one in self._session.get_inputs()]
        self.outputs = [Port.of(one) for one in self._session.get_outputs()]
        self.on_gpu, self._loops = runs_on_gpu(self._session), has_loop(network)
        self._quiet = _run_options()
        is_open = all(port.shape[:1] == (None,) for port in self.inputs)
        # A loop's time is limited for each row, and whoever records the inputs expects one row in each.
        self.takes_batches = is_open and not self._loops and WRAP_SESSION.get(None) is None

    def run(self, names: Sequence[str], feed: Feed) -> dict[str, Any]:
        try:
            outputs = self._timed(names, feed) if self._loops else self._session.run(names, feed, self._quiet)
        except TimeoutError:
            raise ValueError(f"runs for more than {MAX_LOOP_SECONDS:g} s") from None
        except Exception as error:
            raise ValueError(f"fails ({cause_of(error)})") from error
        if type(first := next(iter(feed.values()))) is Copies:
            outputs = [
                one[:1] if getattr(one, "shape", ())[:1] == first.shape[:1] else one for one in outputs
            ]
        return dict(zip(names, outputs, strict=True))

    def _timed(self, names: Sequence[str], feed: Feed) -> Any:
        options = _run_options()
        timer = threading.Timer(MAX_LOOP_SECONDS, setattr, (options, "terminate", True))
        timer.start()
        try:
            return self._session.run(names, feed, options)
        except Exception:
            if options.terminate:
                raise TimeoutError from None
            raise
        finally:
            timer.cancel()


class Predictor:
    def __init__(self, manifest: Manifest, files: Mapping[str, bytes], gpu_memory_mb: int = 0) -> None:
        self.signature, self._classes = Signature.model_validate_json(files[SIGNATURE_FILE]), manifest.classes
        self._graph = (
            _guest(manifest, files) if manifest.environment else Graph(files[NETWORK_FILE], gpu_memory_mb)
        )
        self._feeder = Feeder(manifest, self.signature, self._graph.inputs, files.get(TOKENIZER_FILE))
        self.on_gpu, self._example = self._graph.on_gpu, manifest.example

    def feeds(self, rows: Rows) -> Iterator[Feed]:
        return self._feeder.feeds(rows)

    def predict(self, rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        if len(rows) == 1 or not self._batches:
            return self._one_by_one(rows, unseen, 0)
        starts = range(0, len(rows), _ROWS_AT_ONCE)
        return [one for at in starts for one in self._at_once(rows[at : at + _ROWS_AT_ONCE], unseen, at)]

    @cached_property
    def _batches(self) -> bool:
        graph, signature = self._graph, self.signature
        if not (isinstance(graph, Graph) and graph.takes_batches and signature.columns):
            return False
        return signature.gives != "raw" and keeps_rows_apart(
            self._scores, self._feeder, self._example, signature.encodings
        )

    def _scores(self, feed: Feed) -> Tensor:
        scores: Tensor = self._graph.run(self.signature.outputs, feed)[self.signature.outputs[0]]
        return scores

    def _at_once(self, rows: Rows, unseen: Counter[str] | None, before: int) -> list[Answer]:
        """After any fault the rows run alone, which names the one at fault."""
        novel, name = Counter[str](), self.signature.outputs[0]
        with suppress(ValueError, InputError):
            scores = zip(self._scores(self._feeder.batch(rows, novel)), rows, strict=True)
            answers = [answer_of(self.signature, self._classes, {name: one}) for one, _ in scores]
            if unseen is not None:
                unseen.update(novel)
            return answers
        return self._one_by_one(rows, unseen, before)

    def _one_by_one(self, rows: Rows, unseen: Counter[str] | None, before: int) -> list[Answer]:
        answers, given, is_raw = [], 0, self.signature.gives == "raw"
        for number, feed in enumerate(self._feeder.feeds(rows, unseen, before), before + 1):
            try:
                outputs = self._graph.run(self.signature.outputs, feed)
                answers.append(answer_of(self.signature, self._classes, outputs))
            except ValueError as error:
                raise InputError(f"Row {number}: the graph {error}.") from None
            if is_raw and (given := given + numbers_in(outputs)) > MAX_CALL_NUMBERS:
                raise InputError(
                    f"The answers hold over {MAX_CALL_NUMBERS:,} numbers. Send fewer rows at once."
                )
        return answers


def _guest(manifest: Manifest, files: Mapping[str, bytes]) -> "GuestGraph":
    """Imported late: an exported graph has none of the packages that guests need."""
    from noria_components.runtime.guest.graph import GuestGraph

    return GuestGraph.of(manifest, files)


def _run_options() -> Any:
    options = runtime().RunOptions()
    # A failure reaches the caller, and the log would repeat it.
    options.log_severity_level = 4
    return options

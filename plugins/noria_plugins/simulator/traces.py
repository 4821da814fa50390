"""Reading traces, from any table that Noria reads."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from noria_components.tables.cells import TextColumn
from noria_components.tables.numbers import read_numbers
from noria_components.tables.reading import read_cells
from noria_components.tables.schema import ReadOptions
from noria_components.tables.wording import quoted, require_columns
from noria_core.errors import Refusal
from noria_core.nodes.resources import WHOLE, Ask, Card, Machine
from noria_plugins.simulator.records import GPUS_OF_A_NODE, TracedJob

_MOST_GPUS = 64
_LARGEST = 10**12


def read_nodes(path: Path, options: ReadOptions) -> list[Machine]:
    trace = _Trace(path, options, "Nodes", ("cpu_milli", "memory_mib", "gpu"))
    rows = zip(
        trace.whole("cpu_milli"), trace.whole("memory_mib"), trace.whole("gpu", _MOST_GPUS), strict=True
    )
    machines = [
        Machine(str(number), cpu, memory, cards=tuple(Card(card, "GPU", 1) for card in range(gpus)))
        for number, (cpu, memory, gpus) in enumerate(rows)
    ]
    if not any(machine.cards for machine in machines):
        raise Refusal(f"No node in {trace.name} has a GPU, so there is nothing to allocate.")
    return machines


def read_pods(path: Path, options: ReadOptions) -> list[Ask]:
    trace = _Trace(path, options, "Pods", ("cpu_milli", "memory_mib", "num_gpu", "gpu_milli"))
    gpus, shares = trace.whole("num_gpu"), trace.whole("gpu_milli", WHOLE)
    wrong = np.array([count > 0 and not share for count, share in zip(gpus, shares, strict=True)])
    trace.refuse_rows("gpu_milli", wrong, "from 1 to 1000 for a pod with a GPU")
    if not any(gpus):
        raise Refusal(f"No pod in {trace.name} asks for a GPU, so there is nothing to allocate.")
    rows = zip(trace.whole("cpu_milli"), trace.whole("memory_mib"), gpus, shares, strict=True)
    return [
        Ask(cpu, memory, gpus=count, gpu_milli=share if count else 0) for cpu, memory, count, share in rows
    ]


def read_jobs(path: Path, options: ReadOptions, nodes: int) -> list[TracedJob]:
    trace = _Trace(path, options, "Jobs", ("submission_time", "duration", "num_gpu"))
    gpus, most = trace.whole("num_gpu"), nodes * GPUS_OF_A_NODE
    wrong = np.array([not 1 <= count <= most for count in gpus])
    trace.refuse_rows("num_gpu", wrong, f"from 1 to {most}, which is all that --nodes {nodes} has")
    times = (trace.numbers(name).tolist() for name in ("submission_time", "duration"))
    return [TracedJob(*row) for row in zip(*times, gpus, strict=True)]


class _Trace:
    def __init__(self, path: Path, options: ReadOptions, rows: str, names: Sequence[str]) -> None:
        self._table = table = read_cells(path, options)
        self.name, self._decimal = table.name, options.decimal
        self._columns = {column.name.casefold().replace(" ", "_"): column for column in table.columns}
        self._columns |= {column.name: column for column in table.columns}
        missing = [name for name in names if name not in self._columns]
        fix = f"{rows} need the columns {', '.join(names)}."
        require_columns(table.name, [column.name for column in table.columns], missing, fix)
        if not len(table.columns[0].codes):
            raise Refusal(f"{table.name} has a header, but no rows.")

    def whole(self, name: str, most: int = _LARGEST) -> list[int]:
        values = self._read(name, whole=True)
        wrong = ~((values >= 0) & (values <= most) & (values == values.round()))
        self.refuse_rows(name, wrong, f"a whole number from 0 to {most:,}")
        return [int(value) for value in values]

    def numbers(self, name: str) -> NDArray[np.float64]:
        values = self._read(name, whole=False)
        self.refuse_rows(name, ~((values >= 0) & (values <= _LARGEST)), f"seconds, from 0 to {_LARGEST:,}")
        return values

    def refuse_rows(self, name: str, wrong: NDArray[np.bool_], allowed: str) -> None:
        if wrong.any():
            row, column = int(wrong.argmax()), self._columns[name]
            code = column.codes[row]
            found = "is empty" if code < 0 else f"holds {quoted(column.values.iloc[code])}"
            raise Refusal(f"{self._place(row)}: {column.name} {found}. It must be {allowed}.")

    def _read(self, name: str, whole: bool) -> NDArray[np.float64]:
        """NaN where a cell is no number."""
        column = self._columns[name]
        readings = read_numbers(column.values, column.native)
        if self._decimal in readings:
            values = readings[self._decimal].to_numpy(float)
        else:
            values = self._choose(column, [reading.to_numpy(float) for reading in readings.values()], whole)
        return np.append(values, np.nan)[column.codes]

    def _choose(
        self, column: TextColumn, readings: list[NDArray[np.float64]], whole: bool
    ) -> NDArray[np.float64]:
        """The decimal mark that reads the most cells. Counts have no fractions, so 64,000 is no riddle."""
        readings.sort(key=lambda values: np.isnan(values).sum())
        best, other = readings[0], readings[-1]
        differ = ~np.isnan(best) & (best != other)
        if np.isnan(other).sum() > np.isnan(best).sum() or not differ.any():
            return best
        if whole:
            return np.maximum(best, other)
        place, text = self._table.first_of(column, differ)
        raise Refusal(
            f"{place}: {column.name} holds {quoted(text)}, which can be read in two ways. "
            "Say which mark is the decimal one with --decimal point or --decimal comma."
        )

    def _place(self, row: int) -> str:
        for place, lines in self._table.parts:
            if row < len(lines):
                return f"{place} {lines[row]}"
            row -= len(lines)
        raise IndexError(row)

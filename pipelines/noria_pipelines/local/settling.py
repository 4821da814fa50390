"""`noria labels settle`: a file of votes to labels, as lines of a table."""

from collections.abc import Callable, Iterator
from pathlib import Path

from noria_components.labels.answers import Answer, folded, of_class, only_class
from noria_components.labels.election.records import Ballot, Rule
from noria_components.labels.election.settling import elect
from noria_components.tables.cells import TextColumn, TextTable
from noria_components.tables.reading import read_cells
from noria_components.tables.schema import ReadOptions
from noria_components.tables.wording import quoted, require_columns
from noria_core.errors import Refusal

_COLUMNS = ("item", "worker", "label")
Note = Callable[[str], object]


def settle_file(votes: Path, rule: Rule, options: ReadOptions, note: Note) -> Iterator[list[str]]:
    """The header, then a line for each item in order of appearance. A tie or only skips give no label."""
    items, ballots = read_votes(votes, options, note)
    outcomes = elect(ballots, rule)
    yield ["item", "label", "confidence"]
    for item in items:
        if outcome := outcomes.get(item):
            yield [item, only_class(outcome.answer) or "", f"{outcome.confidence:.4f}"]
        else:
            yield [item, "", f"{0:.4f}"]


def read_votes(votes: Path, options: ReadOptions, note: Note) -> tuple[list[str], list[Ballot]]:
    """Every item, and the ballots. A blank label is a skip, which is no vote."""
    table = read_cells(votes, options)
    item, worker, label = _columns(table)
    voted = label.codes >= 0
    for column in (item, worker):
        if (blank := voted & (column.codes < 0)).any():
            raise Refusal(
                f"{table.place_of(int(blank.argmax()))} has a label but no {column.name}. "
                "Fill it in, or remove the row."
            )
    if not voted.any():
        raise Refusal(f"{table.name} holds no votes: no row has a label.")
    for message in (*(problem.message for problem in table.problems), *_look_alikes(worker)):
        note(message)
    items, workers, answers = item.values.tolist(), worker.values.tolist(), _answers(label)
    rows = zip(*(column.codes[voted].tolist() for column in (item, worker, label)), strict=True)
    return items, [Ballot(items[at], workers[by], answers[said]) for at, by, said in rows]


def _columns(table: TextTable) -> list[TextColumn]:
    named = {folded(column.name): column for column in table.columns}
    named |= {column.name: column for column in table.columns}
    missing = [name for name in _COLUMNS if name not in named]
    names = [column.name for column in table.columns]
    require_columns(table.name, names, missing, "Votes need the columns item, worker and label.")
    return [named[name] for name in _COLUMNS]


def _look_alikes(worker: TextColumn) -> list[str]:
    """Ids are never merged, because some systems tell them apart by case alone."""
    seen: dict[str, str] = {}
    for name in worker.values:
        if (other := seen.setdefault(folded(name).rstrip("."), name)) != name:
            return [
                f"{quoted(other)} and {quoted(name)} count as two workers. If they are one, spell them alike."
            ]
    return []


def _answers(label: TextColumn) -> list[Answer]:
    """For each spelling its class, which goes by the commonest spelling."""
    spellings = label.values.tolist()
    classes: dict[str, Answer] = {}
    for _, spelling in sorted(zip((-label.counts).tolist(), spellings, strict=True)):
        classes.setdefault(folded(spelling), of_class(spelling))
    return [classes[folded(spelling)] for spelling in spellings]

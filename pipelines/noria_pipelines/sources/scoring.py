"""A published model's answers for records. They come from the gateway, so they are logged and counted."""

import re
from collections.abc import Collection

from noria_components.answer_fields import cells_of, column_names
from noria_components.tables.masking import redact
from noria_core.context import Context
from noria_core.errors import Refusal, TooLarge
from noria_pipelines.market.calling import Call, interface_of, predict
from noria_pipelines.sources.records import Row

# A missing column is no fault of one row. It stops the relay, and no record is used up.
_BAD_ROW = re.compile(r"Row (\d+)\b(?! has no column),? ?(.*)", re.DOTALL)


def answers_for(context: Context, model: str, rows: list[Row], hidden: Collection[str]) -> list[Row]:
    """One for each row. That of a row which the model refuses says why, but shows no `hidden` cell."""
    answers: dict[int, Row] = {}
    calls = [list(range(len(rows)))]
    while calls:
        places = calls.pop()
        try:
            answers |= zip(places, _ask(context, model, [rows[at] for at in places]), strict=True)
        except Refusal as refusal:
            if bad := _BAD_ROW.match(str(refusal)):
                answers[places.pop(int(bad[1]) - 1)] = {"noria_error": redact(bad[2], hidden)}
                calls += [places] if places else []
            elif not isinstance(refusal, TooLarge):
                raise
            elif half := len(places) // 2:
                calls += [places[half:], places[:half]]
            else:
                answers[places[0]] = {"noria_error": str(refusal)}
    return [answers[at] for at in range(len(rows))]


def _ask(context: Context, model: str, rows: list[Row]) -> list[Row]:
    answer = predict(context, model, Call(rows=rows))
    fields = interface_of(context, model, answer["version"]).fields
    origin = {"noria_version": answer["version"], "noria_request_id": answer["request_id"]}
    return [
        dict(zip(column_names(fields, one.get("probabilities", ())), cells_of(one, fields), strict=True))
        | origin
        | {"noria_row": at}
        for at, one in enumerate(answer["predictions"])
    ]

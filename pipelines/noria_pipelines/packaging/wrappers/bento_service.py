"""A Noria model as a BentoML service of its own. It checks no keys: the gateway does that."""

from pathlib import Path
from typing import Any

import bentoml
from bentoml.exceptions import UnprocessableEntity

from noria_components.runtime import InputError, load_model


@bentoml.service(http={"host": "127.0.0.1"})
class NoriaModel:
    def __init__(self) -> None:
        self._model = load_model(Path(__file__).parent / "model")

    @bentoml.api  # type: ignore[untyped-decorator]
    def predict(self, rows: list[dict[str, Any]]) -> dict[str, Any]:
        """One prediction for each row, in order."""
        try:
            return {"predictions": self._model.predict(rows)}
        except InputError as error:
            raise UnprocessableEntity(str(error)) from error

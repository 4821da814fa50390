"""A Noria model as an MLflow model: a DataFrame of inputs in, a DataFrame of answers out."""

from typing import Any

import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel, PythonModelContext


class NoriaModel(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        # MLflow runs this file while saving too, when the runtime beside it is not on the path.
        from noria_components.runtime import load_model

        self._model = load_model(context.artifacts["model"])

    def predict(
        self, context: PythonModelContext, model_input: pd.DataFrame, params: dict[str, Any] | None = None
    ) -> pd.DataFrame:
        from noria_components.answer_fields import cells_of, column_names

        cells = model_input.astype(object).where(model_input.notna(), None)
        rows = [dict(zip(cells.columns, row, strict=True)) for row in cells.to_numpy()]
        fields, classes = self._model.manifest.fields, self._model.manifest.classes
        lines = [cells_of(answer, fields) for answer in self._model.predict(rows)]
        return pd.DataFrame(lines, columns=column_names(fields, classes), index=model_input.index)


set_model(NoriaModel())

"""A model that is a program, on its way to the registry and the gateway."""

import mlflow.pyfunc
import pandas as pd

from noria_pipelines.packaging.pyfunc import save_pyfunc
from tests.guests import acting_model


def test_its_mlflow_model_answers_from_a_guest(tmp_path):
    save_pyfunc(acting_model(tmp_path / "model"), tmp_path / "pyfunc")
    rows = pd.DataFrame({"x": [1, 9], "act": "assert os.getpid() < 10"})
    answers = mlflow.pyfunc.load_model(str(tmp_path / "pyfunc")).predict(rows)
    assert answers["prediction"].tolist() == ["low", "high"]

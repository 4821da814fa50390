"""Reads the file that describes an MLflow model, without MLflow."""

from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, Field, Json, ValidationError

from noria_core.errors import Refusal

MLMODEL = "MLmodel"
_LONGEST = 4 << 20
_PYFUNC = "python_function"


class TensorSpec(BaseModel):
    dtype: Literal[
        "bool",
        "int8",
        "int16",
        "int32",
        "int64",
        "uint8",
        "uint16",
        "uint32",
        "uint64",
        "float16",
        "float32",
        "float64",
        "object",
        "str",
    ]
    shape: tuple[int, ...]


class Spec(BaseModel):
    type: str
    name: str | int | None = None
    required: bool = True
    tensor: TensorSpec | None = Field(None, alias="tensor-spec")


class _Signature(BaseModel):
    inputs: Json[tuple[Spec, ...]] | None = None


class MLmodel(BaseModel):
    flavors: dict[str, dict[str, Any]] = Field(min_length=1)
    signature: _Signature | None = None

    @property
    def pyfunc(self) -> dict[str, Any] | None:
        return self.flavors.get(_PYFUNC)

    @property
    def flavour(self) -> str | None:
        """The framework's, unless the model has a loader or a way to predict of its own."""
        own = next((name for name in self.flavors if name != _PYFUNC), None)
        if self.pyfunc is None:
            return own
        is_usual = self.pyfunc.get("predict_fn") in (None, "predict", "predict_proba")
        return own if is_usual and self.pyfunc.get("loader_module") == f"mlflow.{own}" else None

    @property
    def inputs(self) -> tuple[Spec, ...]:
        return (self.signature and self.signature.inputs) or ()

    @property
    def column_names(self) -> tuple[str, ...]:
        """Empty unless each input is a column with a name of its own."""
        names = tuple(str(one.name) for one in self.inputs if one.name is not None and not one.tensor)
        return names if len(set(names)) == len(self.inputs) else ()


class _Loader(yaml.SafeLoader):
    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        """A few nested aliases stand for gigabytes, so they read as nothing. Nothing needed has one."""
        if self.check_event(yaml.AliasEvent):
            self.get_event()  # type: ignore[no-untyped-call]
            return yaml.ScalarNode("tag:yaml.org,2002:null", "")
        return super().compose_node(parent, index)


def read_mlmodel(folder: Path, name: str) -> MLmodel:
    with (folder / MLMODEL).open("rb") as file:
        content = file.read(_LONGEST + 1)
    try:
        if len(content) <= _LONGEST:
            return MLmodel.model_validate(yaml.load(content, _Loader))
        cause = f"it is longer than {_LONGEST >> 20} MB"
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))[:100] or 'its top'} is wrong ({first['msg']})"
    except (yaml.YAMLError, ValueError, RecursionError):
        cause = "it is not YAML"
    raise Refusal(f"The {MLMODEL} of {name} is damaged: {cause}. Save or copy the model again.")

"""A capability's card. The portal lists cards, so a module that holds one imports no NumPy and no library.

docs/extending.md has an example.
"""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from noria_components.capabilities.answers import Answer
from noria_components.capabilities.facts import Card, Claims, Quality
from noria_components.capabilities.protocol import Row
from noria_components.capabilities.shelves import Section
from noria_core.records import Record

__all__ = ["Capability", "Hub", "Quality", "Template", "Wheel"]

Reference = Annotated[str, Field(pattern=r"^[\w.]+:\w+$")]
_PICKLES = (".pkl", ".pickle", ".joblib", ".pt", ".pth", ".ckpt", "pytorch_model.bin")


def _no_pickle(file: str) -> str:
    if file.endswith(_PICKLES):
        raise ValueError(f"{file} is a pickle, which can execute code")
    return file


Weights = Annotated[str, AfterValidator(_no_pickle)]


class Hub(Record):
    """Files of a Hugging Face repository. They lie in a folder named as its last part."""

    repository: str
    files: tuple[Weights, ...] = Field(min_length=1)

    @property
    def folder(self) -> str:
        return self.repository.rpartition("/")[2]


class Wheel(Record):
    """Files of their makers' package, by their paths inside it. They lie in a folder named as the package."""

    package: str = Field(description="As it is imported.")
    files: tuple[Weights, ...] = Field((), description="None where the library opens its own.")

    @property
    def folder(self) -> str:
        return self.package


class Supplied(Record):
    """Files that neither a hub nor a package has, so that only the user's own folder can give them."""

    folder: str
    files: tuple[Weights, ...] = Field(min_length=1)
    address: str = Field(description="Where their makers publish them.")


Source = Hub | Wheel | Supplied


class Capability(Claims):
    row: type[Row]
    answer: type[Answer]
    adapter: Reference
    example: dict[str, Any] = Field(
        {}, description="A row. A file is the `Path` of a small one. One that is left out is made up."
    )
    weights: tuple[Source, ...] = ()
    prepare: Reference | None = Field(
        None,
        description="`prepare(published, weights)` fills the adapter's folder once, when it is installed.",
    )
    extra: str | None = Field(None, description="The extra of its package that has what the adapter imports.")
    environment: str | None = Field(None, description="A built-in one, where Noria's own packages clash.")
    shelf: tuple[Section, ...] = ()
    shelf_of: str | None = Field(
        None, description="The capability whose shelf it shares, with equal sections."
    )
    small: bool = Field(False, description="Whether it is small enough to be installed in every test run.")


class Template(Card):
    """Stands where no model can be had. It makes a scene, which the workspace's own labels then train."""

    kind: str
    classes: tuple[str, ...] = ()
    advice: str = Field(description="What data to collect, and how much.")

"""A capability's card. The portal lists cards, so a module that holds one imports no NumPy and no library.

# cards.py
class Sentence(Row):
    text: Text
    most: int = Field(5, ge=1, le=100, description="How many keywords to give.")

class Keywords(Answer):
    items: list[Item]

KEYWORDS = Capability(
    name="keywords",
    title="Keywords",
    summary="Finds the phrases that say most about a text.",
    group="language",
    model="all-MiniLM-L6-v2",
    licence="Apache-2.0",
    languages=("en",),
    quality=(Quality(measure="F1 of the first five", value=0.4, data="made-up texts", size=50),),
    weights=(Hub(repository="sentence-transformers/all-MiniLM-L6-v2", files=("tokenizer.json",)),),
    row=Sentence,
    answer=Keywords,
    adapter="acme.finding:Finder",
    example={"text": "The pump leaks at its seal."},
)

# finding.py
class Finder:
    def __init__(self, weights: Path) -> None:
        self._ranker = Ranker(weights / "all-MiniLM-L6-v2" / "tokenizer.json")

    def answer(self, row: Sentence) -> Keywords:
        found = self._ranker.best(row.text, row.most)
        return Keywords(items=[Item(text=text, score=score) for text, score in found])

# pyproject.toml
[project.entry-points."noria.capabilities"]
keywords = "acme.cards:KEYWORDS"
"""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from noria_components.capabilities.answers import Answer
from noria_components.capabilities.facts import Card, Claims
from noria_components.capabilities.facts import Quality as Quality
from noria_components.capabilities.protocol import Row
from noria_components.capabilities.shelves import Section
from noria_core.records import Record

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

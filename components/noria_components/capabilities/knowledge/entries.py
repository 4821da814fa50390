"""What the graph's shelf holds. The graph is made from these entries alone, so deleting one undoes it."""

from typing import Annotated

from pydantic import Field, StringConstraints

from noria_components.capabilities.shelves import Section
from noria_core.records import Input

MOST_TRIPLES, LONGEST_CELL = 100_000, 5_000

Term = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Object = Annotated[str, StringConstraints(pattern=r"\S", max_length=LONGEST_CELL)]


class Statement(Input):
    subject: Term = Field(description="A name, or an IRI.")
    relation: Term = Field(description="A name or an IRI, such as made_by, rdf:type or rdfs:label.")
    object: Object = Field(description="Another entity, or a value.")
    datatype: str = Field(
        "",
        pattern=r"^(|entity|text|\S+:\S+)$",
        max_length=500,
        description="entity, text, or one such as xsd:date. Without it, only numbers and dates are values.",
    )
    language: str = Field(
        "", pattern=r"^([A-Za-z]{2,8}(-[A-Za-z0-9]{1,8}){0,5})?$", description="Of a text, such as zh."
    )
    source: str = Field("", max_length=255, description="Where it comes from. Conflicts show it.")


class Class(Input):
    name: Term = Field(description="Its members have it as their rdf:type.")
    parent: Term | None = Field(None, description="The class that its members belong to as well.")
    names: list[Term] = Field([], max_length=20, description="What else it is called, in any language.")


class Relation(Input):
    name: Term = Field(description="As the triples have it.")
    names: list[Term] = Field([], max_length=20, description="What else it is called, in any language.")
    parent: Term | None = Field(None, description="The wider relation that follows from it.")
    domain: Term | None = Field(None, description="The class of its subjects.")
    range: Term | None = Field(None, description="The class of its objects.")
    inverse: Term | None = Field(None, description="The relation that holds the other way round.")
    transitive: bool = Field(False, description="From A to B and from B to C, it holds from A to C.")
    symmetric: bool = Field(False, description="It holds both ways.")
    single: bool = Field(False, description="A subject has one value, and a second is a conflict.")
    identifying: bool = Field(False, description="Subjects with the same value are duplicates.")


class Merge(Input):
    duplicate: Term = Field(description="The entity whose triples and names go to the other.")
    into: Term = Field(description="The entity that stays.")


class Choice(Input):
    subject: Term = Field(description="The entity with a conflict.")
    relation: Term = Field(description="The relation whose values conflict.")
    keep: Object = Field(description="The value that holds. The others are set aside.")


GRAPH = (
    Section("triples", "Triples", Statement, most=MOST_TRIPLES, reader=f"{__package__}.reading:read_triples"),
    Section("classes", "Classes", Class, unique=("name", "parent")),
    Section("relations", "Relations", Relation, most=1_000, unique=("name",)),
    Section("merges", "Merges", Merge, unique=("duplicate",)),
    Section("choices", "Choices among conflicting values", Choice, unique=("subject", "relation")),
)

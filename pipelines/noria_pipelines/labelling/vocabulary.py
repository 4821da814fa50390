"""A category's labels, for going between the codes in votes and the names in datasets."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from noria_components.labels.answers import folded
from noria_core.context import Context
from noria_core.database.tables import CatalogueEntry, Level
from noria_core.errors import NotFound, Refusal
from noria_pipelines.labelling.catalogue import add, visible

_OWN_INDUSTRY = "Datasets"


class Vocabulary:
    def __init__(self, context: Context, category_id: int | None) -> None:
        entries = select(CatalogueEntry).where(visible(context)).order_by(CatalogueEntry.id)
        with context.reading() as session:
            self.category = session.get(CatalogueEntry, category_id) if category_id else None
            labels = session.scalars(entries.filter_by(parent_id=category_id)).all() if category_id else []
        self.names = {label.code: label.name for label in labels}
        self.offered = {label.code: label.name for label in labels if not label.retired}
        self._codes = {folded(one): label.code for label in labels for one in (label.name, *label.aliases)}

    def code_of(self, name: str) -> str | None:
        """By its name, a name that it had, an alias or the code itself."""
        return name if name in self.names else self._codes.get(folded(name))

    def require(self, name: str) -> str:
        if code := self.code_of(name):
            return code
        raise NotFound(f'The category has no label "{name}".')


def find_category(context: Context, reference: str) -> int:
    """By its code or, if only one has it, its name."""
    with context.reading() as session:
        categories = session.scalars(
            select(CatalogueEntry).filter_by(level=Level.CATEGORY, retired=False).where(visible(context))
        )
        found = [one for one in categories if one.code == reference or folded(one.name) == folded(reference)]
    if not found:
        raise NotFound(f'The catalogue has no category "{reference}".')
    if len(found) > 1:
        raise Refusal(f'Several categories are called "{reference}". Give the code of one.')
    return found[0].id


def current_names(context: Context, codes: Iterable[str]) -> dict[str, str]:
    labels = select(CatalogueEntry).where(visible(context), CatalogueEntry.code.in_(list(codes)))
    with context.reading() as session:
        return {label.code: label.name for label in session.scalars(labels)}


def own_category(context: Context, name: str, labels: Sequence[str]) -> int:
    """The category that holds a dataset's own classes. It is made, and added to, as they turn up."""
    with context.lock("catalogue"), context.writing() as session:
        (industry,) = _ensured(session, context, None, [_OWN_INDUSTRY])
        (category,) = _ensured(session, context, industry, [name])
        _ensured(session, context, category, labels)
        return category.id


def _ensured(
    session: Session, context: Context, parent: CatalogueEntry | None, names: Sequence[str]
) -> list[CatalogueEntry]:
    below = select(CatalogueEntry).filter_by(parent_id=parent and parent.id).where(visible(context))
    there = {folded(name): one for one in session.scalars(below) for name in (one.name, *one.aliases)}
    spellings = {folded(name): " ".join(name.split()) for name in reversed(names)}
    new = [spellings[key] for key in dict.fromkeys(map(folded, names)) if key not in there]
    there |= {folded(one.name): one for one in add(session, context.workspace, parent, new)}
    return [there[folded(name)] for name in names]

"""The pages of a dataset's items and their labels."""

from fastapi import APIRouter, Response

from noria.portal.pages.datasets import reading_of, tab_page
from noria.portal.pages.visits import Member
from noria.portal.words import N_
from noria_core.errors import NotFound
from noria_core.extensions import extension_names
from noria_pipelines.datasets import exchange
from noria_pipelines.labelling.history import item_history

router = APIRouter(prefix="/datasets/{name}")


@router.get("/items")
def items_page(visit: Member, name: str) -> Response:
    search = visit.query(exchange.ItemSearch, label=visit.request.query_params.get("q"), page_size=24)
    found = exchange.find_items(visit.context, name, search)
    return tab_page(
        visit, name, "items", search.version, found=found, formats=extension_names("label_formats")
    )


@router.get("/items/{item}")
def item_page(visit: Member, name: str, item: str) -> Response:
    found = exchange.find_items(visit.context, name, exchange.ItemSearch.checked({"item": item})).items
    if not (histories := item_history(visit.context, name, item)) and not found:
        raise NotFound(f'The dataset has no item "{item}".')
    return tab_page(visit, name, "item", shown=next(iter(found), None), histories=histories)


@router.post("/labels")
def load_labels(visit: Member, name: str) -> Response:
    imported = exchange.import_labels(
        visit.context, name, visit.filled(exchange.LabelImport, **reading_of(visit))
    )
    if imported.problems:
        return visit.fragment("datasets/imported.html", imported=imported)
    return visit.to(f"datasets/{imported.dataset}/items", N_("The labels are stored."))

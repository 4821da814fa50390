"""With PP-OCR itself, on pages that are small enough to be quick."""

import sys
from importlib import metadata, resources
from pathlib import Path

import pytest
from PIL import Image

from benchmarks.capabilities import papers
from benchmarks.capabilities.papers import Placed, column, drawn, laid_out, saved
from noria_components.capabilities import pdfs
from noria_components.capabilities.answers import Check
from noria_components.capabilities.folder import write_folder
from noria_components.capabilities.ocr import issuers
from noria_components.capabilities.ocr.cards import TABLES, FormRow, Prose, Signed, Specimen
from noria_components.capabilities.ocr.fields import Extractor
from noria_components.capabilities.ocr.reading import layer_of
from noria_components.capabilities.ocr.seals import Inspector
from noria_components.capabilities.ocr.templates import Form
from noria_components.capabilities.ocr.texts import Print
from noria_components.capabilities.shelves import stock
from noria_components.runtime import load_model
from noria_components.runtime.values import InputError
from tests.papers import pdf
from tests.writing import drawn as stroked

WEIGHTS = Path(str(resources.files("rapidocr"))).parent
SENTENCE = "The supplier delivers the goods within thirty days of the order"


@pytest.fixture(scope="module")
def text():
    return Print(WEIGHTS)


@pytest.fixture(scope="module")
def fields():
    return Extractor(WEIGHTS)


def test_a_photo_on_its_side_is_read_and_its_boxes_are_in_its_own_pixels(text):
    page = drawn([Placed("Total due 12.50", 10, 10)], size=(400, 80))
    page.paste(stroked("中工王"), (10, 45))
    answer = text.answer(Prose(file=saved(page.rotate(90, expand=True))))
    assert answer.text == "Total due 12.50\n中工王"
    assert answer.boxes[0].xyxy == pytest.approx((10, 220, 40, 392), abs=14)


def test_a_text_layer_is_taken_in_columns_and_in_chinese(text):
    chinese = "需方应在五个工作日内完成验收并付款" * 2
    lines = column(SENTENCE, 10, 10, 24, 0.6) + column(chinese, 180, 10, 24, 0.6)
    answer = text.answer(
        Prose(file=pdf([one._replace(size=11) for one in sorted(lines, key=lambda one: one.y)]))
    )
    assert "".join(answer.text.split()) == SENTENCE.replace(" ", "") + chinese
    assert {(box.score, box.page) for box in answer.boxes} == {(1, 1)}


def test_a_scan_within_a_page_of_text_is_read_too(text):
    scan = drawn([Placed("Scanned part", 20, 10)], size=(720, 60))
    file = pdf([Placed(SENTENCE, 10, 8, 10)], scan, size=(360, 60))
    assert text.answer(Prose(file=file)).text == f"{SENTENCE}\nScanned part"


def test_a_layer_of_unmapped_glyphs_or_of_single_letters_is_not_used():
    blank = Image.new("RGB", (8, 8))
    assert not layer_of(pdfs.Sheet(blank, [("\ue001\ue002 ok", (0, 0, 8, 8))], False))
    assert not layer_of(pdfs.Sheet(blank, [(letter, (0, 0, 8, 8)) for letter in "turned"], False))


def test_a_locked_pdf_is_refused_as_that():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]"
    with pytest.raises(ValueError, match="needs a password"):
        pdfs.count_pages(pdf([], trailer=lock))


def test_a_page_that_cannot_be_drawn_is_named():
    sheets = pdfs.sheets(pdf([]).replace(b"[3 0 R]/Count 1", b"[3 0 R 9 0 R]/Count 2"))
    assert next(sheets).image.size == (1000, 667)
    with pytest.raises(InputError, match="Page 2 of the PDF is damaged"):
        next(sheets)


def form_row(written, **options):
    return FormRow(file=pdf(laid_out(written), size=(900, 300)), **options)


ORDER = "Purchase order\nOrder no: PO-2024-17\nNet 10.00\nTax 1.30\nTotal 11.30"


def test_a_template_on_the_shelf_is_recognised_checked_and_gone_when_deleted(fields):
    amounts = [
        {"name": name, "type": "amount", "find": [{"after": [name]}]} for name in ("net", "tax", "total")
    ]
    checks = [{"check": "sum", "fields": ["net", "tax", "total"]}]
    stock(
        fields,
        templates=[Form(name="order", signs=["purchase order", "order no"], fields=amounts, checks=checks)],
    )
    answer = fields.answer(row := form_row(ORDER))
    assert (answer.template, [one.value for one in answer.fields]) == ("order", ["10.00", "1.30", "11.30"])
    assert [(one.name, one.result) for one in answer.checks] == [
        ("net + tax = total", "passed"),
        ("issuer", "not made"),
    ]
    stock(fields)
    with pytest.raises(InputError, match=r'no template "order". There are: receipt'):
        fields.answer(row.model_copy(update={"template": "order"}))


def tax_office(values, file):
    return Check(name="any", result="failed", detail=f"{values['number']} is not among ours.")


def test_an_installed_package_asks_the_issuer_only_when_told_to(monkeypatch):
    monkeypatch.setitem(sys.modules, "acme", sys.modules[__name__])
    offered = metadata.EntryPoints([metadata.EntryPoint("vat-invoice", "acme:tax_office", issuers.GROUP)])
    monkeypatch.setattr(metadata, "entry_points", offered.select)
    quiet = FormRow(file=saved(Image.new("RGB", (8, 8))))
    told = quiet.model_copy(update={"ask_issuer": True})
    assert issuers.issuers_check(told, "vat-invoice", {"number": "7"}).detail == "7 is not among ours."
    assert "was not asked" in issuers.issuers_check(quiet, "vat-invoice", {"number": "7"}).detail
    assert "No installed package" in issuers.issuers_check(told, "passport", {}).detail
    assert "gave no answer" in issuers.issuers_check(told, "vat-invoice", {}).detail


@pytest.mark.frameworks
def test_a_seal_is_read_and_matched_with_the_shelfs():
    inspector, names = Inspector(WEIGHTS), ("SAMPLE", "EXAMPLE")
    stock(inspector, references=[Specimen(name=name, file=saved(papers.seal(name))) for name in names])
    page = papers.stamped(
        drawn(column(SENTENCE, 20, 20, 24), size=(700, 320)), papers.seal("EXAMPLE"), (400, 40), 30
    )
    answer = inspector.answer(Signed(file=papers.scanned(page, 0)))
    assert [(one.label, one.closest, one.text.replace(" ", "")) for one in answer.marks] == [
        ("seal", "EXAMPLE", "EXAMPLE")
    ]
    assert [one.result for one in answer.checks] == ["passed", "not made"]
    with pytest.raises(InputError, match="shows no seal"):
        inspector.derive(Specimen(name="blank", file=saved(Image.new("RGB", (64, 64), "white"))))


@pytest.mark.frameworks
def test_tables_with_and_without_rules_become_cells(tmp_path):
    write_folder(TABLES, tmp_path / "model")
    rows = [
        ("Item", "Count", "Price"),
        ("Pump", "2", "3.50"),
        ("Steel pipe", "14", "12.00"),
        ("Valve", "7", "8.25"),
    ]
    pages = [
        papers.ruled(drawn(texts, size=(760, 420)), lines)
        for texts, lines in (papers.table(rows, rules) for rules in ("all", "three"))
    ]
    model = load_model(tmp_path / "model")
    prose = drawn(
        column(f"{SENTENCE}. " * 3, 50, 50, 36) + column(f"{SENTENCE}. " * 3, 540, 50, 36), size=(1050, 900)
    )
    assert model.predict([{"file": saved(prose)}]) == [{"tables": []}]
    for answer in model.predict([{"file": papers.scanned(page, 1)} for page in pages]):
        assert [cell["text"] for cell in answer["tables"][0]["cells"]] == [
            text for row in rows for text in row
        ]

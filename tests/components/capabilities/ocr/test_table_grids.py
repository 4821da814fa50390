import numpy as np
from PIL import Image

from benchmarks.capabilities import papers
from noria_components.capabilities.ocr.grids import Span, ruled_grids
from noria_components.capabilities.ocr.structure import COLUMN, ROW, SPANNING, Part, grid_of
from noria_components.capabilities.ocr.tables import table_of
from tests.papers import page_of

ROWS = [("Goods", None, "Price"), ("Pump", "", "3.50"), ("Valve", "North", "12.00")]


def page_with(rules):
    texts, lines = papers.table(ROWS, rules)
    return page_of(texts, papers.ruled(papers.drawn(texts, size=(560, 320)), lines))


def test_rules_give_the_cells_with_merged_and_empty_ones():
    page = page_with("all")
    (grid,) = ruled_grids(page.image, page.line_height)
    cells = [(one.row, one.column, one.columns, one.text) for one in table_of(page, grid, None).cells]
    assert cells[:5] == [
        (0, 0, 2, "Goods"),
        (0, 2, 1, "Price"),
        (1, 0, 1, "Pump"),
        (1, 1, 1, ""),
        (1, 2, 1, "3.50"),
    ]
    assert len(cells) == 8


def test_a_missing_rule_joins_two_rows():
    lines = [(x, 20, x, 140) for x in (20, 150, 280)] + [
        (20, 20, 280, 20),
        (150, 80, 280, 80),
        (20, 140, 280, 140),
    ]
    lines += [(20, 200, 280, 200), *((x, 140, x, 200) for x in (20, 150, 280))]
    (grid,) = ruled_grids(papers.ruled(Image.new("RGB", (300, 220), "white"), lines), 30)
    assert grid.spans[:3] == [Span(0, 0, rows=2), Span(0, 1), Span(1, 1)]


def test_rows_that_are_hardly_taller_than_their_text_keep_their_rules():
    (grid,) = ruled_grids(page_with("all").image, line_height=44)
    assert len(grid.spans) == 8


def test_level_rules_alone_are_left_to_the_model():
    assert not list(ruled_grids(page_with("three").image, 31))


def test_the_models_doubled_and_empty_guesses_make_no_rows():
    texts = np.array([(x, y, x + 60, y + 20) for y in (10, 50) for x in (10, 110)], float)
    guesses = [
        *((COLUMN, (x, 0, x + 100, 80)) for x in (0, 100)),
        *((ROW, (0, y, 200, y + 40)) for y in (0, 40, 42, 80)),
        (SPANNING, (0, 0, 200, 40)),
    ]
    grid = grid_of([Part(label, 0.9, np.array(box, float)) for label, box in guesses], texts)
    assert (grid.xs, grid.ys) == ([10, 100, 170], [10, 40, 70])
    assert grid.spans == [Span(0, 0, columns=2), Span(1, 0), Span(1, 1)]

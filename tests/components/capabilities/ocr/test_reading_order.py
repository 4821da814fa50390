import math
import random

import pytest

from benchmarks.capabilities.papers import Placed, column, laid_out
from noria_components.capabilities.ocr.texts import transcribe
from tests.papers import page_of

ONE, TWO, THREE = (" ".join(f"{word}{number}" for number in range(20)) for word in ("alpha", "beta", "gamma"))


def read(texts, order="auto", skew=0.0):
    random.Random(0).shuffle(texts := list(texts))
    return transcribe(page_of(texts).turned(skew), order)[0]


@pytest.mark.parametrize("skew", [0.0, 0.05])
def test_columns_are_read_down_between_a_title_and_a_footer(skew):
    columns = [
        line for at, text in enumerate((ONE, TWO, THREE)) for line in column(text, 50 + 420 * at, 100, 32)
    ]
    title, footer = Placed("title " * 17 + "end", 50, 50), Placed("footer", 50, 600)
    assert (
        read([title, *columns, footer], skew=skew).split()
        == f"{title.text} {ONE} {TWO} {THREE} footer".split()
    )


def test_chinese_columns_are_read_down():
    one, other = "供方应在收到订单后三十日内交付货物" * 4, "需方应在五个工作日内完成验收并付款" * 4
    assert read(column(one, 50, 50, 32) + column(other, 480, 50, 32)).replace("\n", "") == one + other


def test_a_side_bar_is_read_before_the_text_beside_it():
    side = [Placed(word, 50, 68 + 72 * at) for at, word in enumerate(["Skills", "Python", "SQL"])]
    assert read(side + column(ONE, 300, 50, 30)).split() == ["Skills", "Python", "SQL", *ONE.split()]


def test_a_receipt_is_read_across_unless_columns_are_asked_for():
    texts = list(laid_out("\n".join(f"A long description of item {at}     {at}.00" for at in range(4))))
    assert read(texts).splitlines()[0] == "A long description of item 0 0.00"
    assert read(texts, "columns").splitlines()[4:] == ["0.00", "1.00", "2.00", "3.00"]


def test_rows_can_be_asked_for():
    assert read(column(ONE, 50, 50, 32) + column(TWO, 480, 50, 32), "rows").startswith(
        "alpha0 alpha1 alpha2 alpha3 beta0"
    )


def test_a_turned_page_gives_boxes_in_the_pixels_of_the_file():
    page = page_of([Placed("word", 100, 300)])
    assert transcribe(page.turned(math.pi / 2).turned(0.1))[1][0].xyxy == (100, 300, 148, 331.2)

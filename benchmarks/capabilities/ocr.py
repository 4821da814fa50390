"""Receipts' dates and totals, and the rest of OCR on made-up documents.

It needs Debian's fonts-noto-cjk, fonts-dkg-handwriting, fonts-breip and fonts-seto.
"""

import functools
import io
import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from PIL import Image, ImageOps
from rapidfuzz.distance import Levenshtein
from sklearn.datasets import load_digits

from benchmarks.capabilities import papers
from benchmarks.capabilities.direct import Direct
from benchmarks.capabilities.installed import model_of, stock
from benchmarks.capabilities.papers import SANS, SERIF, Placed, column, drawn, scanned
from benchmarks.figures import Figure, at_least
from noria_components.capabilities.ocr.cards import (
    FINDER,
    PP_OCR,
    RECOGNISER,
    SEALS,
    TABLE_FINDER,
    TABLE_PARTS,
)
from noria_components.runtime.sessions import open_file
from noria_core.privacy import switch_off_usage_reports

PROSE = (
    (
        "The supplier delivers the goods within thirty days of the order, at its own cost and risk. Each "
        "delivery comes with a list of its contents and the maker's test report.",
        "The buyer inspects the goods within five working days, and reports any fault in writing. Payment "
        "is due sixty days after acceptance, less 5% that is held for a year.",
    ),
    (
        "供方应在收到订单后三十日内交付货物，运输费用及途中风险由供方承担。每批货物须附装箱清单和出厂检验报告，否则需方有权拒收。",
        "需方应在五个工作日内完成验收，如有质量问题应当书面通知供方。验收合格后六十日内付款，其中百分之五作为质量保证金。",
    ),
)
HANDS = (("dkg.ttf", 0), ("Breip.ttf", 0), ("setofont.ttf", 1))
GOODS = (
    (
        ("Item", "Place", "Count", "Price"),
        ("Water pump", "Valve", "Steel pipe", "Gasket", "Motor"),
        ("North", "Dock 2"),
    ),
    (
        ("名称", "仓库", "数量", "单价"),
        ("水泵", "阀门", "不锈钢管", "密封垫", "电动机"),
        ("北区", "二号码头"),
    ),
)
FIRMS = ("示例贸易有限公司", "示例机械有限公司", "样本科技股份有限公司", "样本建设集团有限公司")


def measure(data: Path, scratch: Path) -> Iterator[Figure]:
    yield from receipts(data)
    for part in (prose, handwriting, tables, forms, marks):
        yield from part()


_model = functools.cache(model_of)


def ask(name: str, file: bytes, **options: Any) -> Any:
    return _model(name).predict([{"file": file, **options}])[0]


def receipts(data: Path) -> Iterator[Figure]:
    """A date must be as printed, but for case. A total must be the same number."""
    right = []
    with ZipFile(data / "ocr/receipts.zip") as archive:
        for name in sorted(name for name in archive.namelist() if name.endswith(".jpg")):
            key = json.loads(archive.read(f"key/{Path(name).stem}.json"))
            found = {
                one["name"]: one
                for one in ask("document-fields", archive.read(name), template="receipt")["fields"]
            }
            total = Decimal(re.sub(r"[^\d.-]", "", key["total"]))
            date = found["date"].get("text", "").upper()
            right.append((date == key["date"].upper(), Decimal(found["total"].get("value", "NaN")) == total))
    yield at_least("receipts: date exact", np.mean(right, axis=0)[0], 0.85)
    yield at_least("receipts: total exact", np.mean(right, axis=0)[1], 0.85)
    yield at_least("receipts: date and total both exact", np.all(right, axis=1).mean(), 0.85)


def error_rate(pairs: list[tuple[str, str]]) -> float:
    """White space is left out."""
    bare = [(unspaced(text), unspaced(truth)) for text, truth in pairs]
    return sum(Levenshtein.distance(*pair) for pair in bare) / sum(len(truth) for _, truth in bare)


def unspaced(text: str) -> str:
    return "".join(text.split())


def prose() -> Iterator[Figure]:
    pairs = []
    for seed, (turn, (one, other)) in enumerate(
        (turn, texts) for turn in (0, 90, 180, 270) for texts in PROSE
    ):
        page = drawn(column(one, 50, 50, 36) + column(other, 540, 50, 36), (SANS, SERIF)[seed // 2 % 2])
        pairs.append(
            (ask("document-text", scanned(page.rotate(turn, expand=True), seed))["text"], one + other)
        )
    yield Figure(
        f"text: CER of {len(pairs)} made-up scans in two columns, turned each way", error_rate(pairs)
    )


def within(font: str, text: str) -> str:
    """The Seto font lacks many simplified characters, and draws nothing for them."""
    return "".join(one for one in text if one.isspace() or papers.font_of(font, 24).getmask(one).getbbox())


def handwriting() -> Iterator[Figure]:
    notes = [(font, within(font, text)) for font, language in HANDS for text in PROSE[language]]
    pages = [scanned(drawn(column(text, 50, 50, 44, 1.9), font), 0) for font, text in notes]
    pairs = [(ask("handwriting", page)["text"], text) for page, (_, text) in zip(pages, notes, strict=True)]
    yield Figure(f"handwriting: CER of {len(pairs)} synthetic notes, in handwriting fonts", error_rate(pairs))
    digits, pairs = load_digits(), []
    for chosen in np.random.default_rng(0).permutation(len(digits.target))[:200].reshape(-1, 10):
        strip = np.pad(np.hstack(digits.images[chosen]), 8) * 15
        line = Image.fromarray((255 - strip).astype(np.uint8)).resize((384, 96), Image.Resampling.BICUBIC)
        pairs.append(
            (ask("handwriting", papers.saved(line))["text"], "".join(map(str, digits.target[chosen])))
        )
    yield Figure("handwriting: CER of 200 real digits of 8 by 8 pixels, in lines of ten", error_rate(pairs))


def table_page(seed: int, rules: str) -> tuple[bytes, dict[tuple[int, int], str]]:
    random, (head, goods, places) = np.random.default_rng(seed), GOODS[seed % 2]
    rows = [head] + [
        (name, random.choice(places), str(random.integers(1, 500)), f"{random.uniform(1, 900):.2f}")
        for name in random.permutation(goods)[: random.integers(3, 6)]
    ]
    texts, lines = papers.table(rows, rules, top=220)
    around = column(PROSE[seed % 2][0], 80, 60, 70) + column(PROSE[seed % 2][1], 80, 270 + 48 * len(rows), 70)
    page = papers.ruled(drawn(texts + around, SANS, (1050, 900)), lines)
    return scanned(page, seed), {(y, x): text for y, row in enumerate(rows) for x, text in enumerate(row)}


def tables(seeds: range = range(200, 204)) -> Iterator[Figure]:
    for rules in ("all", "three", "none"):
        right = []
        for file, truth in (table_page(seed, rules) for seed in seeds):
            found = ask("document-tables", file)["tables"]
            cells = {(one["row"], one["column"]): one["text"] for one in found[0]["cells"]} if found else {}
            right += [unspaced(cells.get(place, "")) == unspaced(text) for place, text in truth.items()]
        yield Figure(
            f"tables: of {len(right)} made-up cells, exact and in place, rules: {rules}", np.mean(right)
        )


def forms() -> Iterator[Figure]:
    right = []
    for seed, form in enumerate(papers.forms(), 100):
        file = scanned(drawn(papers.laid_out(form["page"]), SERIF), seed)
        found = {
            one["name"]: one.get("value")
            for one in ask("document-fields", file, template=form["template"])["fields"]
        }
        right += [found[name] == value for name, value in form["values"].items()]
    yield Figure(f"fields: of {len(right)} in made-up scans, exact", np.mean(right))


def signed_page(seed: int) -> bytes:
    random = np.random.default_rng(seed)
    labels = [
        Placed("供方（盖章）", 80, 260),
        Placed("2024年3月5日", 120, 310),
        Placed(("签字：", "Signed:")[seed % 2], 480, 280),
    ]
    page = drawn(column(PROSE[1][0], 50, 40, 60) + labels, SANS, (900, 480))
    page = papers.stamped(
        page,
        papers.seal(FIRMS[seed % 4], SERIF),
        (90, 170),
        random.uniform(-60, 60),
        random.uniform(0.8, 1.2),
    )
    hand = papers.signature(seed, 1, (papers.BLUE, (25, 25, 25))[seed // 2 % 2])
    return scanned(
        papers.stamped(page, hand, (560, 230), random.uniform(-5, 5), random.uniform(0.85, 1.15)), seed
    )


def marks(seeds: range = range(100, 108)) -> Iterator[Figure]:
    """Each meets its own reference and another's. One that is not found is wrong twice."""
    right: dict[str, list[bool]] = {"seal": [], "signature": []}
    for seed in seeds:
        for own, wanted in ((seed, "passed"), (seed ^ 1, "failed")):
            files = papers.seal(FIRMS[own % 4], SERIF), papers.signature(own, 0)
            stock(_model(SEALS.name), references=[{"name": "it", "file": papers.saved(one)} for one in files])
            checks = ask(SEALS.name, signed_page(seed))["checks"]
            for sort, verdicts in right.items():
                verdicts.append([one["result"] for one in checks if one["name"].startswith(sort)] == [wanted])
    for sort, verdicts in right.items():
        yield Figure(f"marks: of {len(verdicts)} comparisons of made-up {sort}s, right", np.mean(verdicts))


def rapidocr(weights: Path) -> Callable[[dict[str, Any]], str]:
    switch_off_usage_reports()
    from rapidocr import RapidOCR

    folder = weights / PP_OCR.folder
    paths = {"Det.model_path": str(folder / FINDER), "Rec.model_path": str(folder / RECOGNISER)}
    read = RapidOCR(params={**paths, "Global.use_cls": False, "Global.log_level": "error"})
    return lambda row: unspaced("".join(read(Image.open(io.BytesIO(row["file"]))).txts))


def plain_pages(data: Path) -> list[dict[str, Any]]:
    return [{"file": papers.saved(drawn(column(texts[0], 50, 50, 60), SANS, (900, 740)))} for texts in PROSE]


def lone_tables(data: Path) -> list[dict[str, Any]]:
    tables = [[head, *((name, places[0], "12", "3.50") for name in goods)] for head, goods, places in GOODS]
    laid = [papers.table(rows, "three") for rows in tables]
    return [
        {"file": papers.saved(papers.ruled(drawn(texts, SANS, (900, 740)), lines))} for texts, lines in laid
    ]


def distinct(centres: Any) -> int:
    """The network may guess a row or a column twice."""
    return 1 + int((np.diff(np.sort(centres)) > 0.5 / len(centres)).sum())


def table_transformer(weights: Path) -> Callable[[dict[str, Any]], tuple[int, int, str]]:
    """rapidocr, and the two networks in ONNX Runtime. It counts the rows and columns, and makes no cells."""
    read, (find, part) = (
        rapidocr(weights),
        (open_file(weights / f"{one.folder}.onnx") for one in (TABLE_FINDER, TABLE_PARTS)),
    )

    def run(session: Any, image: Image.Image) -> Any:
        return session.run(None, {"input": np.asarray(ImageOps.contain(image, (800, 800)))[None]})[0]

    def call(row: dict[str, Any]) -> tuple[int, int, str]:
        guesses = run(find, page := Image.open(io.BytesIO(row["file"])))
        centre, size = guesses[guesses[:, 4].argmax(), :4].reshape(2, 2) * page.size
        parts = run(part, page.crop((*centre - size / 2 - 60, *centre + size / 2 + 60)))
        return distinct(parts[parts[:, 6] > 0.5, 1]), distinct(parts[parts[:, 5] > 0.5, 0]), read(row)

    return call


def shape_and_text(answer: dict[str, Any]) -> tuple[int, int, str]:
    cells = answer["tables"][0]["cells"]
    return cells[-1]["row"] + 1, cells[-1]["column"] + 1, unspaced("".join(one["text"] for one in cells))


DIRECT = {"document-tables": Direct(lone_tables, table_transformer, shape_and_text)} | dict.fromkeys(
    ("document-text", "handwriting", "document-fields"),
    Direct(rows=plain_pages, call=rapidocr, same=lambda answer: unspaced(answer["text"])),
)

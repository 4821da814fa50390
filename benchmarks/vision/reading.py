"""The character error rate on SROIE's lines, from receipts that training never saw, beside rapidocr's.

It trains twice, each time with the whole budget: a CRNN by name, and then whatever the search chooses.
"""

import csv
import time
import zlib
from importlib import resources
from pathlib import Path
from zipfile import ZipFile

from rapidfuzz.distance import Levenshtein

from benchmarks.automl.command import train
from benchmarks.figures import Figure, at_most
from noria_core.privacy import switch_off_usage_reports

BUDGET_S, TARGET = 1200, 0.1


def measure(data: Path, scratch: Path, budget_s: float | None = None) -> list[Figure]:
    budget_s, held = budget_s or BUDGET_S, unpack(data, scratch)
    peer, folded_peer = error_rates(read_with_rapidocr(list(held)), held)
    figures = [
        Figure("sroie: CER of rapidocr", peer),
        Figure("sroie: CER of rapidocr, case folded", folded_peer),
    ]
    for name, arguments in (("CRNN", ("--algorithm", "crnn")), ("published model", ())):
        options = ("--group", "receipt", "--budget", str(budget_s), *arguments)
        trained, started = train(scratch / "lines", scratch / name, *options), time.process_time()
        answers = trained.model.predict([{"file": file} for file in held])
        line_ms = 1000 * (time.process_time() - started) / len(held)
        rate, folded = error_rates([answer["text"] for answer in answers], held)
        figures += [
            at_most(f"sroie: CER of the {name}", rate, TARGET if arguments else peer),
            at_most(f"sroie: CER of the {name}, case folded", folded, TARGET if arguments else folded_peer),
            at_most(f"sroie: time of the {name}'s training, s", trained.job_s, 1.05 * budget_s),
            Figure(f"sroie: peak memory of the {name}'s training, MB", trained.peak_mb),
            Figure(
                f"sroie: CPU for one line with the {name} ({trained.result.members[0].algorithm}), ms",
                line_ms,
            ),
        ]
    return figures


def unpack(data: Path, scratch: Path) -> dict[Path, str]:
    """Writes the training lines to `lines`, and gives those of every fourth receipt with their texts."""
    rows, held = [("file", "text", "receipt")], {}
    with ZipFile(data / "ocr/sroie_lines.zip") as archive:
        for line in archive.read("labels.tsv").decode().splitlines():
            name, text = line.split("\t", 1)
            receipt = Path(name).name.partition("_")[0]
            if zlib.crc32(receipt.encode()) % 4:
                archive.extract(name, scratch / "lines")
                rows.append((name, text, receipt))
            else:
                held[Path(archive.extract(name, scratch / "held"))] = text
    with (scratch / "lines/labels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return held


def error_rates(texts: list[str], held: dict[Path, str]) -> list[float]:
    """As they are, and with the case folded. The truth is in capitals even where the print is not."""
    pairs, letters = list(zip(texts, held.values(), strict=True)), sum(map(len, held.values()))
    return [
        sum(Levenshtein.distance(fold(text), fold(truth)) for text, truth in pairs) / letters
        for fold in (str, str.casefold)
    ]


def read_with_rapidocr(files: list[Path]) -> list[str]:
    switch_off_usage_reports()
    from rapidocr import RapidOCR

    # Given its own file, it downloads nothing.
    network = resources.files("rapidocr") / "models/PP-OCRv6_rec_small.onnx"
    settings = {"Global.use_det": False, "Global.use_cls": False, "Rec.model_path": str(network)}
    reader = RapidOCR(params=settings | {"Global.log_level": "error"})
    return ["".join(reader(file).txts or ()).strip() for file in files]

import pytest

from noria_components.kinds.reading import OCR
from noria_components.training.options import Options
from tests.writing import box, sample, transcript

LINES = [sample("a", transcript("total 合计")), sample("b", transcript("合 lot"), is_test=True)]
PAGES = [
    sample(name, box("total", 0.1, 0.1, 0.6, 0.2), size=(400, 400), is_test=name == "q")
    for name in ("p", "q")
]


@pytest.mark.parametrize("samples", [LINES, PAGES])
def test_a_sound_set_has_no_problem(samples):
    assert OCR.check(samples, Options()) == []


@pytest.mark.parametrize(
    ("samples", "severity", "words"),
    [
        ([*PAGES, LINES[0]], "error", 'boxes ("p", "q"), and others only a text ("a")'),
        ([*LINES, sample("c", transcript(" "))], "note", 'count as blank: "c"'),
        ([*PAGES, sample("c")], "note", 'count as blank: "c"'),
        ([LINES[0], sample("c", is_test=True)], "error", "No test image has any text"),
        ([*PAGES, sample("c", box("", 0, 0, 1, 1))], "warning", 'a box that has no text: "c"'),
        ([*LINES, sample("c", transcript("a" * 13), size=(64, 32))], "warning", 'that size: "c"'),
        ([*PAGES, sample("c", box("a" * 13, 0, 0, 0.2, 1))], "warning", 'that size: "c"'),
        ([*LINES, sample("c", transcript("总计 Z"), is_test=True)], "warning", 'images have: "Z", "总".'),
    ],
)
def test_a_problem_names_its_files_or_characters(samples, severity, words):
    assert [one.severity for one in OCR.check(samples, Options()) if words in one.message] == [severity]


def test_a_finder_needs_pages():
    options = Options(algorithms=("crnn", "ctpn"))
    assert OCR.check(PAGES, options) == []
    (problem,) = OCR.check(LINES, options)
    assert (problem.severity, 'can train "ctpn",' in problem.message) == ("error", True)

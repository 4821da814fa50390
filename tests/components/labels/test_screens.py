import pytest
from label_studio_sdk.label_interface import LabelInterface

from noria_components.labels.answers import of_class
from noria_components.labels.screens import COMMENT, FLAG, VERDICT, Reply, Screen, Verdict
from noria_components.labels.tools import Tool, tool_config
from noria_core.errors import Refusal
from tests.components.labels.formats.samples import mark

LABELS = {"l1": "$5 <b>", "l2": "007"}
DATA = {"text": "😀 Ann rang"}
ANSWERS = {
    "classes": of_class("l2"),
    "number": (mark("number", None, -2.5),),
    "spans": (mark("span", "l1", 2, 5, text="Ann"), mark("span", "l2", 6, 10, text="rang")),
    "boxes": (mark("box", "l1", 0.1, 0.2, 0.5, 0.75),),
    "polygons": (mark("polygon", "l1", 0.1, 0.1, 0.5, 0.1, 0.3, 0.9),),
    "masks": (mark("mask", "l2", 4, 2, 1, 2, 5),),
    "points": (mark("point", "l1", 0.25, 0.5),),
    "transcription": (mark("text", text="你好, Ann"),),
    "text-boxes": (mark("box", None, 0.1, 0.2, 0.5, 0.25, text="$5 合计"),),
    "segments": (mark("segment", "l1", 0.5, 1.25),),
    "tracks": (mark("track", "l2", 1, 0.1, 0.1, 0.5, 0.5, 1, 9, 0.2, 0.2, 0.6, 0.6, 0),),
}
OWN = """<View><Image name="image" value="$image"/>
<Rectangle name="box" toName="image"/>
<Labels name="what" toName="image"><Label value="Sign" alias="l1"/></Labels>
<TextArea name="says" toName="image" perRegion="true"/><Rating name="stars" toName="image"/></View>"""


def screen_of(tool, exclusive=True):
    return Screen(tool_config(tool, LABELS, exclusive))


@pytest.mark.parametrize("tool", Tool)
def test_a_screen_reads_back_what_it_writes(tool):
    screen, answer = screen_of(tool), ANSWERS[tool.asks]
    assert screen.read(screen.results(answer, (4, 2)), DATA) == Reply(answer, False, None, "")
    assert list(screen.fields) == [tool.shows]


@pytest.mark.parametrize("tool", Tool)
def test_label_studio_accepts_the_screens_for_voting_and_reviewing(tool):
    for reviewing, added in ((False, FLAG), (True, VERDICT)):
        interface = LabelInterface(screen_of(tool).config(reviewing=reviewing, language="zh-Hans"))
        interface.validate()
        assert {control.name for control in interface.controls} >= {"answer", COMMENT, added}


@pytest.mark.parametrize("tool", [Tool.IMAGE_BOXES, Tool.IMAGE_TEXT_BOXES, Tool.IMAGE_TRANSCRIPTION])
def test_label_studio_accepts_a_models_marks_as_a_prediction(tool):
    screen = screen_of(tool)
    interface = LabelInterface(screen.config(reviewing=False, language="en"))
    prediction = {"result": screen.results(ANSWERS[tool.asks], (4, 2)), "model_version": "noria"}
    assert interface.validate_prediction(prediction, return_errors=True) == []


def test_a_box_and_its_text_come_as_two_results_with_one_id():
    place = {"x": 10, "y": 20, "width": 40, "height": 5, "rotation": 0}
    results = [
        {"id": "b", "from_name": "says", "type": "textarea", "value": place | {"text": ["$5 合计 "]}},
        {"id": "c", "from_name": COMMENT, "type": "textarea", "value": {"text": ["faint"]}},
        {"id": "b", "from_name": "answer", "type": "rectangle", "value": place},
    ]
    screen = screen_of(Tool.IMAGE_TEXT_BOXES)
    assert screen.read(results, {}) == Reply(ANSWERS["text-boxes"], False, None, "faint")
    from_a_file = (mark("box", "text", 0.1, 0.2, 0.5, 0.25, text="$5 合计"),)
    assert screen.admit(from_a_file) == ANSWERS["text-boxes"]


def test_a_screen_knows_the_kind_that_answers_as_it_does():
    assert {tool: kind for tool in Tool if (kind := screen_of(tool).kind)} == {
        "row-classes": "table-classification",
        "text-classes": "text-classification",
        "image-classes": "image-classification",
        "image-boxes": "object-detection",
        "image-transcription": "ocr",
        "image-text-boxes": "ocr",
        "audio-classes": "audio-classification",
    }
    assert screen_of(Tool.IMAGE_CLASSES, exclusive=False).kind is Screen(OWN).kind is None


def test_an_own_screen_keeps_its_controls_apart():
    answer = (
        mark("box", "l1", 0.1, 0.2, 0.5, 0.75, text="Stop", control="box"),
        mark("number", None, 4, control="stars"),
    )
    assert Screen(OWN).read(Screen(OWN).results(answer, (4, 2)), {}).answer == answer


def test_an_answer_that_the_screen_cannot_give_is_none():
    one, several = screen_of(Tool.ROW_CLASSES), screen_of(Tool.ROW_CLASSES, exclusive=False)
    both = of_class("l1") + of_class("l2")
    assert [one.admit(answer) for answer in (both, (), of_class("l3"), ANSWERS["boxes"])] == [None] * 4
    assert [several.admit(answer) for answer in (both, ())] == [both, ()]


@pytest.mark.parametrize("results", [[1], [{}], [{"from_name": VERDICT, "value": {"choices": ["maybe"]}}]])
def test_results_that_no_screen_sends_are_no_answer(results):
    assert screen_of(Tool.TEXT_SPANS).read(results, DATA) == Reply(None, False, None, "")


def test_a_question_and_a_verdict_come_with_their_comment():
    screen, comment = screen_of(Tool.ROW_CLASSES), {"from_name": COMMENT, "value": {"text": [" Why? "]}}
    flag = {"from_name": FLAG, "value": {"choices": [FLAG]}}
    verdict = {"from_name": VERDICT, "value": {"choices": ["reject"]}}
    assert screen.read([flag, comment], {}) == Reply(None, True, None, "Why?")
    assert screen.read([verdict, comment], {}) == Reply(None, False, Verdict.REJECT, "Why?")


@pytest.mark.parametrize(
    ("controls", "cause"),
    [
        ("", "no control"),
        ('<Choices name="c" toName="nothing"/>', "toName"),
        ('<Choices name="c" toName="a" perRegion="true"/>', "Only a TextArea"),
        ('<Labels name="c" toName="a"/><Labels name="d" toName="b"/>', "one text only"),
    ],
)
def test_a_screen_that_cannot_work_is_refused(controls, cause):
    with pytest.raises(Refusal, match=cause):
        Screen(f'<View><Text name="a" value="$a"/><Text name="b" value="$b"/>{controls}</View>')

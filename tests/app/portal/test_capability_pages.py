import re

import pytest
from pydantic import Field

from noria.portal import answer_parts, drawings
from noria.portal.templating import environment_of
from noria_components.capabilities import answers as parts
from noria_components.capabilities.forms import FormField
from noria_components.capabilities.registry import cards
from tests.albums import add_album
from tests.outsiders import acme_installed
from tests.people import person

EVIL = "<script>x</script>"


class Sighted(parts.Box):
    time: float


class Route(parts.Segment):
    boxes: list[Sighted]


class Everything(parts.Classified):
    note: str
    words: list[str]
    rows: list[dict[str, str]]
    boxes: list[parts.Box]
    other_face: parts.Box | None = None
    outlines: list[parts.Polygon]
    bodies: list[parts.KeyPoints]
    tracks: list[Route]
    spans: list[parts.Span]
    tables: list[parts.Table]
    items: list[parts.Item]
    fields: list[parts.Value]
    checks: list[parts.Check]
    triples: list[parts.Triple]
    audio: parts.Speech
    none: list[parts.Item] = Field([])


BOX = {"label": EVIL, "score": 0.5, "xyxy": (1, 2, 11, 22)}
ANSWER = Everything(
    label=EVIL,
    probabilities={EVIL: 0.75, "b": 0.25},
    note=EVIL * 2,
    words=[EVIL],
    rows=[{EVIL: EVIL}],
    boxes=[BOX, BOX | {"page": 2, "xyxy": (77, 0, 78, 1)}],
    other_face=BOX | {"xyxy": (55, 0, 56, 1)},
    outlines=[{"points": [(0, 0), (4, 0), (4, 4)], "text": EVIL}],
    bodies=[{"points": [(3, 3), (5, 5)], "links": [(0, 1)]}],
    tracks=[{"start": 61, "end": 62, "text": EVIL, "boxes": [BOX | {"time": 61}, BOX | {"time": 62}]}],
    spans=[{"start": 2, "end": 4, "text": "上海"}],
    tables=[
        {"cells": [{"row": 0, "column": 0, "columns": 2, "text": EVIL}, {"row": 1, "column": 1, "text": "z"}]}
    ],
    items=[{"text": EVIL, "score": 4}, {"text": "b", "score": -1}],
    fields=[{"name": EVIL}],
    checks=[{"name": EVIL, "result": "not made", "detail": EVIL}],
    triples=[{"subject": EVIL, "relation": "r", "object": name} for name in "abc"],
    audio="UklG",
).model_dump(mode="json", exclude_none=True)


def drawn():
    files = [FormField(name=name, shape="file", required=True, medium="image") for name in ("file", "other")]
    return (
        environment_of("en")
        .get_template("capabilities/answer.html")
        .render(
            answer={"version": 1, "predictions": [ANSWER]},
            parts=answer_parts.parts_of(ANSWER, Everything.model_json_schema()),
            files=files,
            text="😀在上海",
            curl=None,
            drawings=drawings,
            answer_parts=answer_parts,
        )
    )


@pytest.mark.parametrize(
    "piece",
    [
        "75.0%",
        '<rect x="1.0" y="2.0" width="10.0" height="20.0"/>',
        '<polygon points="0.0,0.0 4.0,0.0 4.0,4.0 "/>',
        '<polyline points="3.0,3.0 5.0,5.0"/>',
        '<polyline points="6.0,22.0 6.0,22.0 "/>',
        'data-time="62.0"',
        ">上海</mark>",
        '<tr><td></td><td rowspan="1" colspan="1">z</td></tr>',
        "1:01.0 – 1:02.0",
        '<rect width="100.0%"',
        "Not found",
        "Not made",
        '<circle cx="260" cy="150"',
        'data-wav="UklG"',
        "It found nothing.",
    ],
)
def test_each_part_is_drawn(piece):
    assert piece in drawn()


def test_text_stays_text_and_a_shape_lies_on_its_own_file_and_page():
    page = drawn()
    first, second = re.findall("<figure.*?</figure>", page, re.DOTALL)
    assert "<script>" not in page
    assert ('x="55.0"' in first, 'x="55.0"' in second, 'x="77.0"' in page) == (False, True, False)


def test_a_new_market_offers_every_card_and_each_has_its_page(context, portal, tmp_path):
    browser = portal.signed_in(person(context, "developer"))
    with acme_installed(tmp_path):
        market = browser.get("/w/default/services").text
        for card in cards():
            assert f'id="offer-{card.name}"' in market
            assert browser.get(f"/w/default/capabilities/{card.name}").status_code == 200, card.name
        assert ("/shout/install" in market, "/album/install" in market, "Enable faces" in market) == (
            True,
            False,
            False,
        )
        admin = portal.signed_in(person(context, "workspace-admin"))
        admin.submit("/w/default/faces", enabled="true")
        assert "/album/install" in browser.get("/w/default/services?category=face").text
        made = browser.submit("/w/default/capabilities/moods/install")
        assert made.headers["hx-redirect"] == "/w/default/scenes/moods"
        add_album(context)
        card = browser.get("/w/default/services/album").text
        assert ("Apache-2.0" in card, "made-up rows · n = 2" in card, "/album/shelf" in card) == (
            True,
            True,
            True,
        )
        assert 'name="field:most"' in browser.get("/w/default/new-batch?model=album&source=upload").text
    assert "offer-" not in portal.signed_in(person(context, "consumer")).get("/w/default/services").text

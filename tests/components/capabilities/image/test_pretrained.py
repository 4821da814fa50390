"""The adapters with their real weights, on the photos that scikit-image brings."""

import io
from functools import cache
from importlib.resources import files

import pytest
from PIL import Image, ImageDraw

from noria_components.capabilities.assembling import assemble
from noria_components.capabilities.image import cards
from noria_components.capabilities.image.detector import Objects, People
from noria_components.capabilities.image.naming import Namer
from noria_components.capabilities.image.review import Reviewer
from noria_components.capabilities.image.sensitive import Screener
from noria_components.capabilities.image.similar import Finder
from noria_components.capabilities.language.cards import ListedWord
from noria_components.capabilities.shelves import stock
from noria_components.capabilities.weights import find_weights
from noria_components.runtime.values import InputError

pytestmark = pytest.mark.frameworks

CAT, COFFEE, PERSON, MOTORCYCLE, ITS_OTHER_SIDE, LOGO = (
    (files("skimage") / "data" / f"{name}.png").read_bytes()
    for name in ("chelsea", "coffee", "camera", "motorcycle_left", "motorcycle_right", "logo")
)


@pytest.fixture(scope="module")
def weights_of(tmp_path_factory):
    @cache
    def prepared(name):
        card, folder = getattr(cards, name), tmp_path_factory.mktemp("weights")
        assemble(find_weights(card, None, print), card.prepare, str(folder))
        return folder

    return prepared


def test_a_picture_is_named_in_either_language_or_by_the_caller_s_labels(weights_of):
    namer = Namer(weights_of("IMAGE_LABELS"))
    named = namer.answer(cards.Naming(file=MOTORCYCLE))
    assert named.label == "motorcycle"
    assert named.scenes[0].text in ("garage", "workshop")
    assert namer.answer(cards.Naming(file=CAT, language="zh")).label == "猫"
    own = namer.answer(cards.Naming(file=COFFEE, labels=["一只狗", "一杯咖啡", "一只狗", "长" * 100]))
    assert (own.label, len(own.items), own.scenes) == ("一杯咖啡", 3, None)


def test_objects_are_boxed_and_can_be_asked_for_by_class(weights_of):
    objects = Objects(weights_of("OBJECTS"))
    assert {"cup", "spoon"} <= {box.label for box in objects.answer(cards.Search(file=COFFEE)).boxes}
    (cup,) = objects.answer(cards.Search(file=COFFEE, classes=["cup"])).boxes
    assert cup.xyxy == pytest.approx((170, 18, 410, 305), abs=25)
    with pytest.raises(InputError, match=r'knows no "hat".*airplane'):
        objects.answer(cards.Search(file=COFFEE, classes=["hat"]))


def test_people_are_counted(weights_of):
    people = People(weights_of("OBJECTS"))
    assert [people.answer(cards.Scene(file=one, side=320)).count for one in (PERSON, CAT)] == [1, 0]


def test_a_search_finds_another_view_until_it_is_deleted(weights_of):
    finder = Finder(weights_of("IMAGE_REVIEW"))
    pictures = [cards.Named(name="cat", file=CAT), cards.Named(name="motorcycle", file=MOTORCYCLE)]
    shelf, row = stock(finder, pictures=pictures), cards.Likeness(file=ITS_OTHER_SIDE, threshold=0.5)
    (found,) = finder.answer(row).items
    assert found.text == "motorcycle"
    finder.restock(shelf.change([], [int(found.id)]))
    assert finder.answer(row).items == []


def test_a_picture_is_flagged_only_once_the_shelf_has_its_like(weights_of):
    screener, row = Screener(weights_of("IMAGE_REVIEW")), cards.Suspect(file=ITS_OTHER_SIDE)
    stock(screener)
    assert [check.result for check in screener.answer(row).checks] == ["not made"]
    stock(screener, pictures=[cards.Example(label="vehicle", file=MOTORCYCLE)])
    assert screener.answer(row).label == "vehicle"
    assert not screener.answer(cards.Suspect(file=CAT)).risky


def test_a_review_says_where_each_finding_is(weights_of):
    reviewer = Reviewer(weights_of("IMAGE_REVIEW"))
    stock(
        reviewer,
        pictures=[cards.Example(label="vehicle", file=MOTORCYCLE)],
        logos=[cards.Logo(label="rival", file=LOGO)],
        words=[ListedWord(word="casino", label="gambling")],
    )
    poster = Image.open(io.BytesIO(CAT))
    poster.paste(Image.open(io.BytesIO(LOGO)).resize((140, 140)), (300, 10))
    ImageDraw.Draw(poster).text((20, 240), "Visit our casino", "white", font_size=36)
    poster.save(file := io.BytesIO(), "PNG")

    review = reviewer.answer(cards.Post(file=file.getvalue(), text="A lovely cat"))
    assert [check.result for check in review.checks] == ["passed", "failed", "failed", "passed"]
    assert [(box.label, box.text) for box in review.boxes] == [
        ("rival", None),
        ("gambling", "Visit our casino"),
    ]
    assert reviewer.answer(cards.Post(file=CAT, text="at the casino")).hits[0].start == 7
    assert reviewer.answer(cards.Post(file=CAT)).label == "safe"

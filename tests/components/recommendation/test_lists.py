from itertools import count

import pytest

from noria_components.runtime import load_model
from noria_components.runtime.values import InputError
from tests.purchases import purchases

ITEM = "商品"


class Shop:
    def __init__(self, folder):
        self.model, self._ids = load_model(folder), count(1)

    def scores(self, **row):
        return {one["id"]: one["score"] for one in self.model.predict([row])[0]["items"]}

    def ids(self, **row):
        return list(self.scores(**row))

    def add(self, section, *entries):
        shelf = self.model.predictor.stockist
        added = [(next(self._ids), section, *shelf.derive(section, one), 0.0) for one in entries]
        shelf.restock(added, [], None)
        return [one[0] for one in added]

    def delete(self, ids):
        self.model.predictor.stockist.restock([], ids, None)


@pytest.fixture
def shop(trained):
    return Shop(trained.outputs / "model")


def topics(ids):
    return {one.partition("-")[0] for one in ids}


def test_a_user_gets_their_own_topic_without_what_they_took_even_in_the_test_rows(shop):
    user = int(purchases()["user_id"].iloc[-1])
    taken = set(purchases().query(f"user_id == {user}")[ITEM])
    assert topics(shop.ids(user_id=user, count=8)) == topics(taken)
    assert len(every := shop.ids(user_id=user, count=100)) == 60 - 8
    assert taken.isdisjoint(every)
    assert shop.scores(user_id=user) == shop.scores(user_id=f"{user}") == shop.scores(user_id=float(user))


def test_related_items_and_those_of_a_topic(shop):
    related = shop.ids(**{ITEM: "toys-03"})
    assert (topics(related), "toys-03" in related) == ({"toys"}, False)
    assert {one[-1] for one in shop.ids(tags="ODD", user_id=0, count=100)} == set("13579")
    assert shop.ids(tags="cars") == []


def test_a_new_user_or_item_gets_the_top_list(shop):
    assert shop.ids(user_id="stranger") == shop.ids(**{ITEM: "unheard of"}) == shop.ids(count=10)
    assert shop.ids(user_id="stranger", ranking="personal") == shop.ids(ranking="popular")


def test_rankings_add_up_by_their_weights(shop):
    popular, recent = (shop.scores(ranking=name, count=100) for name in ("popular", "recent"))
    counts = purchases()[ITEM].value_counts()
    assert popular == pytest.approx((counts / counts.max()).to_dict(), abs=1e-3)
    assert next(iter(recent)) == purchases()[ITEM].unique()[-1]
    mixed = shop.scores(ranking="popular=2, recent=-0.5", count=100)
    assert mixed == pytest.approx({one: 2 * popular[one] - recent[one] / 2 for one in popular}, abs=1e-3)
    assert mixed == shop.scores(ranking={"recent": -0.5, "popular": 2}, count=100)


def test_feedback_changes_the_next_list_and_deleting_it_undoes_that(shop):
    before = shop.scores(user_id=777, count=100)
    sent = shop.add("feedback", *({"user": 777, "item": f"tools-0{at}"} for at in range(3)))
    first, *rest = shop.ids(user_id=777)
    assert (topics([first, *rest]), {"tools-00", "tools-01", "tools-02"} & {first, *rest}) == (
        {"tools"},
        set(),
    )
    sent += shop.add("feedback", {"user": "777", "item": first, "liked": False})
    assert first not in shop.ids(user_id=777, count=100)
    shop.delete(sent)
    assert shop.scores(user_id=777, count=100) == before


def test_a_new_item_trends_gains_company_and_fades(shop):
    fans = [{"user": f"fan {at}", "item": item} for at in range(15) for item in ("kite", "string")]
    sent = shop.add("feedback", *fans[::2], *fans[1:20:2])
    assert shop.ids(ranking="trending", count=2) == ["kite", "string"]
    assert (shop.ids(ranking="recent")[0], shop.ids(**{ITEM: "kite"})[0]) == ("string", "string")
    shop.add("feedback", *({"user": f"later {at}", "item": f"tea-0{at % 5}"} for at in range(200)))
    assert topics(shop.ids(ranking="trending", count=5)) == {"tea"}
    shop.delete(sent)
    assert "kite" not in shop.ids(count=100)


def test_an_offered_item_is_found_by_its_topics_and_a_withdrawn_one_is_in_no_list(shop):
    best = shop.ids(count=1)[0]
    sent = shop.add("items", {"item": "oolong", "topics": "tea|odd"}, {"item": best, "available": False})
    assert topics(shop.ids(**{ITEM: "oolong"}, count=5)) == {"tea"}
    assert ("oolong" in shop.ids(tags="tea", count=100), best in shop.ids(count=100)) == (True, False)
    shop.delete(sent)
    assert ("oolong" in shop.ids(count=100), shop.ids(count=1)) == (False, [best])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"userid": 1}, "has none of the columns"),
        ({"user_id": [1]}, "is not text"),
        ({"count": 0}, "from 1 to 100"),
        ({"count": 2.5}, "from 1 to 100"),
        ({"ranking": "best"}, "Choose from personal"),
        ({"ranking": "popular=much"}, "is not a ranking"),
        ({"ranking": {"popular": None}}, "not a number"),
        ({"ranking": "popular=1e9"}, "from -100 to 100"),
    ],
)
def test_a_bad_row_is_refused_with_its_cause(trained, row, cause):
    with pytest.raises(InputError, match=f"Row 2.*{cause}"):
        trained.model.predict([{"count": 1}, row])

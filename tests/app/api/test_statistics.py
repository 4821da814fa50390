import json
import re
from datetime import timedelta

import pytest
from sqlalchemy import event, update
from typer.testing import CliRunner

from noria.cli.main import build
from noria_core.database.base import now
from noria_core.database.connection import engine_for
from noria_core.database.tables import Rating, Visitor
from noria_pipelines.market.presence import ONLINE_MINUTES, store_visits
from tests.listings import add_listing
from tests.people import new_workspace, person
from tests.tallies import count, subscription_of, tally

API = "/api/v1/workspaces/default"


def day(ago):
    return str(now().date() - timedelta(days=ago))


def rated(context, listing, username, function, accuracy, days_ago=0):
    then = now() - timedelta(days=days_ago)
    given = {"function": function, "accuracy": accuracy, "created_at": then, "rated_at": then}
    context.add(
        Rating(listing_id=listing.id, username=username, rated_in=context.workspace, version=1, **given)
    )


@pytest.fixture
def market(portal, context):
    """Two listings that the default workspace sees, and two that it does not."""
    other = new_workspace(portal.settings)
    churn, price = add_listing(context, versions=(1, 2)), add_listing(other, "price", visibility="public")
    secret, closed = add_listing(other, "secret"), add_listing(context, "closed", state="unpublished")
    ada, ben = (subscription_of(context, churn, name) for name in ("ada", "ben"))
    count(portal.settings, tally(churn.scene_id, 1000, subscription=ben, minutes_ago=60_000), days_ago=40)
    count(portal.settings, tally(churn.scene_id, 30, subscription=ben, ms=20, minutes_ago=3000), days_ago=2)
    count(
        portal.settings,
        tally(churn.scene_id, 60, version=2, subscription=ada, failed=5),
        tally(churn.scene_id, 0, version=0, subscription=ada, refused=4),
        tally(churn.scene_id, 1, version=2),
        tally(price.scene_id, 200, subscription=subscription_of(other, price, "ada"), ms=1),
        tally(secret.scene_id, 5000, subscription=subscription_of(other, secret, "cy"), failed=70),
        tally(closed.scene_id, 7000),
    )
    rated(context, churn, "ben", 1, 2, days_ago=40)
    rated(context, churn, "admin", 5, 3, days_ago=2)
    rated(other, price, "ada", 4, 1)
    rated(other, secret, "cy", 1, 1)
    return other


def test_the_market_adds_up_only_the_listings_that_one_can_see(portal, market):
    found = portal.owner.get(f"{API}/statistics").json()
    total, by_day = found["total"], found["by_day"]
    assert (found["models"], total["calls"], total["refused"], total["failed"]) == (2, 291, 4, 5)
    assert (total["error_rate"], total["ratings"]["count"], total["scores"]["count"]) == (5 / 300, 2, 3)
    assert list(by_day) == [day(ago) for ago in range(29, -1, -1)]
    assert [(one["calls"], one["ratings"]["count"]) for one in by_day.values()][-3:] == [
        (30, 1),
        (0, 0),
        (261, 1),
    ]
    assert found["users"] == {"online": 2, "total": 3}
    longer, shorter = (portal.owner.get(f"{API}/statistics?days={days}").json() for days in (90, 1))
    assert (longer["total"]["calls"], shorter["total"]["calls"]) == (1291, 261)
    for path in ("statistics", "statistics/subscribers"):
        assert portal.owner.get(f"{API}/listings/{market.workspace}.secret/{path}").status_code == 404


def test_a_listing_shows_its_callers_and_each_versions_errors_and_latency(portal, market):
    found = portal.owner.get(f"{API}/listings/churn/statistics").json()
    assert found["users"] == {"online": 1, "total": 2}
    assert [
        (version, one["calls"], one["refused"], one["failed"], one["latency"] and one["latency"]["mean_ms"])
        for version, one in found["by_version"].items()
    ] == [("2", 61, 0, 5, 3), ("1", 30, 0, 0, 20), ("0", 0, 4, 0, None)]
    latency = found["total"]["latency"]
    assert 2.5 < latency["median_ms"] <= 5 < 10 < latency["p95_ms"] < latency["p99_ms"] <= 25


def test_a_changed_rating_counts_once_on_the_day_of_its_change(portal, market):
    def trend():
        days = list(portal.owner.get(f"{API}/listings/churn/statistics?days=4").json()["by_day"].values())
        return [(one["ratings"]["function"], one["scores"]["function"]) for one in days]

    assert trend() == [(None, 1), (5, 3), (None, 3), (None, 3)]
    portal.owner.put(f"{API}/listings/churn/ratings/mine", json={"function": 4, "accuracy": 3})
    assert trend() == [(None, 1), (None, 1), (None, 1), (4, 2.5)]


def test_models_are_ranked_by_each_measure_and_those_without_one_come_last(portal, context, market):
    def ranked(**query):
        return [
            one["name"] for one in portal.owner.get(f"{API}/statistics/models", params=query).json()["items"]
        ]

    add_listing(context, "idle")
    for order in ("calls", "function"):
        assert ranked(order=order) == ["price", "churn", "idle"], order
    for order in ("errors", "latency", "ratings", "accuracy"):
        assert ranked(order=order) == ["churn", "price", "idle"], order
    assert (ranked(days=90), ranked(q="RIC"), ranked(q="%"), ranked(q="secret")) == (
        ["churn", "price", "idle"],
        ["price"],
        [],
        [],
    )
    first = portal.owner.get(f"{API}/statistics/models").json()["items"][0]
    assert (first["code"], first["calls"]) == (f"{market.workspace}.price", 200)
    assert first["scores"] == {"count": 1, "function": 4, "accuracy": 1}


def test_only_its_owners_see_a_listings_subscribers(portal, context, market):
    url, consumer = f"{API}/listings/churn/statistics/subscribers", person(context, "consumer")
    found = portal.owner.get(url).json()["items"]
    assert [(one["username"], one["calls"], one["refused"]) for one in found] == [
        ("ada", 60, 4),
        ("ben", 30, 0),
        (None, 1, 0),
    ]
    assert portal.calling(consumer.token).get(url).status_code == 403
    assert portal.owner.get(url.replace("churn", f"{market.workspace}.price")).status_code == 403

    developer = portal.signed_in(person(context, "developer"))
    pages = [
        developer.get("/w/default/services/churn/statistics"),
        developer.get(f"/w/default/services/{market.workspace}.price/statistics"),
        portal.signed_in(consumer).get("/w/default/services/churn/statistics"),
    ]
    assert [">ada<" in page.raise_for_status().text for page in pages] == [True, False, False]


def test_visitors_count_at_once_without_a_write_and_stay_in_the_total(portal, context):
    def users():
        return portal.owner.get(f"{API}/statistics").json()["users"]

    ada, elsewhere = person(context, "annotator"), new_workspace(portal.settings)
    ben, writes = person(elsewhere, "consumer"), []
    event.listen(engine_for(portal.settings), "commit", writes.append)
    portal.signed_in(ada).get("/w/default/")
    portal.calling(ada.token).get(f"{API}/dashboard")
    portal.signed_in(ben).get(f"/w/{elsewhere.workspace}/")
    assert (users(), len(writes)) == ({"online": 2, "total": 2}, 0)
    for _ in range(2):
        store_visits(portal.settings)
    assert len(writes) == 1

    with context.writing() as session:
        session.execute(update(Visitor).values(seen_at=now() - timedelta(minutes=ONLINE_MINUTES, seconds=1)))
    assert users() == {"online": 1, "total": 2}


@pytest.mark.parametrize("page", ["statistics", "services/churn/statistics"])
def test_the_page_charts_the_measure_and_the_period_that_it_is_asked_for(portal, context, market, page):
    browser = portal.signed_in(person(context, "consumer"))

    def third_last(measure):
        text = browser.get(f"/w/default/{page}?days=7&measure={measure}").raise_for_status().text
        chart = json.loads(re.search("data-values='(.*?)'", text)[1])
        assert (chart["labels"][0], "secret" in text) == (day(6), False)
        return [series["values"][-3] for series in chart["series"]]

    assert [third_last(one) for one in ("calls", "ratings", "errors")] == [[30], [1], [0, 0]]
    assert third_last("latency") == [20, 17.5, 24.25, 24.85]
    for field, value in (("days", 0), ("days", 367), ("measure", "x")):
        answer = browser.get(f"/w/default/{page}?{field}={value}")
        assert (answer.is_client_error, f"&#34;{field}&#34;" in answer.text) == (True, True)


def test_the_pages_of_an_unused_market_say_so(portal, context):
    browser = portal.signed_in(person(context, "consumer"))
    assert "No calls in this period" in browser.get("/w/default/statistics").text
    add_listing(context)
    assert (
        "No errors in this period" in browser.get("/w/default/services/churn/statistics?measure=errors").text
    )


def test_the_commands_rate_and_report(portal_url, market):
    app = build(["ratings", "statistics"])

    def noria(line, *more):
        return CliRunner().invoke(app, [*line.split(), *more], catch_exceptions=False).stdout

    def cells(line):
        return [row.split() for row in noria(line).splitlines()]

    assert "[b]好[/b]" in noria("ratings give churn --function 3 --accuracy 4 --comment", "[b]好[/b]")
    assert [one["accuracy"] for one in json.loads(noria("ratings list churn --json"))] == [4, 2]
    assert ["function", "2"] in cells("ratings summary churn")
    assert noria("ratings remove churn") == "Removed your rating of churn.\n"

    assert json.loads(noria("statistics show --days 90 --json"))["total"]["calls"] == 1291
    rows = [row[:4] for row in cells("statistics show churn --days 7")]
    assert [row for row in (["total", "91", "4", "5"], ["2", "61", "0", "5"]) if row not in rows] == []
    assert [row[0] for row in cells("statistics ranking --order errors")[1:]] == [
        "churn",
        f"{market.workspace}.price",
    ]
    assert cells("statistics subscribers churn")[1][:2] == ["ada", "60"]

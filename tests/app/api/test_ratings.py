import pytest

from noria_core.database.tables import AuditEntry, Rating
from noria_pipelines.market.publishing import remove_listing
from tests.listings import add_listing
from tests.people import new_workspace, person

RATINGS = "/api/v1/workspaces/default/listings/churn/ratings"
MINE = f"{RATINGS}/mine"
GOOD = {"function": 5, "accuracy": 4}


@pytest.fixture
def listing(context):
    return add_listing(context, visibility="public")


def test_a_person_has_one_rating_which_they_can_change_and_remove(portal, context, listing):
    ada = portal.calling(person(context, "consumer", name="Ada").token)
    portal.owner.put(MINE, json={"function": 2, "accuracy": 2})
    first = ada.put(MINE, json=GOOD | {"comment": " Quick. "}).json()
    assert (first["author"], first["comment"], first["version"], first["edited"]) == (
        "Ada",
        "Quick.",
        1,
        False,
    )
    assert ada.put(MINE, json=GOOD).json() == first

    context.update(listing, live_version=2)
    second = ada.put(MINE, json={"function": 3, "accuracy": 1}).json()
    assert (second["function"], second["comment"], second["version"], second["edited"]) == (
        3,
        "Quick.",
        2,
        True,
    )
    assert ada.put(MINE, json=GOOD | {"comment": ""}).json()["comment"] == ""
    assert [(one["function"], one["mine"]) for one in ada.get(RATINGS).json()["items"]] == [
        (5, True),
        (2, False),
    ]
    assert ada.get(f"{RATINGS}/summary").json() == {
        "count": 2,
        "function": 3.5,
        "accuracy": 3,
        "by_function": {"1": 0, "2": 1, "3": 0, "4": 0, "5": 1},
        "by_accuracy": {"1": 0, "2": 1, "3": 0, "4": 1, "5": 0},
    }

    assert ada.delete(MINE).status_code == 204
    assert [answer.json()["detail"] for answer in (ada.get(MINE), ada.delete(MINE))] == [
        'You have not rated "churn".'
    ] * 2
    assert portal.owner.get(MINE).json()["function"] == 2


def test_a_bad_rating_is_refused_by_name_and_the_old_one_stays(portal, listing):
    before = portal.owner.put(MINE, json=GOOD).json()
    bad = [("function", 0), ("accuracy", 6), ("function", 3.5), ("accuracy", None), ("function", True)]
    for field, value in (*bad, ("comment", "x" * 2001), ("comment", "a\0b")):
        answer = portal.owner.put(MINE, json=GOOD | {field: value})
        assert (answer.status_code, field in answer.json()["detail"]) == (422, True), value
    assert portal.owner.get(MINE).json() == before


def test_other_workspaces_rate_what_they_can_see_and_do_not_learn_each_others_names(portal, context, listing):
    def stranger(name):
        theirs = new_workspace(portal.settings)
        url = f"/api/v1/workspaces/{theirs.workspace}/listings/default.churn/ratings"
        return portal.calling(person(theirs, "consumer", name=name).token), url

    (ada, hers), (ben, his) = stranger("Ada"), stranger("Ben")
    ada.put(f"{hers}/mine", json=GOOD).raise_for_status()
    ben.put(f"{his}/mine", json=GOOD).raise_for_status()
    assert [one["author"] for one in ada.get(hers).json()["items"]] == [None, "Ada"]
    assert [one["author"] for one in portal.owner.get(RATINGS).json()["items"]] == ["Ben", "Ada"]

    context.update(listing, visibility="private")
    answers = [
        ada.get(hers),
        ada.get(f"{hers}/summary"),
        ada.get(f"{hers}/mine"),
        ada.put(f"{hers}/mine", json=GOOD),
    ]
    assert {answer.json()["detail"] for answer in answers} == {
        'No model called "default.churn" is published.'
    }


def test_ratings_go_with_their_listing(portal, context, listing):
    portal.owner.put(MINE, json=GOOD).raise_for_status()
    remove_listing(context, listing.scene)
    assert context.all(context.select(Rating)) == []


def test_the_page_gives_changes_and_removes_a_rating_and_keeps_the_comment_as_text(portal, context, listing):
    hostile, page = "</textarea><script>alert(1)</script>", "/w/default/services/churn/ratings"
    browser = portal.signed_in(person(context, "consumer", name=hostile))
    assert "No ratings yet" in browser.get(page).text
    assert "accuracy" in browser.submit(page, function=4, comment="Half done").text
    assert browser.submit(page, function=4, accuracy=2, comment=hostile).headers["hx-redirect"] == page
    text = browser.get(page).text
    assert ("<script>alert" in text, text.count("&lt;script&gt;alert(1)") >= 3) == (False, True)
    assert "Change my rating" in text

    browser.submit(page, function=4, accuracy=3, comment="")
    assert [(one["accuracy"], one["comment"]) for one in portal.owner.get(RATINGS).json()["items"]] == [
        (3, "")
    ]
    browser.submit(f"{page}/remove")
    assert portal.owner.get(RATINGS).json()["total"] == 0


def test_a_platform_admin_and_not_the_owner_removes_someone_elses_rating(portal, context, listing):
    add_listing(context, "other")
    number = portal.calling(person(context, "consumer").token).put(MINE, json=GOOD).json()["id"]
    url = f"{RATINGS}/{number}"
    assert portal.calling(person(context, "workspace-admin").token).delete(url).status_code == 403
    assert portal.owner.delete(url.replace("churn", "other")).status_code == 404
    assert [portal.owner.delete(url).status_code for _ in range(2)] == [204, 404]
    assert portal.owner.get(RATINGS).json()["total"] == 0
    assert context.first(context.select(AuditEntry).filter_by(action="rating.removed")).subject == "churn"

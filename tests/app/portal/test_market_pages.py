import re

from tests.listings import add_listing
from tests.people import new_workspace, person

HOSTILE = "<script>alert(1)</script>"
HOME = "/w/default/services/churn"


def done(answer):
    assert "hx-redirect" in answer.headers, answer.text
    return answer.headers["hx-redirect"]


def test_an_owner_shares_a_listing_and_decides_on_a_request(portal, context):
    add_listing(context, name=HOSTILE, versions=(1, 2))
    away = new_workspace(portal.settings)
    owner, buyer = (
        portal.signed_in(person(context, "project-admin")),
        portal.signed_in(person(away, "consumer")),
    )
    there = f"/w/{away.workspace}"
    listing = f"{there}/services/default.churn"
    assert buyer.get(f"{listing}/keys").status_code == 404

    done(owner.submit(f"{HOME}/settings", place="language/sentiment", summary=HOSTILE, notes=HOSTILE))
    done(owner.submit(f"{HOME}/sharing", visibility="shared", workspaces=f"{away.workspace}, default"))
    assert "is wrong" in owner.submit(f"{HOME}/terms", per_minute="0").text
    done(owner.submit(f"{HOME}/terms", approval="true", per_minute="", quota="1500", period="day"))
    assert "default.churn" in buyer.get(f"{there}/services?category=language&subcategory=sentiment").text
    assert "Nothing matches" in buyer.get(f"{there}/services?category=tables").text
    terms = buyer.get(f"{listing}/keys").text
    assert ("1,500 a day" in terms, "Ask for access" in terms, "/settings" in terms) == (True, True, False)

    done(buyer.submit(f"{listing}/subscribe", version="2", message=HOSTILE))
    assert "Requests to decide: 1" in owner.get("/w/default/services").text
    request = re.search(r"/w/default/subscribers/\d+", owner.get("/w/default/subscribers").text)[0]
    done(owner.submit(f"{request}/decide", decision="approve", message=HOSTILE))
    done(owner.submit(f"{request}/limits", per_minute="7", quota="0", period="ever"))
    key = re.search(r"nk_[\w-]+", buyer.submit(f"{listing}/keys", name=HOSTILE).text)[0]

    pages = [owner.get(url) for url in (request, f"{HOME}/settings", f"{HOME}/subscribers", f"{HOME}/keys")]
    pages += [buyer.get(url) for url in (f"{there}/services", f"{there}/subscriptions", f"{listing}/keys")]
    for page in pages:
        assert ("&lt;script&gt;" in page.text, HOSTILE in page.text, key in page.text) == (True, False, False)
    assert "7 a minute" in pages[-1].text

    done(owner.submit(f"{request}/limits/reset"))
    for ending in ("revoke", "cancel"):
        done(buyer.submit(re.search(rf'action="([^"]+/{ending})"', pages[-1].text)[1]))
    left = buyer.get(f"{listing}/keys").text
    assert [text for text in ("Cancelled", "No keys yet", "1,500 a day") if text not in left] == []


def test_a_request_with_nothing_to_say_needs_no_body(portal, context):
    add_listing(context)
    api = "/api/v1/workspaces/default"
    number = portal.owner.put(f"{api}/listings/churn/subscription").json()["id"]
    assert portal.owner.post(f"{api}/listings/churn/keys").json()["api_key"].startswith("nk_")
    assert portal.owner.post(f"{api}/subscriptions/{number}/end").json()["state"] == "ended"

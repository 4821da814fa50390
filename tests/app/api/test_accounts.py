from datetime import timedelta

import pytest
from sqlalchemy import select, update

from noria_core.database.base import now
from noria_core.database.tables import SignInAttempt, Token, User
from noria_core.secrets import load_secrets
from tests.furniture import uploaded
from tests.people import PASSWORD, new_workspace, person
from tests.portals import ORIGIN

BASE = "/api/v1/workspaces/default"
ME = "/api/v1/accounts/me"


def sign_in(portal, username, password=PASSWORD, address="10.0.0.1", **more):
    return portal.browser(client=(address, 1)).submit(
        "/sign-in", username=username, password=password, **more
    )


def path_of(link):
    return link.split("/", 3)[3]


def test_the_first_admin_signs_in_with_the_password_in_the_secrets_file(portal):
    answer = sign_in(portal, " Admin ", load_secrets(portal.settings.paths).admin_password)
    assert answer.headers["hx-redirect"] == "/"
    assert {"httponly", "samesite=lax"} <= set(answer.headers["set-cookie"].lower().split("; "))


def test_passwords_and_tokens_are_stored_only_as_hashes(portal, context):
    member = person(context, "developer")
    with context.reading() as session:
        assert session.scalar(select(User.password_hash).filter_by(username=member.username)).startswith(
            "$argon2id$"
        )
    stored = b"".join(file.read_bytes() for file in portal.settings.paths.root.glob("noria.db*"))
    assert member.username.encode() in stored
    assert [secret for secret in (PASSWORD, member.token, member.session) if secret.encode() in stored] == []


def test_wrong_passwords_are_throttled_without_locking_others_out(portal, context):
    name = person(context, "developer").username
    assert sign_in(portal, name, "wrong").text == sign_in(portal, "nobody", "wrong").text
    assert [sign_in(portal, name, "wrong").status_code for _ in range(5)] == [401] * 4 + [429]
    assert sign_in(portal, name).status_code == 429
    assert sign_in(portal, name, address="10.0.0.2").status_code == 200
    with context.writing() as session:
        session.execute(update(SignInAttempt).values(created_at=now() - timedelta(minutes=16)))
    assert sign_in(portal, name).status_code == 200


@pytest.mark.parametrize(
    "wanted", ["https://example.com/", "//example.com", "/\\example.com", "/\t/example.com", "javascript:1"]
)
def test_signing_in_leads_to_no_other_site(portal, context, wanted):
    assert sign_in(portal, person(context, "consumer").username, next=wanted).headers["hx-redirect"] == "/"


def test_a_cookie_changes_nothing_without_the_pages_origin_and_token(portal, context):
    browser = portal.signed_in(person(context, "developer"))
    csrf = browser.get("/sign-in").text.split('name="csrf" content="')[1][:64]
    scene = {"name": "a", "kind": "table-regression"}
    for origin, token, status in (
        (ORIGIN, "", 403),
        (f"{ORIGIN}:9", csrf, 403),
        ("null", csrf, 403),
        (None, csrf, 403),
    ):
        headers = {"X-CSRF-Token": token} | ({"Origin": origin} if origin else {})
        assert (
            browser.post("/w/default/new-scene", data=scene | {"csrf": token}, headers=headers).status_code
            == status
        )
        assert browser.post(f"{BASE}/scenes", json=scene, headers=headers).status_code == status
    assert (
        browser.post(
            f"{BASE}/scenes", json=scene, headers={"X-CSRF-Token": csrf, "Origin": ORIGIN}
        ).status_code
        == 201
    )


def test_a_token_ends_when_it_expires_or_is_revoked_and_a_session_at_sign_out(portal, context):
    member = person(context, "developer")
    old, revoked = (
        portal.calling(member.token).post(f"{ME}/tokens", json={"name": "a"}).json() for _ in range(2)
    )
    assert portal.calling(old["token"]).get(ME).json()["username"] == member.username
    with context.writing() as session:
        session.get_one(Token, old["id"]).expires_at = now()
    portal.calling(member.token).delete(f"{ME}/tokens/{revoked['id']}")
    portal.signed_in(member).submit("/sign-out")
    secrets = (old["token"], revoked["token"], member.session, member.token)
    assert [portal.calling(secret).get(ME).status_code for secret in secrets] == [401, 401, 401, 200]


def test_a_reset_link_sets_the_password_once_and_ends_the_sessions_and_tokens(portal, context):
    member, admin = person(context, "developer"), person(context, "workspace-admin")
    link = path_of(
        portal.calling(admin.token).post(f"/api/v1/accounts/{member.username}/reset-link").json()["link"]
    )
    assert portal.calling(link.rpartition("/")[2]).get(ME).status_code == 401
    assert "10 to 256" in portal.browser().submit(link, password="short", again="short").text
    assert portal.browser().submit(link, password="a new password", again="a new password").status_code == 200
    assert portal.browser().get(link).status_code == 404
    assert [portal.calling(one).get(ME).status_code for one in (member.session, member.token)] == [401, 401]
    assert [sign_in(portal, member.username, one).status_code for one in (PASSWORD, "a new password")] == [
        401,
        200,
    ]


def test_an_admin_cannot_take_over_an_account_that_reaches_further_than_they_do(portal, context):
    admin, member = portal.calling(person(context, "workspace-admin").token), person(context, "developer")
    link = path_of(admin.post(f"/api/v1/accounts/{member.username}/reset-link").json()["link"])
    other = new_workspace(portal.settings)
    outsider = person(other, "workspace-admin")
    portal.owner.post(
        f"/api/v1/workspaces/{other.workspace}/members",
        json={"username": member.username, "role": "developer"},
    )
    joined = portal.owner.post(f"{BASE}/members", json={"username": outsider.username, "role": "consumer"})
    assert joined.json()["link"] is None
    for name in (member.username, outsider.username, "admin"):
        assert admin.post(f"/api/v1/accounts/{name}/reset-link").status_code == 403
        assert admin.patch(f"/api/v1/accounts/{name}", json={"active": False}).status_code == 403
    assert portal.browser().get(link).status_code == 404
    assert admin.patch(ME, json={"platform_admin": True}).status_code == 403
    assert other.workspace not in admin.get(f"{BASE}/members").text


def test_an_account_of_another_workspace_joins_only_by_invitation(portal, context):
    admin = portal.calling(person(context, "workspace-admin").token)
    outsider = person(new_workspace(portal.settings), "developer")
    answer = admin.post(f"{BASE}/members", json={"username": outsider.username, "role": "consumer"})
    assert (answer.status_code, "invite them" in answer.json()["detail"]) == (409, True)
    assert outsider.username not in admin.get(f"{BASE}/members").text


def test_a_deactivated_account_opens_nothing(portal, context):
    member = person(context, "developer")
    portal.owner.patch(f"/api/v1/accounts/{member.username}", json={"active": False})
    assert [portal.calling(secret).get(ME).status_code for secret in (member.token, member.session)] == [
        401,
        401,
    ]
    assert sign_in(portal, member.username).status_code == 401
    portal.owner.patch(f"/api/v1/accounts/{member.username}", json={"active": True})
    assert sign_in(portal, member.username).status_code == 200


def test_a_service_account_has_tokens_and_no_password(portal, context):
    admin = portal.calling(person(context, "workspace-admin").token)
    assert (
        admin.post(f"{BASE}/members", json={"username": "ci", "role": "developer", "service": True}).json()[
            "link"
        ]
        is None
    )
    token = admin.post("/api/v1/accounts/ci/tokens", json={"name": "nightly"}).json()["token"]
    assert portal.calling(token).get(f"{BASE}/scenes").status_code == 200
    assert admin.post("/api/v1/accounts/ci/reset-link").status_code == 422
    assert (
        admin.post(
            f"/api/v1/accounts/{person(context, 'developer').username}/tokens", json={"name": "a"}
        ).status_code
        == 403
    )


def test_an_invitation_admits_one_person_new_or_known(portal):
    first, second = (
        path_of(
            portal.owner.post(f"{BASE}/invitations", json={"name": "a", "role": "Project admin"}).json()[
                "link"
            ]
        )
        for _ in range(2)
    )
    assert "taken" in portal.browser().submit(first, username="admin", password=PASSWORD, again=PASSWORD).text
    assert (
        portal.browser().submit(first, username="New.Hire", password=PASSWORD, again=PASSWORD).status_code
        == 200
    )
    assert (
        portal.browser().submit(first, username="another", password=PASSWORD, again=PASSWORD).status_code
        == 404
    )
    known = person(new_workspace(portal.settings), "consumer")
    portal.signed_in(known).submit(f"{second}/accept")
    roles = {
        one["username"]: one["roles"]["default"]
        for one in portal.owner.get(f"{BASE}/members").json()["items"]
    }
    assert roles == {"admin": "workspace-admin", "new.hire": "project-admin", known.username: "project-admin"}


def import_roster(portal, context, file, text, encoding=None):
    file.write_bytes(text.encode(encoding or "utf-8"))
    return portal.owner.post(
        f"{BASE}/member-imports", json={"upload": uploaded(context, file), "encoding": encoding}
    )


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("username,role,name\nanalyst,developer,分析员\n007,annotator,\n", None),
        (
            "\ufeffName;User name;Role\r\n分析员;Analyst ;Developer\r\n;;\r\n;007;ANNOTATOR\r\n",
            "utf-8",
        ),
        ("username,role,name\nanalyst,developer,分析员\n007,annotator,\n", "gb18030"),
    ],
)
def test_accounts_come_from_a_csv_as_people_save_it(portal, context, tmp_path, text, encoding):
    added = import_roster(portal, context, tmp_path / "a.csv", text, encoding).json()
    assert [(one["username"], one["role"]) for one in added] == [
        ("analyst", "developer"),
        ("007", "annotator"),
    ]
    assert portal.browser().get(path_of(added[0]["link"])).status_code == 200
    assert portal.owner.get("/api/v1/accounts/analyst").json()["name"] == "分析员"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("b,boss", 'line 3: The value of "role"'),
        ("b c,consumer", "line 3"),
        ("A,consumer", "listed twice"),
        ("admin,consumer", "a member already"),
    ],
)
def test_one_wrong_row_adds_nobody(portal, context, tmp_path, rows, cause):
    assert (
        cause
        in import_roster(portal, context, tmp_path / "a.csv", f"username,role\na,developer\n{rows}\n").json()[
            "detail"
        ]
    )
    assert portal.owner.get(f"{BASE}/members").json()["total"] == 1


def test_the_audit_log_says_who_changed_what_and_only_to_its_own_workspace(portal, context):
    developer, other = person(context, "developer"), new_workspace(portal.settings)
    portal.calling(developer.token).post(f"{BASE}/scenes", json={"name": "Churn", "kind": "table-regression"})
    portal.calling(developer.token).patch(f"{BASE}/scenes/churn", json={"name": "Leavers"})
    entries = portal.owner.get(f"{BASE}/audit", params={"q": "scene."}).json()["items"]
    assert [(one["actor"], one["action"], one["subject"], one["details"]) for one in entries] == [
        (developer.username, "scene.changed", "churn", {"name": "Leavers"}),
        (developer.username, "scene.created", "churn", {"kind": "table-regression"}),
    ]
    assert "churn" not in portal.owner.get(f"/api/v1/workspaces/{other.workspace}/audit").text

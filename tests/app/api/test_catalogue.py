import pytest

from noria_pipelines.labelling.starter import ensure_starter_set
from tests.people import new_workspace, person

CATALOGUE = "/api/v1/workspaces/default/catalogue"


def add(caller, names, parent=None, url=CATALOGUE, **more):
    return caller.post(url, json={"names": names, "parent": parent and parent["code"], **more})


def found(caller, url=CATALOGUE, **query):
    return {one["name"]: one for one in caller.get(url, params=query).json()["items"]}


@pytest.fixture
def pets(portal):
    (industry,) = add(portal.owner, ["Farming"]).json()
    return add(portal.owner, ["Pets"], industry, exclusive=False).json()[0]


def test_the_starter_set_comes_once_and_is_found_in_either_language(portal):
    ensure_starter_set(portal.settings)
    assert list(found(portal.owner)) == ["General", "Telecom", "Manufacturing"]
    (light,) = found(portal.owner, q="信号灯").values()
    assert (light["name"], light["system"]) == ("Traffic light", True)
    assert [name for _, name in light["path"]] == ["General", "Street objects"]


def test_there_are_three_levels_and_a_category_says_whether_its_labels_exclude_each_other(portal, pets):
    (cat,) = add(portal.owner, ["Cat"], pets).json()
    assert (pets["level"], pets["exclusive"], cat["level"], cat["system"]) == (
        "category",
        False,
        "label",
        False,
    )
    assert "holds nothing" in add(portal.owner, ["Kitten"], cat).json()["detail"]
    assert portal.owner.patch(f"{CATALOGUE}/{pets['code']}", json={"exclusive": True}).json()["exclusive"]


def test_near_duplicates_are_refused_within_a_category_alone(portal, pets):
    cat, dog = add(portal.owner, ["Big cat", "Dog"], pets).json()
    portal.owner.patch(f"{CATALOGUE}/{cat['code']}", json={"aliases": ["Lion"]}).raise_for_status()
    for name in ("BIG CAT", "bigcat", "Ｂｉｇ　ｃａｔ", "Big\u200b cat", "lion", "fox"):
        assert add(portal.owner, ["Fox", name], pets).status_code == 409
    for change in ({"name": "LION"}, {"aliases": ["big  cat"]}):
        assert portal.owner.patch(f"{CATALOGUE}/{dog['code']}", json=change).status_code == 409
    assert [add(portal.owner, [name], pets).status_code for name in ("\u200b", "a\nb")] == [422, 422]
    assert list(found(portal.owner, parent=pets["code"])) == ["Big cat", "Dog"]
    assert add(portal.owner, ["Dog"], found(portal.owner, q="sounds")["Sounds"]).status_code == 201


def test_a_label_keeps_its_code_through_renaming_and_retiring(portal, pets):
    cat, dog = add(portal.owner, ["Cat", "Dog"], pets).json()
    url = f"{CATALOGUE}/{cat['code']}"
    for change, aliases in (
        ({"name": "猫"}, ["Cat"]),
        ({"name": "CAT"}, ["猫"]),
        ({"retired": True}, ["猫"]),
    ):
        changed = portal.owner.patch(url, json=change).json()
        assert (changed["code"], changed["aliases"]) == (cat["code"], aliases)
    assert [one["code"] for one in found(portal.owner, parent=pets["code"]).values()] == [
        dog["code"],
        cat["code"],
    ]
    assert (portal.owner.delete(url).status_code, add(portal.owner, ["Cat"], pets).status_code) == (405, 409)


def test_admins_edit_custom_entries_and_only_a_platform_admin_the_systems(portal, context, pets):
    sentiment = found(portal.owner, q="sentiment")["Sentiment"]

    def may(caller, name):
        answers = (
            caller.get(CATALOGUE),
            add(caller, [name], sentiment),
            caller.patch(f"{CATALOGUE}/{pets['code']}", json={"name": name}),
            add(caller, [f"{name}!"], sentiment, system=True),
            caller.patch(f"{CATALOGUE}/{sentiment['code']}", json={"name": name}),
        )
        return [answer.status_code for answer in answers]

    for role, statuses in (
        ("annotator", [200, 403, 403, 403, 403]),
        ("project-admin", [200, 201, 200, 403, 403]),
        ("workspace-admin", [200, 201, 200, 403, 403]),
    ):
        assert may(portal.calling(person(context, role).token), role) == statuses
    assert may(portal.owner, "owner") == [200, 201, 200, 201, 200]
    assert "under a custom" in add(portal.owner, ["Cat"], pets, system=True).json()["detail"]


def test_a_workspace_sees_the_systems_entries_and_its_own(portal, pets):
    theirs = CATALOGUE.replace("default", new_workspace(portal.settings).workspace)
    sentiment = found(portal.owner, q="sentiment")["Sentiment"]
    (ours,), (other,) = (add(portal.owner, ["Mixed"], sentiment, url).json() for url in (CATALOGUE, theirs))
    labels = found(portal.owner, theirs, parent=sentiment["code"])
    assert list(labels) == ["Positive", "Neutral", "Negative", "Mixed"]
    assert labels["Mixed"]["code"] == other["code"] != ours["code"]
    assert found(portal.owner, theirs, q="pets") == {}
    reaching = (
        portal.owner.get(f"{theirs}/{pets['code']}"),
        portal.owner.patch(f"{theirs}/{ours['code']}", json={"name": "a"}),
        add(portal.owner, ["Cat"], pets, theirs),
    )
    assert {answer.status_code for answer in reaching} == {404}
    assert add(portal.owner, ["mixed"], sentiment, system=True).status_code == 409


def test_the_page_adds_a_label_for_each_line_and_renames_one(portal, context, pets):
    browser = portal.signed_in(person(context, "project-admin"))
    browser.submit("/w/default/catalogue", parent=pets["code"], names="Cat\r\n\r\nDog\r\n").raise_for_status()
    cat = found(portal.owner, parent=pets["code"])["Cat"]
    browser.submit(f"/w/default/catalogue/{cat['code']}", name="猫", aliases="Puss").raise_for_status()
    labels = found(portal.owner, parent=pets["code"])
    assert {name: one["aliases"] for name, one in labels.items()} == {"猫": ["Puss", "Cat"], "Dog": []}

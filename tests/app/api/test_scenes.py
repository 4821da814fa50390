from tests.furniture import furnish

SCENES = "/api/v1/workspaces/default/scenes"


def test_lists_are_searched_and_paged(portal):
    for number in range(7):
        kind = "table-regression" if number % 2 else "table-classification"
        portal.owner.post(SCENES, json={"name": f"Demand {number}", "kind": kind})
    page = portal.owner.get(
        SCENES, params={"q": "demand", "kind": "table-classification", "page": 2, "page_size": 3}
    ).json()
    assert ([one["code"] for one in page["items"]], page["total"]) == (["demand-0"], 4)


def test_an_old_code_leads_to_its_scene_and_to_no_other(portal):
    portal.owner.post(SCENES, json={"name": "Churn", "kind": "table-regression"})
    for old, new in (("churn", "leavers"), ("churn", "lost"), ("lost", "churn"), ("leavers", "final")):
        assert portal.owner.patch(f"{SCENES}/{old}", json={"code": new}).json()["code"] == new
    scene = portal.owner.get(f"{SCENES}/churn").json()
    assert (scene["code"], sorted(scene["aliases"])) == ("final", ["churn", "leavers", "lost"])
    assert portal.owner.post(SCENES, json={"name": "Churn", "kind": "table-regression"}).status_code == 409


def test_deleting_takes_the_trainings_and_leaves_the_datasets(portal, context, tmp_path):
    furnish(context, tmp_path)
    assert portal.owner.get(f"{SCENES}/churn").json()["trainings"] == 1
    assert portal.owner.delete(f"{SCENES}/churn").status_code == 204
    totals = [
        portal.owner.get(SCENES.replace("scenes", what)).json()["total"]
        for what in ("scenes", "trainings", "datasets")
    ]
    assert totals == [0, 0, 1]

import io
import json
import zipfile

import pandas as pd
import pytest

from noria_components.tables.masking import MASK
from noria_core.database.tables import Training
from noria_core.errors import Refusal
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.versions import load_content
from tests.furniture import add_dataset, add_version, furnish, zipped
from tests.people import new_workspace, person
from tests.samples import AGE, PLAN, TARGET, customers, saved

CHURN = "/api/v1/workspaces/default/datasets/churn"


@pytest.fixture
def file(tmp_path):
    return lambda frame, name="a.csv": saved(frame, tmp_path / name)


def test_the_list_and_the_preview_give_counts_and_statistics(portal, context, file):
    frame = customers(100).astype({AGE: object})
    frame.loc[:9, TARGET], frame.loc[:4, AGE] = "", ""
    add_dataset(context, file(frame), description="Last year")
    (listed,) = portal.owner.get(CHURN.removesuffix("/churn"), params={"q": "last"}).json()["items"]
    assert (listed["latest"]["items"], listed["latest"]["labelled"], listed["created_by"]) == (
        100,
        90,
        "admin",
    )
    preview = portal.owner.get(f"{CHURN}/preview").json()
    age, known = preview["columns"][1], customers(100)[AGE][5:]
    assert (age["missing"], age["mean"], float(age["highest"])) == (
        5,
        pytest.approx(known.mean()),
        known.max(),
    )
    assert sum(bar["count"] for bar in age["bars"]) == 95
    assert preview["head"][0][:2] == ["000000", None]


def test_appending_gives_the_table_that_one_file_would_and_only_once(context, file):
    add_dataset(context, file(customers(100)))
    add_dataset(context, file(customers(150)), "whole")
    more = file(customers(150)[100:].replace({TARGET: {"NA": "na"}}).iloc[:, ::-1], "more.csv")
    assert [add_version(context, more).number for _ in range(2)] == [2, 2]
    appended, whole = (load_content(context, get_version(context, name)) for name in ("churn", "whole"))
    pd.testing.assert_frame_equal(appended.table.frame, whole.table.frame)
    pd.testing.assert_frame_equal(appended.items, whole.items)
    unlabelled = add_version(context, file(customers(160)[150:].drop(columns=TARGET)))
    assert (unlabelled.number, unlabelled.items, unlabelled.labelled) == (3, 160, 150)
    assert (unlabelled.broken, unlabelled.problems) == (None, ())


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda frame: frame.drop(columns=AGE), "lacks columns"),
        (lambda frame: frame.assign(extra=1), 'new columns: "extra"'),
        (lambda frame: frame.assign(**{AGE: ["old", *frame[AGE][1:]]}), '"old" in column'),
        (lambda frame: frame[:0], "no rows"),
    ],
)
def test_rows_that_do_not_fit_are_not_appended(context, file, spoil, cause):
    add_dataset(context, file(customers(50)))
    with pytest.raises(Refusal, match=cause):
        add_version(context, file(spoil(customers(80)[50:])))
    assert get_version(context, "churn").number == 1


def test_the_difference_counts_rows_and_names_columns(portal, context, file):
    add_dataset(context, file(customers(100)))
    later = customers(105)[10:].assign(score=1.5)
    later.loc[10:12, TARGET] = "changed"
    add_version(context, file(later), replace=True)
    found = portal.owner.get(f"{CHURN}/difference?before=1&after=2").json()
    assert [found[name] for name in ("added", "removed", "relabelled", "unchanged")] == [5, 10, 3, 87]
    assert found["added_rows"][0][0] == "000100"
    assert [change["name"] for change in found["columns"] if change["before"] is None] == ["score"]


def test_going_back_to_earlier_rows_makes_a_new_version_that_can_be_added_to(portal, context, file):
    first, second, more = file(customers(30)), file(customers(40), "b.csv"), file(customers(60)[50:], "c.csv")
    add_dataset(context, first)
    steps = ((more, False), (second, True), (first, True), (first, True), (more, False), (more, False))
    made = [add_version(context, one, replace=replace) for one, replace in steps]
    assert [(one.number, one.items) for one in made] == [(2, 40), (3, 40), (4, 30), (4, 30), (5, 40), (5, 40)]
    with zipfile.ZipFile(
        io.BytesIO(portal.owner.get(f"{CHURN}/download?format=original").content)
    ) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            "v4/a.csv": first.read_bytes(),
            "v5/c.csv": more.read_bytes(),
        }


def test_a_version_without_the_header_of_a_sensitive_column_is_refused(context, file):
    add_dataset(context, file(customers(30)), sensitive=[PLAN])
    with pytest.raises(Refusal, match="sensitive columns"):
        add_version(context, file(customers(30).rename(columns={PLAN: "tariff"})), replace=True)
    assert get_version(context, "churn").number == 1


def test_only_who_may_see_a_sensitive_column_sets_rules_on_it(portal, context, file):
    add_dataset(context, file(customers(30)), sensitive=[AGE])
    developer = portal.calling(person(context, "developer").token)
    suite = json.loads(developer.get(f"{CHURN}/contract").json()["suite"])

    def saving(caller, column, **more):
        rule = {"type": "expect_column_values_to_not_be_null", "kwargs": {"column": column, **more}}
        changed = suite | {"expectations": [*suite["expectations"], rule]}
        return caller.put(f"{CHURN}/contract", json={"suite": json.dumps(changed)}).status_code

    assert saving(developer, PLAN, mostly=0.5) == 204
    assert saving(developer, AGE, mostly=0.123) == 403
    assert saving(portal.owner, AGE, mostly=0.123) == 204
    assert saving(developer, AGE, mostly=0.456) == 403


def test_a_dataset_gets_its_target_later(portal, context, file):
    add_dataset(context, file(customers(50)), target=None)
    assert add_version(context, file(customers(50)), replace=True, target=TARGET).labelled == 50
    assert portal.owner.get(CHURN).json()["kind"] == "table-classification"


def test_others_read_what_is_shared_with_them_and_never_change_it(portal, context, file):
    add_dataset(context, file(customers(50)))
    friend, stranger = new_workspace(portal.settings), new_workspace(portal.settings)
    callers = {one: portal.calling(person(one, "workspace-admin").token) for one in (friend, stranger)}

    def seen():
        return [
            caller.get(f"/api/v1/workspaces/{one.workspace}/datasets/default.churn/preview").status_code
            for one, caller in callers.items()
        ]

    for sharing, statuses in (
        ({}, [404, 404]),
        ({"all": True}, [200, 200]),
        ({"workspaces": [friend.workspace]}, [200, 404]),
    ):
        portal.owner.put(f"{CHURN}/sharing", json=sharing).raise_for_status()
        assert seen() == statuses
    base = f"/api/v1/workspaces/{friend.workspace}"
    caller, url = callers[friend], f"{base}/datasets/default.churn"
    changes = (
        caller.patch(url, json={"name": "mine"}),
        caller.put(f"{url}/sharing", json={"all": True}),
        caller.delete(url),
        caller.post(f"{url}/contract/accept"),
    )
    assert {answer.status_code for answer in changes} == {403}
    assert (
        caller.post(f"{base}/trainings?start=false", json={"dataset": "default.churn"}).json()["scene"]
        == "churn"
    )
    by_id = {"dataset_version": get_version(context, "churn").id}
    assert (
        callers[stranger]
        .post(f"/api/v1/workspaces/{stranger.workspace}/trainings?start=false", json=by_id)
        .status_code
        == 404
    )


@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_sensitive_column_shows_nowhere(portal, context, file, from_the_start):
    frame = customers(60).assign(illness=["SECRET-a", "SECRET-b"] * 30, salary=[777_123, 777_456] * 30)
    marked = ["illness", "salary"]
    add_dataset(context, file(frame[:40]), sensitive=marked if from_the_start else [])
    add_version(context, file(frame[40:].assign(illness='SECRET "c"', salary=777_999)))
    portal.owner.patch(CHURN, json={"sensitive": marked}).raise_for_status()
    developer = portal.calling(person(context, "developer").token)
    parts = ("preview", "difference?before=1&after=2", "validation", "report", "contract", "download")
    shown = [developer.get(f"{CHURN}/{part}").raise_for_status().text for part in parts]
    with pytest.raises(Refusal, match="salary") as refusal:
        add_version(context, file(frame.assign(salary=['SECRET "d", or', *frame["salary"][1:]])))
    assert [
        text for text in (*shown, str(refusal.value)) if "SECRET" in text or "777" in text.replace(".777", "")
    ] == []
    assert set(
        pd.read_parquet(io.BytesIO(developer.get(f"{CHURN}/download?format=parquet").content))["salary"]
    ) == {MASK}
    asking = (developer.get(f"{CHURN}/download?{how}") for how in ("reveal=true", "format=original"))
    assert {answer.status_code for answer in (*asking, developer.patch(CHURN, json={"sensitive": []}))} == {
        403
    }
    assert "SECRET-a" in portal.owner.get(f"{CHURN}/download?reveal=true").text
    assert "dataset.revealed" in portal.owner.get("/api/v1/audit").text


def test_a_broken_rule_on_a_sensitive_column_names_the_row_and_hides_the_cell(portal, context, file):
    frame = customers(40).astype(str)
    add_dataset(context, file(frame), sensitive=[AGE])
    frame.loc[6, AGE] = "SECRET"
    broken = add_version(context, file(frame), replace=True).broken
    assert (AGE in broken, "SECRET" in broken) == (True, False)
    (finding,) = portal.owner.get(f"{CHURN}/validation").json()["findings"]
    assert finding["samples"] == [{"row": 7, "value": MASK}]
    assert portal.owner.patch(CHURN, json={"sensitive": [TARGET]}).status_code == 422


def test_deleting_is_refused_while_a_model_depends_on_it_and_then_frees_the_bytes(
    portal, context, tmp_path, file
):
    training = context.get(Training, furnish(context, tmp_path).id)
    add_dataset(context, file(customers(70).drop(columns=PLAN)), "other")
    context.update(training, model_version=1)
    assert 'Models depend on "churn": "churn"' in portal.owner.delete(CHURN).json()["detail"]
    context.update(training, model_version=None)
    assert portal.owner.delete(CHURN).status_code == 204
    assert portal.owner.get(CHURN).status_code == 404
    assert [
        path for path in context.folder.rglob("*") if path.is_file() and b"<b>plus" in path.read_bytes()
    ] == []
    assert len(load_content(context, get_version(context, "other")).items) == 70
    assert add_dataset(context, file(customers(20))).latest.number == 1


def test_a_zip_of_part_files_is_one_table(context, tmp_path):
    parts = {f"export/part-{at}.csv": customers(60)[at : at + 30].to_csv(index=False) for at in (0, 30)}
    assert add_dataset(context, zipped(tmp_path / "a.zip", parts | {"__MACOSX/._a": "x"})).latest.items == 60


def test_files_are_kept_appended_compared_and_given_back(portal, context, tmp_path):
    add_dataset(
        context,
        zipped(tmp_path / "a.zip", {"cats/[1]*.jpg": "one", "b.txt": "two", ".dvcignore": "*"}),
        target=None,
        holds="files",
    )
    assert add_version(context, zipped(tmp_path / "b.zip", {"b.txt": "2", "猫.txt": "three"})).items == 3
    found = portal.owner.get(f"{CHURN}/difference?before=1&after=2").json()
    assert (found["added"], found["removed"], found["unchanged"]) == (2, 1, 1)
    with zipfile.ZipFile(io.BytesIO(portal.owner.get(f"{CHURN}/download").content)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            "cats/[1]*.jpg": b"one",
            "b.txt": b"2",
            "猫.txt": b"three",
        }

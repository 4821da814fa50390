"""Importing, exporting and finding the labels of texts and tables."""

import io
import json
import zipfile

import pytest

from noria_components.labels.answers import Shape, of_class
from noria_components.tables.masking import MASK
from noria_pipelines.datasets.contracts import read_validation
from noria_pipelines.datasets.labels import Label, add_labelled_version, renamed
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.versions import load_content
from tests.furniture import add_assignment, add_dataset, load_labels, uploaded
from tests.people import new_workspace, person
from tests.samples import AGE, PLAN, TARGET, customers, saved

BASE = "/api/v1/workspaces/default"
FORMATS = ("csv", "jsonl", "label-studio")
NOTES = [
    {"text": "😀 Ann rang about her bill", "label": "007", "spans": [[2, 5, "Person"]]},
    {"text": '  =Bob said "no",\nand left ', "label": "NA", "spans": [[3, 6, "Person"]]},
    {"text": "Nobody has read this one"},
]


def items(portal, name, base=BASE, **query):
    return portal.owner.get(f"{base}/datasets/{name}/items", params={"page_size": 100, **query}).json()[
        "items"
    ]


def marks(portal, name, **query):
    return [
        one["answer"] and [(mark["label"], *mark["points"], mark["text"]) for mark in one["answer"]]
        for one in items(portal, name, **query)
    ]


@pytest.fixture
def load(portal, context, tmp_path):
    def run(name, content, file="labels.csv", **options):
        (tmp_path / file).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_labels(portal, context, name, tmp_path / file, **options).json()

    return run


def exported(portal, name, form):
    return portal.owner.get(f"{BASE}/datasets/{name}/labels?format={form}").raise_for_status().content


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def require_round_trips(portal, load, name):
    before, number = (
        items(portal, name),
        portal.owner.get(f"{BASE}/datasets/{name}").json()["latest"]["number"],
    )
    for form in FORMATS:
        content = exported(portal, name, form)
        assert load(name, content, "a.zip")["version"]["number"] == number, form
        load(form, content, "a.zip")
        assert items(portal, form) == before, form


def test_texts_keep_their_classes_and_spans_through_each_format(portal, load):
    load("notes", "\n".join(map(json.dumps, NOTES)), "notes.jsonl")
    assert marks(portal, "notes") == [
        [("007", None), ("Person", 2, 5, "Ann")],
        [("NA", None), ("Person", 1, 4, "Bob")],
        None,
    ]
    assert [len(items(portal, "notes", label=name)) for name in ("person", "007", "7")] == [2, 1, 0]
    require_round_trips(portal, load, "notes")


def test_a_regression_target_takes_numbers_and_keeps_them_through_each_format(
    portal, context, load, tmp_path
):
    add_dataset(context, saved(customers(20), tmp_path / "a.csv"), target=AGE)
    imported = load("churn", f"customer_id;{AGE}\n000000;0\n000001;2,50\n999999;3\n")
    assert "no row are left out: 1" in imported["problems"][-1]["message"]
    assert marks(portal, "churn")[:3] == [[(None, age, None)] for age in (0, 2.5, customers()[AGE][2])]
    assert '"old"' in load("churn", f"customer_id,{AGE}\n000000,old\n")["detail"]
    require_round_trips(portal, load, "churn")


@pytest.mark.parametrize(
    ("target", "kind", "first"),
    [(TARGET, "table-classification", ("007", None)), (AGE, "table-regression", (None, 63.86, None))],
)
def test_a_table_of_labels_makes_a_dataset_of_its_kind(portal, load, target, kind, first):
    load("churn", customers(20).to_csv(index=False), target=target)
    dataset = portal.owner.get(f"{BASE}/datasets/churn").json()
    assert (dataset["target"], dataset["kind"], dataset["latest"]["labelled"]) == (target, kind, 20)
    assert marks(portal, "churn")[0] == [first]


def test_labels_find_their_rows_by_the_cells_that_they_share(portal, context, load, tmp_path):
    add_dataset(context, saved(customers(20).drop(columns=TARGET), tmp_path / "a.csv"), target=None)
    ages = customers()[AGE]
    assert load("churn", f"{AGE},label\n{ages[3]:.4f},Yes\n {ages[1]},yes\n")["version"]["labelled"] == 2
    assert marks(portal, "churn")[:4] == [None, [("Yes", None)], None, [("Yes", None)]]
    assert "No label in" in load("churn", "other,label\na,Yes\n")["detail"]
    assert read_validation(context, "churn").failures == ()


def test_a_label_that_is_renamed_in_the_catalogue_is_followed_by_its_code(portal, context, load, tmp_path):
    add_dataset(context, saved(customers(20), tmp_path / "a.csv"))
    names, version = add_assignment(context).labels, get_version(context, "churn")
    codes = {name: code for code, name in names.items()}
    content = renamed(load_content(context, version), version.dataset, names, codes.get)
    settled = {content.items["item"][0]: Label(of_class("NA"), "file")}
    add_labelled_version(context, version, content, settled, [Shape.CLASS], "a round")
    before, file = items(portal, "churn", label="NA"), exported(portal, "churn", "csv")
    portal.owner.patch(f"{BASE}/catalogue/{codes['NA']}", json={"name": "Stays"}).raise_for_status()
    assert items(portal, "churn", label="stays") == items(portal, "churn", label=codes["NA"]) == before
    assert load("churn", file, "a.zip")["version"]["number"] == 2
    load("copy", file, "a.zip")
    assert marks(portal, "copy", label="Stays") == [[("Stays", None)]] * len(before)


def test_a_sensitive_column_and_its_spans_are_in_no_item_export_or_copy(portal, context, load):
    rows = [note | {PLAN: f"plan {at}"} for at, note in enumerate(NOTES)]
    load("notes", "\n".join(map(json.dumps, rows)), "notes.jsonl")
    assert "Ann" in unzipped(exported(portal, "notes", "csv"))
    portal.owner.patch(f"{BASE}/datasets/notes", json={"sensitive": ["text"]}).raise_for_status()
    portal.owner.put(f"{BASE}/datasets/notes/sharing", json={"all": True}).raise_for_status()
    other = new_workspace(portal.settings)
    copy = items(
        portal, add_assignment(other, "default.notes").dataset, BASE.replace("default", other.workspace)
    )
    assert [one["cells"] for one in copy] == [{PLAN: f"plan {at}"} for at in range(3)]
    assert items(portal, "notes")[0]["cells"] == {"text": MASK, PLAN: "plan 0"}
    shown = [
        str(copy),
        str(items(portal, "notes")),
        *(unzipped(exported(portal, "notes", f)) for f in FORMATS),
    ]
    assert [("Ann" in text, "007" in text) for text in shown] == [(False, True)] * 5


def test_the_page_imports_labels_and_names_those_left_out(portal, context, tmp_path):
    add_dataset(context, saved(customers(20), tmp_path / "a.csv"))
    (file := tmp_path / "b.csv").write_text(f"customer_id,{TARGET}\n000001,Left\n999999,Left\n")
    browser = portal.signed_in(person(context, "developer"))
    answer = browser.submit("/w/default/datasets/churn/labels", upload=uploaded(context, file), format="")
    assert "no row are left out: 1" in answer.text
    page = browser.get("/w/default/datasets/churn/items?q=left").text
    assert ("000001 ·" in page, "000002 ·" in page) == (True, False)


def test_the_commands_import_find_and_export(portal, portal_url, noria, tmp_path):
    token = portal.owner.headers["Authorization"].split()[1]
    remote = {"NORIA_URL": portal_url, "NORIA_TOKEN": token, "NO_PROXY": "*", "XDG_CACHE_HOME": tmp_path}

    def run(*args):
        result = noria(*args, env=remote)
        assert result.returncode == 0, result.stderr
        return result.stdout

    (file := tmp_path / "a.csv").write_text("text,label\n账单有误,账单\n没有信号,信号\n", encoding="gb18030")
    run("labels", "import", "工单", file, "--encoding", "gb18030")
    (found,) = json.loads(run("labels", "find", "工单", "信号", "--json"))
    assert found["cells"] == {"text": "没有信号"}
    run("labels", "export", "工单", "--format", "jsonl", "--out", tmp_path)
    assert found["item"] in unzipped(next(tmp_path.glob("*-jsonl.zip")).read_bytes())
    (industry,) = json.loads(run("catalogue", "add", "Farming", "--json"))
    assert json.loads(run("catalogue", "edit", industry["code"], "--name", "农业", "--json"))["aliases"] == [
        "Farming"
    ]
    run("projects", "new", "Care", "--business", "Telecom")
    assert json.loads(run("projects", "edit", "care", "--name", "客服", "--json"))["business"] == "Telecom"

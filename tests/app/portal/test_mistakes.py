"""A version's page shows test files to those who may read the dataset, and the market shows none."""

import html
import json
import re

import pytest

from noria_components.training.media_records import ClassScore, Shown, ShownBox
from noria_components.training.records import Diagnostics
from noria_pipelines.datasets.exchange import ItemSearch, find_items
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.runs import ledger
from tests.app.calls.offered import add_training
from tests.file_models import FILES, RED, add_file_model
from tests.furniture import add_dataset, zipped
from tests.people import new_workspace, person

FILE = 'secret/红 "#1".png'
BOX = ShownBox(label=RED, corners=(0.1, 0.2, 0.5, 1))


def add_version(context, name, data, found):
    """Its page's address."""
    training = add_training(context, add_file_model(context, name), 1, ingested_id=data.id)
    outputs = ledger.job_shard(context, training).outputs
    (outputs / "diagnostics.json").write_text(found.model_dump_json())
    (outputs / "leaderboard.json").write_text(json.dumps({"columns": [], "data": []}))
    return f"/w/{context.workspace}/models/{name}/versions/1"


@pytest.fixture
def shown(context, tmp_path):
    """Diagnostics that show one of the dataset's files."""
    files = {FILE: FILES["image"]["红.png"], "other/a.png": FILES["image"]["blue.png"], **FILES["audio"]}
    add_dataset(context, zipped(tmp_path / "a.zip", files), "photos", target=None)
    items = {one.cells["file"]: one.item for one in find_items(context, "photos", ItemSearch()).items}

    def shown(file=FILE, scores=(), **facts):
        mistake = Shown(item=items[file], file=file, **facts)
        return Diagnostics(importance={}, mistakes=[mistake], class_scores=scores)

    return shown


def test_each_kind_shows_its_files_from_the_dataset(portal, context, shown):
    browser, data = portal.signed_in(person(context, "developer")), get_version(context, "photos")

    def page_of(name, found):
        page = browser.get(add_version(context, name, data, found)).text
        address = re.search(r'<(?:img|audio) src="(/api/.*?)"', page)[1]
        assert RED not in page
        return page, browser.get(html.unescape(address)).content

    scores = [ClassScore(label=RED, boxes=7, ap50=0.125, ap=0.1)]
    page, file = page_of("objects", shown(scores=scores, true_boxes=[BOX]))
    assert file == FILES["image"]["红.png"]
    assert (page.count('<rect x="10.0%" y="20.0%" width="40.0%" height="80.0%"/>'), "0.125" in page) == (
        1,
        True,
    )

    page, _ = page_of("lines", shown(truth=f"{RED}合计", answer=f"{RED}合汁"))
    assert ("合<ins>计</ins>" in page, "合<del>汁</del>" in page, "rate 10.0%" in page) == (True, True, True)

    page, file = page_of("pitches", shown("高.wav", truth="high", answer=RED, confidence=0.75))
    assert (file, "<audio" in page, "</b> 75%" in page) == (FILES["audio"]["高.wav"], True, True)

    consumer = portal.signed_in(person(context, "consumer"))
    card = consumer.get(f"/w/{context.workspace}/services/objects").text
    assert ("0.125" in card, "under 10 boxes" in card, "secret" in card) == (True, True, False)
    for closed in (
        f"/w/{context.workspace}/models/objects/versions/1",
        re.search(r'src="(/api/.*?)"', page)[1],
    ):
        assert consumer.get(closed).status_code == 403


def test_the_files_go_once_the_dataset_is_closed(portal, context, shown):
    data, other = get_version(context, "photos"), new_workspace(context.settings)
    add_version(other, "lines", data, shown(truth="secret", answer="secrel"))
    url = f"/api/v1/workspaces/{other.workspace}/models/lines/versions/1"
    for shared in (True, False):
        context.update(get_version(context, "photos").dataset, shared_with_all=shared)
        assert ("secret" in portal.owner.get(url).raise_for_status().text) == shared

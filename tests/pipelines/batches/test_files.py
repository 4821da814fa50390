import json

import numpy as np
import pytest

from noria_components.runtime import load_model
from noria_core.errors import Refusal
from noria_core.nodes.head import enrol_head
from noria_pipelines.batches import ledger, results
from noria_pipelines.market.listings import live_folder
from tests.embedded import wav
from tests.file_models import BLUE, FILES, RED, add_file_model, files_for, rows_for
from tests.furniture import uploaded, zipped
from tests.pipelines.batches.conftest import finished, prepared

OF_BOXES = "file,prediction,score,left,top,right,bottom\nblack.png,,,,,,\n"
SHEETS = {
    "objects": f"{OF_BOXES}blue.png,{BLUE},0.75,0.0,50.0,50.0,100.0\n红.png,{RED},0.9,50.0,50.0,",
    "pages": f"{OF_BOXES}blue.png,'=蓝,1.0,25.0,12.5,125.0,37.5\nblue.png,'=蓝,1.0,25.0,50.0,125.0,75.0\n",
    "lines": "file,prediction,score\nblack.png,'=,1.0\nblue.png,'=蓝,1.0\n红.png,'=红,1.0\n",
    "pitches": "file,prediction,probability:high,probability:low\nlow.wav,low,",
}


@pytest.mark.parametrize("name", SHEETS)
def test_a_batch_scores_the_files_of_its_medium_and_names_the_others(context, tmp_path, name):
    enrol_head(context.settings)
    model = load_model(live_folder(context, add_file_model(context, name)))
    mixed = FILES["image"] | FILES["audio"] | {"endless.wav": wav(np.zeros(31_000), rate=100)}
    batch = prepared(context, model=name, upload=uploaded(context, zipped(tmp_path / "a.zip", mixed)))
    answers = zip(files_for(name), model.predict(rows_for(name)), strict=True)
    scored = list(map(json.loads, finished(context, batch).splitlines()))
    assert scored == [{"file": file} | answer for file, answer in answers]
    notes = " ".join(ledger.get(context, batch.id).outcome["notes"])
    assert all(file in notes for file in mixed.keys() - files_for(name).keys())
    sheet = results.result_file(context, batch.id, spreadsheet=True)[0]
    assert sheet.read_text("utf-8-sig").startswith(SHEETS[name])


def test_a_batch_without_a_sound_is_refused(context, tmp_path):
    enrol_head(context.settings), add_file_model(context, "pitches")
    batch = prepared(
        context, model="pitches", upload=uploaded(context, zipped(tmp_path / "a.zip", FILES["image"]))
    )
    with pytest.raises(Refusal, match="holds no whole sounds"):
        finished(context, batch)

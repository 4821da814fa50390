"""Videos and raw tensors reach a model by every way that other inputs do."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

import noria
from noria.cli.local import predict
from noria_components.signatures import CUSTOM
from noria_core.errors import Refusal
from noria_core.nodes.head import enrol_head
from noria_pipelines.market.listings import folder_of
from tests.app.calls.offered import keyed
from tests.app.calls.test_trying import Consumer
from tests.furniture import uploaded, zipped
from tests.graphs import CLIP_COLOURS, echo, graph, imported, video
from tests.listings import add_listing
from tests.pipelines.batches.conftest import finished, prepared


def listed(context, code, *model, **more):
    listing = add_listing(context, code, kind=CUSTOM, state="unpublished")
    imported(folder := folder_of(context, listing.versions[0]), *model, **more)
    context.update(listing, state="published")
    return folder


def test_videos_are_predicted_batched_and_tried(gateway, portal, context, tmp_path, capsys):
    folder = listed(context, "clips", graph(CLIP_COLOURS), {"video": {"divisor": 1}}, classes="rgb")
    (clips := tmp_path / "clips").mkdir()
    with pytest.raises(Refusal):
        predict(model=str(folder), data=clips)
    (clips / "a.MP4").write_bytes(green := video([(0, 250, 0)] * 3))
    predict(model=str(folder), data=clips)
    answer = json.loads(capsys.readouterr().out)
    assert (answer["file"], answer["label"]) == ("a.MP4", "g")
    enrol_head(context.settings)
    batch = prepared(
        context, model="clips", upload=uploaded(context, zipped(tmp_path / "a.zip", {"a.MP4": green}))
    )
    assert json.loads(finished(context, batch)) == answer
    consumer = Consumer(portal, context, "clips")
    assert 'accept="video/*"' in consumer.browser.get(consumer.page).text
    assert "<b>g</b>" in consumer.uploads(green).text


def test_tensors_are_predicted_batched_and_tried(gateway, portal, context, tmp_path, capsys):
    folder, cell = listed(context, "raw", echo("int64[N,1,2]")), [[1, 2]]
    (tmp_path / "a.csv").write_text('x\n"[[1, 2]]"\n')
    (tmp_path / "a.jsonl").write_text(json.dumps({"x": cell}))
    for name in ("a.csv", "a.jsonl"):
        predict(model=str(folder), data=tmp_path / name)
        (line,) = csv.DictReader(io.StringIO(capsys.readouterr().out))
        assert json.loads(line["prediction"]) == {"y": [cell]}
    enrol_head(context.settings)
    batch = prepared(context, model="raw", upload=uploaded(context, tmp_path / "a.csv"))
    assert list(csv.DictReader(io.StringIO(finished(context, batch)))) == [line]
    consumer = Consumer(portal, context, "raw")
    assert "<code>[[[1, 2]]]</code>" in consumer.tries(**{"input-0": "[[1, 2]]"}).text
    assert consumer.predict([{"x": cell}]).json()["predictions"] == [{"outputs": {"y": [cell]}}]
    frame = noria.Model(*keyed(context, "raw")).predict(pd.DataFrame({"x": [np.array(cell)]}))
    assert frame["prediction"].tolist() == [line["prediction"]]

"""Listings with awkward columns, with images, and with what a training leaves."""

import hashlib
import io
import json

import numpy as np
from onnx import TensorProto, helper

from noria_components.runtime.images import EXAMPLE_IMAGE
from noria_components.runtime.manifest import CategoryStep, ImageEmbeddingStep, Manifest, Member, Output
from noria_components.tables.schema import Column
from noria_components.training.records import Confusion, Diagnostics, Scores, TrainingResult
from noria_core.database.tables import Training
from noria_pipelines.market.keys import issue_key
from noria_pipelines.market.listings import describe_listing
from noria_pipelines.market.offers import folder_of
from noria_pipelines.runs import ledger
from tests.listings import add_listing

AWKWARD = {
    'it\'s "$HOME" `id` $(id) !!': 'O\'Brien "$PATH" \\n \\',
    "<b>年龄</b> {rows} %s\n(岁)": "👩‍🔬 no\N{NO-BREAK SPACE}break\ttab \x1b[0m",
    "csrf": "@/etc/hostname",
    "version": None,
}


def keyed(context, code="churn"):
    return describe_listing(context, code).endpoint, issue_key(context, code).api_key


def add_awkward(context):
    """Its value is 1, 2 and 4 for each of the first three cells that arrives unchanged."""
    steps = [
        CategoryStep(column=name, levels=(cell or "-", "rare"), coded=1) for name, cell in AWKWARD.items()
    ]
    return _add_linear(
        context,
        "awkward",
        {"head.npy": _npy([[1], [2], [4], [0]])},
        kind="table-regression",
        inputs=[Column(name=name, type="category") for name in AWKWARD],
        example=AWKWARD,
        preprocessing=steps,
    )


def add_colours(context):
    """It tells red images from blue ones by their mean colour."""
    nodes = [
        helper.make_node("Cast", ["input"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("ReduceMean", ["floats"], ["mean"], axes=[1, 2], keepdims=0),
    ]
    pixels = helper.make_tensor_value_info("input", TensorProto.UINT8, ["n", 8, 8, 3])
    mean = helper.make_tensor_value_info("mean", TensorProto.FLOAT, ["n", 3])
    graph = helper.make_graph(nodes, "colours", [pixels], [mean])
    network = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    return _add_linear(
        context,
        "colours",
        {"head.npy": _npy([[0.01], [0], [-0.01]]), "mean.onnx": network.SerializeToString()},
        kind="image-classification",
        inputs=[Column(name="file", type="id")],
        classes=("blue", "red"),
        example={"file": EXAMPLE_IMAGE},
        preprocessing=[ImageEmbeddingStep(column="file", encoder="mean", network="mean.onnx", side=8)],
    )


def change_manifest(context, listing, **fields):
    file = folder_of(context, listing.versions[-1]) / "manifest.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | fields))


def add_training(context, listing, version, **columns):
    test = Scores(metric="log_loss", values={"log_loss": 0.25 * version, "accuracy": 0.8}, rows=45)
    known = {"dag_run_id": f"{listing.scene.code}-{version}", "created_by": "its-trainer", "request": {}}
    training = context.add(
        Training(
            scene_id=listing.scene_id, model_version=version, scores=test.model_dump(), **known, **columns
        )
    )
    result = TrainingResult(
        kind=listing.scene.kind,
        validation_loss=0.3,
        test=test,
        baseline=Scores(metric="log_loss", values={"log_loss": 0.5, "accuracy": 0.4}, rows=45),
        members=(),
        trials=(),
        train_rows=1234,
        test_rows=45,
        unlabelled_rows=7,
        seconds=1,
        warnings=("Trial 3 failed in /srv/private.",),
    )
    confusion = Confusion(classes=("NA", "007", "1.0"), counts=[[18, 2, 0], [12, 8, 0], [5, 0, 0]])
    outputs = ledger.job_shard(context, training).outputs
    outputs.mkdir(parents=True)
    (outputs / "result.json").write_text(result.model_dump_json())
    diagnostics = Diagnostics(importance={"joined": 0.75}, confusion=confusion)
    (outputs / "diagnostics.json").write_text(diagnostics.model_dump_json())
    return training


def _add_linear(context, code, files, **fields):
    listing = add_listing(context, code, kind=fields["kind"], state="unpublished")
    head = Member(algorithm="linear", weight=1, format="linear", file="head.npy", output=Output(offset=(0,)))
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = Manifest(target="y", members=[head], files=digests, **fields)
    for name, content in (files | {"manifest.json": manifest.model_dump_json().encode()}).items():
        (folder_of(context, listing.versions[0]) / name).write_bytes(content)
    return context.update(listing, state="published")


def _npy(weights):
    np.save(file := io.BytesIO(), np.array(weights, dtype=np.float64))
    return file.getvalue()

"""Models to import, and versions that were imported or optimised, made without Airflow and MLflow."""

import secrets
import shutil

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from noria_components.optimising.records import (
    MIGRATION_FILE,
    Figures,
    Machine,
    MigrationReport,
    MigrationSpec,
    OptimiseOptions,
    Ratios,
)
from noria_components.training.records import TrainingResult
from noria_pipelines.market.offers import folder_of, offered_version
from noria_pipelines.runs import ledger
from noria_pipelines.runs.records import Source, Terms
from tests.challengers import SCORES


def age_network(file):
    """Gives the logits of `tests.samples.CLASSES` for an age. Its hidden value is called `scaled`."""
    weights = {"w": [[-1, 0, 1]], "b": [42.01, 0, -66.02]}
    graph = helper.make_graph(
        [
            helper.make_node("MatMul", ["x", "w"], ["scaled"]),
            helper.make_node("Add", ["scaled", "b"], ["logits"]),
        ],
        "ages",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["rows", 1])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["rows", 3])],
        [numpy_helper.from_array(np.array(values, np.float32), name) for name, values in weights.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)
    file.write_bytes(model.SerializeToString())
    return file


def add_migrated(context, listing, number, *, source=None, data=None, lost=0, misses=(), **limits):
    """A listed version as an import or, with `source`, an optimisation leaves it. `data` has the target y."""
    origin = (
        Source(model=listing.scene.code, version=source.model_version) if source else Source(file="a.onnx")
    )
    training = ledger.add(
        context,
        secrets.token_hex(),
        Terms(),
        made="optimised" if source else "imported",
        source=origin.model_dump(),
        source_id=source and source.id,
        state="trained",
        scene_id=listing.scene_id,
        model_version=number,
        goal={"kind": listing.scene.kind, "target": data and "y"},
        ingested_id=data and data.id,
        scores=data and SCORES.model_dump(),
    )
    shard = ledger.job_shard(context, training)
    shard.create(MigrationSpec(source="model").model_dump(mode="json"))
    shutil.copytree(folder_of(context, offered_version(listing, number)), shard.outputs / "model")
    side = Figures(runs_on="cpu", size_bytes=1)
    report = MigrationReport(
        kind=listing.scene.kind,
        name="fuse" if source else "import",
        options=OptimiseOptions(**limits) if source else None,
        **dict.fromkeys(("rows", "agreement", "largest_difference", "seconds"), 1),
        made_up=not data,
        metric="rmse" if data else "agreement",
        lost=lost,
        misses=misses,
        source=side,
        result=side,
        ratios=Ratios(),
        machine=Machine(processor="any", threads=1),
    )
    (shard.outputs / MIGRATION_FILE).write_text(report.model_dump_json())
    if data:
        counts = dict.fromkeys(
            ("validation_loss", "train_rows", "test_rows", "unlabelled_rows", "seconds"), 1
        )
        baseline = SCORES.model_copy(update={"values": {"rmse": 2}})
        result = TrainingResult(
            kind=report.kind, test=SCORES, baseline=baseline, members=(), trials=(), **counts
        )
        (shard.outputs / "result.json").write_text(result.model_dump_json())
    return training

"""Every release opens the model folders of those before it, and answers as they did."""

import json
import shutil
import sys
from typing import get_args

import pytest

from noria_components.runtime import FORMAT_VERSION, load_model
from noria_components.runtime.manifest import Format, Head, Step
from noria_core.errors import Refusal
from tests.released.models import answers_of
from tests.released.surface import PROJECT, RELEASED

FOLDERS = sorted(file.parent for file in RELEASED.glob("*/models/*/manifest.json"))


def leaves(value, place=""):
    if isinstance(value, list):
        value = dict(enumerate(value), length=len(value))
    if isinstance(value, dict):
        return {
            at: leaf for name, part in value.items() for at, leaf in leaves(part, f"{place}/{name}").items()
        }
    return {place: value}


def near(value):
    """Networks round in their own way on each processor."""
    return pytest.approx(value, rel=1e-3, abs=1e-4) if isinstance(value, float) else value


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: f"{folder.parents[1].name}/{folder.name}")
def test_a_released_model_answers_as_it_did(folder, monkeypatch, request):
    if folder.name == "outside":
        monkeypatch.syspath_prepend(folder.parents[1] / "package")
        request.addfinalizer(lambda: sys.modules.pop("doubling", None))
    kept = json.loads(folder.with_name(f"{folder.name}.json").read_bytes())
    then, now = leaves(kept["answers"]), leaves(answers_of(folder, kept["rows"]))
    # An answer may gain fields, and a list gains no entries.
    known = {place: leaf for place, leaf in now.items() if place in then}
    assert known == {place: near(leaf) for place, leaf in then.items()}


def test_the_released_models_have_every_kind_and_every_part_of_a_folder():
    manifests = [json.loads((folder / "manifest.json").read_bytes()) for folder in FOLDERS]
    steps = {step.model_fields["step"].default for step in get_args(get_args(Step)[0])}
    predictors = set(get_args(Head.model_fields["predictor"].annotation))
    assert {one["kind"] for one in manifests} >= set(PROJECT["entry-points"]["noria.kinds"])
    assert {step["step"] for one in manifests for step in one["preprocessing"]} == steps
    assert {member["format"] for one in manifests for member in one["members"]} == set(get_args(Format))
    assert {one["head"]["predictor"] for one in manifests if one["head"]} == predictors
    assert all(any(one[part] for one in manifests) for part in ("routing", "recall", "interval", "decision"))


@pytest.mark.parametrize("name", ["forecasting.lstm", "guest", "capability"])
def test_a_folder_of_a_later_format_is_refused_whatever_answers_for_it(name, tmp_path):
    file = shutil.copytree(RELEASED / "0.1.0/models" / name, tmp_path / name) / "manifest.json"
    manifest = json.loads(file.read_bytes())
    assert manifest["format_version"] == 1
    file.write_text(json.dumps(manifest | {"format_version": FORMAT_VERSION + 1}))
    with pytest.raises(Refusal, match="Upgrade Noria"):
        load_model(file.parent)

"""A model that is a program, on its way to the registry and the gateway."""

import shutil
from dataclasses import replace
from ipaddress import IPv4Address

import mlflow.pyfunc
import pandas as pd
import pytest

from noria_core.environments.records import OWN
from noria_core.errors import Refusal
from noria_core.gateway.plans import Placement
from noria_core.gateway.status import Demand
from noria_pipelines.market import exports
from noria_pipelines.market.lane_jobs import lane_request
from noria_pipelines.market.offers import folder_of
from noria_pipelines.packaging.names import Format
from noria_pipelines.packaging.pyfunc import save_pyfunc
from tests.guests import acting_model
from tests.listings import add_listing


def test_its_mlflow_model_answers_from_a_guest(tmp_path):
    save_pyfunc(acting_model(tmp_path / "model"), tmp_path / "pyfunc")
    rows = pd.DataFrame({"x": [1, 9], "act": "assert os.getpid() < 10"})
    answers = mlflow.pyfunc.load_model(str(tmp_path / "pyfunc")).predict(rows)
    assert answers["prediction"].tolist() == ["low", "high"]


def test_its_lane_names_its_environment_and_no_wheel_is_made(farm, tmp_path):
    everywhere = farm.context.settings.model_copy(update={"listen": IPv4Address(0)})
    context = replace(farm.context, settings=everywhere)
    farm.add("a", clusters=["inference"])
    listing = add_listing(context)
    shutil.copytree(
        acting_model(tmp_path / "model"), folder_of(context, listing.versions[0]), dirs_exist_ok=True
    )
    assert lane_request(context, listing, Placement(), Demand(lanes=1, memory_mb=1)).environment == OWN
    with pytest.raises(Refusal, match='environment "noria", which a wheel cannot hold'):
        exports._wrap(context, listing.scene, 1, Format.WHEEL, tmp_path / "wheel")

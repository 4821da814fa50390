"""Schemathesis against every operation. Airflow and the gateway are down, which is a 503 and no fault."""

from contextlib import nullcontext

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from noria_core.database.tables.sources import SourceKind
from tests.furniture import add_assignment, furnish

# Random names would find nothing but 404s.
REAL = {
    "name": "churn",
    "training": "1",
    "username": "admin",
    "assignment": "1",
    "node": "head",
    "cluster": "inference",
    "tenant": "default",
}


@pytest.mark.parametrize("mode", GenerationMode)
def test_no_request_ends_in_a_500(portal, context, tmp_path, monkeypatch, mode):
    # Schemathesis would start the scheduler, which would run the random commands, and never stop it.
    monkeypatch.setattr(portal.app.router, "lifespan_context", lambda app: nullcontext())
    monkeypatch.setattr("noria_pipelines.jobs.submitting._ANSWER_S", 0)
    # No random address may be pulled from.
    monkeypatch.setattr("noria_pipelines.sources.catalogue.kind_of", lambda address: SourceKind.PUSH)
    furnish(context, tmp_path)
    known_names = REAL | {"code": add_assignment(context, project="churn").category}
    schema = schemathesis.openapi.from_dict(portal.owner.get("/api/v1/openapi.json").json())
    schema.app = portal.app
    operations = sorted(
        (found.ok() for found in schema.get_all_operations()), key=lambda one: one.method == "delete"
    )
    seen = set()
    for operation in operations:

        @settings(max_examples=3, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(
            case=st.deferred(lambda: operation.as_strategy(generation_mode=mode)) | operation.as_strategy(),
            real=st.booleans(),
        )
        def holds(case, real):
            known = (known_names if real else {}) | {"workspace": "default"}
            case.path_parameters = {
                name: known.get(name, value) for name, value in case.path_parameters.items()
            }
            answer = case.call(headers={"Authorization": portal.owner.headers["Authorization"]}, timeout=300)
            seen.add(answer.status_code)
            assert answer.status_code != 500, case.as_curl_command()

        holds()
    assert {200, 404, 422} <= seen

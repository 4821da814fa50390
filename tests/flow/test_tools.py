"""Nobody reaches through Airflow, MLflow or Label Studio what the portal would refuse."""

from dataclasses import replace

import pytest

from noria_components.tables.masking import MASK
from noria_core.settings import Service
from tests.flow.desks import Worker, voter
from tests.people import calling, new_workspace, person
from tests.samples import AGE

REFUSED = (403, 404)


@pytest.fixture(scope="module")
def stranger(stack):
    context = new_workspace(stack)
    return context.workspace, person(context, "workspace-admin")


@pytest.mark.parametrize("service", Service)
def test_no_port_answers_without_credentials(stack, service):
    paths = (
        "/",
        "/version",
        "/api/version",
        "/api/v2/version",
        "/openapi.json",
        "/api/v1/openapi.json",
        "/ui/config",
    )
    more = (
        "/execution/openapi.json",
        "/metrics",
        "/admin/",
        "/user/signup/",
        "/api/projects",
        "/graphql",
        "/status",
    )
    for token in (None, "nt_wrong"):
        with calling(stack.url_of(service), token) as client:
            assert [path for path in (*paths, *more) if client.get(path).is_success] == []


@pytest.mark.parametrize(
    ("service", "path"),
    [(Service.AIRFLOW, "/api/v2/dags"), (Service.MLFLOW, "/"), (Service.LABEL_STUDIO, "/api/projects")],
)
def test_one_session_opens_a_tool_for_as_long_as_the_role_does(stack, busy_team, service, path):
    member = person(busy_team.context, "developer")
    with calling(stack.url_of(service), cookies={stack.session_cookie: member.session}) as browser:
        assert browser.get(path).status_code == 200
        assert browser.get(path, headers={"Origin": "http://127.0.0.1:9"}).status_code == 403
        busy_team.client.members.set_role(member.username, "consumer")
        assert browser.get(path).status_code == 403
        busy_team.client.accounts.change(member.username, active=False)
        assert (
            browser.get(path, headers={"Accept": "text/html"})
            .headers["location"]
            .startswith(f"{stack.link_to(Service.PORTAL)}/sign-in?")
        )


def test_airflow_shows_and_steers_only_ones_own_dag(stack, busy_team, stranger):
    dag, run = f"/dags/{busy_team.code}.data_to_market", f"/dagRuns/{busy_team.training.dag_run_id}"
    with calling(f"{stack.url_of(Service.AIRFLOW)}/api/v2", busy_team.developer.token) as own:
        dags = {one["dag_id"] for one in own.get("/dags").json()["dags"]}
        assert dags == {
            f"{busy_team.code}.{name}"
            for name in ("data_to_market", "annotation_rounds", "batch_predict", "optimise_model")
        }
        assert "Trial 0" in own.get(f"{dag}{run}/taskInstances/train/logs/1").text
        xcom = f"{dag}{run}/taskInstances/training_job/xcomEntries"
        answers = [
            own.patch(f"{xcom}/return_value", json={"value": {"command": ["true"]}}),
            own.post(xcom, json={"key": "a", "value": 1}),
            own.patch(dag, json={"is_paused": True}),
            own.delete(f"{dag}{run}"),
            own.post("/connections/test", json={"connection_id": "a", "conn_type": "fs"}),
            *map(own.get, ("/config", "/variables", "/connections", "/eventLogs", "/dags/data_to_market")),
        ]
        assert [answer.url.path for answer in answers if answer.status_code != 403] == []
    with calling(stack.url_of(Service.AIRFLOW), stranger[1].token) as other:
        assert other.post(f"/api/v2{dag}/dagRuns", json={"logical_date": None}).status_code == 403
        assert other.get(f"/api/v2{dag}{run}/taskInstances/train/logs/1").status_code == 403
        lists = (
            "/dags",
            "/dags/~/dagRuns",
            "/dags/~/dagRuns/~/taskInstances",
            "/dags/~/dagVersions",
            "/dagStats",
            "/dagWarnings",
        )
        for path in (*(f"/api/v2{one}" for one in lists), "/ui/dags", "/ui/dependencies"):
            assert busy_team.code not in other.get(path).text, path


def test_mlflow_is_read_only_and_keeps_workspaces_apart(stack, busy_team, stranger):
    def mlflow(token, workspace):
        return calling(stack.url_of(Service.MLFLOW), token, headers={"X-MLFLOW-WORKSPACE": workspace})

    api = "/api/2.0/mlflow"
    with mlflow(busy_team.developer.token, busy_team.code) as own:
        version = own.get(f"{api}/registered-models/alias?name=churn&alias=champion").json()["model_version"]
        file = f"{api}-artifacts/artifacts{version['source'].removeprefix('mlflow-artifacts:')}/MLmodel"
        reads = (
            file,
            f"{api}/runs/get?run_id={version['run_id']}",
            f"/get-artifact?run_uuid={version['run_id']}&path=result.json",
        )
        assert [own.get(path).status_code for path in reads] == [200] * 3
        assert [one["name"] for one in own.get("/api/3.0/mlflow/workspaces").json()["workspaces"]] == [
            busy_team.code
        ]
        answers = [
            own.put(file, content="x"),
            own.post(f"{api}/model-versions/create", json={"name": "churn", "source": "models:/churn/1"}),
            own.request("DELETE", f"{api}/registered-models/delete", json={"name": "churn"}),
            own.post(f"{api}/webhooks", json={}),
            own.get("/ajax-api/3.0/mlflow/assistant/config"),
        ]
        assert {answer.status_code for answer in answers} == {403}
    workspace, member = stranger
    for token, named in ((member.token, busy_team.code), (member.token, workspace), (member.token, "")):
        with mlflow(token, named) as other:
            assert [path for path in reads if other.get(path).is_success] == []
    with mlflow(person(replace(busy_team.context, workspace="default"), "developer").token, "") as default:
        assert [
            path
            for path in (
                *reads,
                *(file.replace("/workspaces", f"/{by}/workspaces") for by in ("%2E", "%252E", "1/%2E%2E")),
                f"{api}-artifacts/artifacts?path=./workspaces",
            )
            if default.get(path).is_success
        ] == []
        assert busy_team.code not in default.get(f"{api}-artifacts/artifacts?path=workspaces").text


def test_label_studio_shows_people_only_their_own_items_and_answers(stack, busy_team, stranger):
    url, number = f"{stack.url_of(Service.LABEL_STUDIO)}/api", busy_team.assignment.id
    one, two, reviewer = Worker(busy_team), Worker(busy_team), Worker(busy_team, "reviewer")
    assert [worker.client.assignments.take(number) for worker in (one, two)] == [30, 30]
    project, task = one.desk(number, 1)["studio_project"], one.tasks(number, 1)[0]["id"]
    vote = {"result": voter(busy_team.client.assignments.get(number))("NA")}
    with calling(url, one.person.token) as own:
        assert [found["id"] for found in own.get("/projects").json()["results"]] == [project]
        cast = own.post(f"/tasks/{task}/annotations", json=vote).raise_for_status().json()
        answers = [
            own.post(f"/tasks/{task}/annotations", json=vote | {"completed_by": 1}),
            own.post(f"/tasks/{task}/annotations", data={"completed_by": 1, "result": "[]"}),
            own.delete(f"/tasks/{task}"),
            own.patch(f"/projects/{project}", json={"title": "mine"}),
            own.post(f"/dm/actions?project={project}&id=delete_tasks", json={}),
            own.post(f"/projects/{project}/import", json=[]),
            own.post("/projects", json={"title": "mine"}),
            own.post(f"{stack.url_of(Service.LABEL_STUDIO)}/noria/projects/{project}/cells", json={}),
            *(
                own.post(path, json={"project": project})
                for path in ("/storages/localfiles", "/webhooks", "/ml")
            ),
            *map(
                own.get,
                (
                    f"/projects/{project}/export",
                    "/current-user/token",
                    "/invite",
                    "/organizations/1/memberships",
                ),
            ),
        ]
    reads = (
        f"/projects/{project}",
        f"/projects/{project}/next",
        f"/tasks/{task}",
        f"/tasks?project={project}",
    )
    for token in (two.person.token, reviewer.person.token, busy_team.developer.token, stranger[1].token):
        with calling(url, token) as other:
            answers += [
                *map(other.get, (*reads, "/tasks", "/dm/views", f"/annotations/{cast['id']}")),
                other.post(f"/tasks/{task}/annotations", json=vote),
                other.patch(f"/annotations/{cast['id']}", json=vote),
                other.delete(f"/annotations/{cast['id']}"),
            ]
            assert other.get(f"/projects?ids={project}").json()["results"] == []
            assert one.name not in other.get("/users").text
    assert [answer.url.path for answer in answers if answer.status_code not in REFUSED] == []


def test_a_column_that_is_marked_in_mid_round_is_masked_in_label_studio(busy_team):
    early, late, number = Worker(busy_team), Worker(busy_team), busy_team.assignment.id
    early.client.assignments.take(number)
    busy_team.client.datasets.change("votes", sensitive=[AGE])
    late.client.assignments.take(number)
    rows = [task["data"]["row"] for worker in (early, late) for task in worker.tasks(number, 1)]
    assert ({row[AGE] for row in rows}, len({row["customer_id"] for row in rows})) == ({MASK}, 30)

"""Everything through one nginx with TLS, configured as deploy/team says."""

import json
import shlex
import subprocess

import pytest
from playwright.sync_api import expect

from noria import Client
from noria.services import ports
from noria.services import stack as services
from noria_core.settings import Service, load_settings
from tests.flow.browsing import sign_in, vote_once
from tests.people import calling
from tests.proxies import nginx_before
from tests.samples import TARGET, customers, saved

# Neither is 127.0.0.1, so an address that ignores the settings fails as it would from another machine.
LISTEN, PUBLIC = "127.0.0.2", "127.0.0.3"

pytestmark = pytest.mark.alone(3)


@pytest.fixture(scope="module")
def public_stack(stack, busy_team, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("nginx"), ports.find_free()
    portal, gateway = (f"{LISTEN}:{stack.port_of(one)}" for one in (Service.PORTAL, Service.GATEWAY))
    with (
        nginx_before(folder, f"{PUBLIC}:{port}", portal, [gateway]) as certificate,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("NORIA_LISTEN", LISTEN)
        patch.setenv("NORIA_PUBLIC_URL", f"https://{PUBLIC}:{port}")
        patch.setenv("NO_PROXY", "*")
        services.down(stack)
        services.up(load_settings(), print)
        patch.setenv("SSL_CERT_FILE", str(certificate))
        busy_team.client = Client(workspace=busy_team.code)
        yield load_settings(), certificate


def test_a_remote_command_ends_in_a_curl_line_that_works(public_stack, busy_team, noria, tmp_path):
    settings, certificate = public_stack
    remote = {
        "NORIA_URL": settings.link_to(Service.PORTAL),
        "NORIA_TOKEN": busy_team.developer.token,
        "NORIA_HOME": tmp_path / "none",
    }
    file = saved(customers(), tmp_path / "remote.csv")
    result = noria("run", file, "--target", TARGET, "--budget", 1, env=remote)
    assert result.returncode == 0, result.stderr
    assert "127.0.0.1" not in result.stdout + result.stderr
    curl = next(line for line in result.stdout.splitlines() if line.startswith("curl"))
    assert json.loads(subprocess.check_output([*shlex.split(curl), "--cacert", certificate]))["version"] == 1
    answers = noria("predict", "remote", file, "--keep", "customer_id", env=remote).stdout
    assert answers == busy_team.cli("predict", "remote", file, "--keep", "customer_id").stdout
    assert len(answers.splitlines()) == 301


def test_an_item_from_before_the_public_address_reaches_the_check_of_its_ticket(public_stack, busy_team):
    with calling(public_stack[0].url_of(Service.PORTAL), busy_team.developer.token) as portal:
        assert "no such file" in portal.get("/noria/media/ticket/item.png").text


def test_one_sign_in_opens_every_tool_under_the_public_address(public_stack, busy_team, new_page):
    (settings, _), page, asked = public_stack, new_page(ignore_https_errors=True), []
    public = settings.link_to(Service.PORTAL)
    page.on("response", lambda answer: asked.append((answer.url, answer.status)))
    sign_in(page, busy_team.client.models.version("churn", 1)["mlflow_url"], busy_team.developer)
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("plots", exact=True).click()
    page.get_by_text("confusion_matrix.png").click()
    page.wait_for_function("[...document.images].some(image => image.naturalWidth === 800)")
    assert all(
        cookie["secure"] for cookie in page.context.cookies() if cookie["name"] == settings.session_cookie
    )

    page.goto(f"{public}/w/{busy_team.code}/trainings/{busy_team.training.id}")
    page.goto(page.get_by_role("link", name="Logs in Airflow").get_attribute("href") + "/tasks/train")
    expect(page.get_by_text("Trial 0 (lightgbm)")).to_be_visible()

    page.goto(f"{public}/w/{busy_team.code}/labelling")
    vote_once(page, "007")
    assert [
        url
        for url, status in asked
        if not url.removeprefix("blob:").startswith(public) or status in (404, 500, 502)
    ] == []

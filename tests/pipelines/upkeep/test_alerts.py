import errno
import os
from types import SimpleNamespace

import pytest
from sqlalchemy import update

from noria_core import alerts
from noria_core.database.tables import User
from noria_pipelines.cluster import nodes
from noria_pipelines.upkeep import watching
from noria_pipelines.upkeep.alerts import clear_alert, raise_alert, send_unsent
from tests.people import person
from tests.servers import free_port


@pytest.fixture
def settings(context, hook):
    return context.settings.model_copy(update={"notify_urls": [hook.url]})


@pytest.fixture(autouse=True)
def disk(monkeypatch):
    """Counted in GiB."""
    disk = SimpleNamespace(f_frsize=2**30, f_blocks=100, f_bavail=50, f_files=1000, f_favail=500)
    monkeypatch.setattr(watching, "os", SimpleNamespace(statvfs=lambda _: disk))
    return disk


def standing(settings):
    return {name: alert.message for name, alert in alerts.standing_alerts(settings.paths).items()}


def test_an_alert_is_sent_until_it_is_taken_and_then_only_its_end(settings, hook):
    hook.status = 500
    raise_alert(settings, "backup", "It failed.")
    hook.status = 200
    for _ in range(2):
        send_unsent(settings)
        raise_alert(settings, "backup", "It failed again.")
    assert standing(settings) == {"backup": "It failed again."}
    for _ in range(2):
        clear_alert(settings, "backup", "It works.")
    assert [one["message"].splitlines()[0] for one in hook.took] == ["It failed.", "It works."]
    assert standing(settings) == {}


def test_an_alert_whose_sending_was_cut_off_is_sent_later(settings, hook, monkeypatch):
    def killed(*_):
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr("noria_pipelines.upkeep.alerts.send_message", killed)
        with pytest.raises(SystemExit):
            raise_alert(settings, "backup", "It failed.")
    send_unsent(settings)
    assert [one["title"] for one in hook.took] == ["Noria: alert"]


def test_it_is_shown_as_text_to_platform_admins_alone_and_by_status(context, portal, noria):
    raise_alert(context.settings, "backup", "<b>No</b> backup.")
    admin, member = person(context, "developer"), person(context, "workspace-admin")
    with context.writing() as session:
        session.execute(update(User).filter_by(username=admin.username).values(platform_admin=True))
    pages = [
        portal.signed_in(one).get("/w/default/scenes").raise_for_status().text for one in (admin, member)
    ]
    assert ["&lt;b&gt;No&lt;/b&gt; backup." in page for page in pages] == [True, False]
    assert "Alert: <b>No</b> backup." in noria("status").stdout


def test_a_disk_that_hovers_at_the_limit_sends_one_message(settings, hook, disk):
    seen = []
    for disk.f_bavail in (5, 4, 6, 4, 6, 7):
        watching.watch(settings)
        seen.append("disk" in standing(settings))
    assert seen == [False, True, True, True, True, False]
    assert [one["title"] for one in hook.took] == ["Noria: alert", "Noria: an alert is over"]
    assert "4.0 of its 100.0 GiB" in hook.took[0]["message"]


@pytest.mark.parametrize(
    ("figures", "is_low"),
    [
        ({"f_blocks": 10, "f_bavail": 1}, True),
        ({"f_blocks": 10_000, "f_bavail": 51}, False),
        ({"f_blocks": 10_000, "f_bavail": 49}, True),
        ({"f_favail": 49}, True),
        ({"f_files": 0, "f_favail": 0}, False),
    ],
)
def test_the_limit_suits_small_and_large_disks_and_counts_files(context, disk, figures, is_low):
    vars(disk).update(figures)
    watching.watch(context.settings)
    assert ("disk" in standing(context.settings)) == is_low


def test_an_alert_that_cannot_be_written_is_still_sent_once(settings, hook, disk, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(alerts, "_overwrite", full)
    disk.f_bavail = 0
    for _ in range(2):
        watching.watch(settings)
    assert (list(standing(settings)), len(hook.took)) == (["disk"], 1)


def test_each_node_that_is_lost_is_told_of_once(farm, settings, hook):
    def look():
        farm.step(5)
        watching.watch(settings)
        return standing(settings).get("nodes", "")

    first, second = farm.add("a"), farm.add("b")
    assert look() == ""
    first.is_silent = True
    assert look() == look() == 'The node "a" is lost: it has fallen silent. See `noria node list`.'
    second.is_silent = True
    assert 'Also lost: "b"' in look()
    first.is_silent = False
    assert '"a"' not in look()
    nodes.suspend_node(farm.admin, "b")
    assert look() == ""
    assert [one["title"] for one in hook.took] == [*["Noria: alert"] * 2, "Noria: an alert is over"]


def test_an_alert_for_the_admins_emails_waits_for_the_database(context, settings, hook):
    with context.writing() as session:
        session.add(User(username="admin", name="Admin", email="admin@example.org", platform_admin=True))
    settings = settings.model_copy(update={"notify_urls": [f"{hook.url}/{{email}}"]})
    watching.watch(
        settings.model_copy(update={"database_url": f"postgresql://127.0.0.1:{free_port()}/noria"})
    )
    assert (list(standing(settings)), hook.took) == (["database"], [])
    watching.watch(settings)
    assert [one["title"] for one in hook.took] == ["Noria: alert", "Noria: an alert is over"]
    assert "example.org" in hook.took[0]["path"]

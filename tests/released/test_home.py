"""Each release's installation is restored, upgraded and used. The operator's tutorial runs on it."""

import json
import tomllib

import pytest

from noria.services import ports
from noria_core.secrets import load_secrets
from noria_core.settings import Settings
from noria_core.stores import databases
from noria_pipelines.backups.archive import read_manifest
from noria_pipelines.backups.restoring import restore
from tests.backed_up import (
    WORKSPACE,
    alike,
    contents,
    installation,
    lend_label_studio,
    returning,
    stop_ageing,
)
from tests.manual import Page
from tests.released.home import ARCHIVE, CONTENTS, MOST_BYTES
from tests.released.surface import RELEASED, THIS_RELEASE

RELEASES = sorted(file.parent for file in RELEASED.glob(f"*/{ARCHIVE}"))


def test_this_release_has_left_a_small_home():
    assert (THIS_RELEASE / ARCHIVE).stat().st_size < MOST_BYTES


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_released_home_is_restored_upgraded_and_backed_up_again(release, stack, tmp_path):
    held = json.loads((release / CONTENTS).read_bytes())
    page = Page("tutorials/operator.md", tmp_path)
    with installation(tmp_path / "home", ports.find_free()) as settings:
        stop_ageing(settings.paths, restore(settings, release / ARCHIVE).made_at)
        lend_label_studio(stack, settings.paths.root)
        # So the real migrations run even while the tools are still the ones that made it.
        for database in databases(settings)[1:]:
            database.stamp.write_text("an earlier release")
        assert page.run("Start and check").count("healthy") == 5
        before = read_manifest(*settings.paths.root.glob("backups/noria-before-*"))
        assert list(before.databases.values()) == [None, *["an earlier release"] * 3]
        assert contents(settings, held["keys"]) == alike(held["contents"])
        # The address of an item from a time with `public_url` still reaches the portal's check.
        studio = returning(settings, held["keys"]["tokens"]["first"]).studio
        assert "no such file" in studio.get("/label-studio/noria/media/ticket/item.png").text

        assert "/reset/" in page.run("Add a team")
        page.run("Back up")
        page.run("Restore a copy")
        assert "The stores agree" in page.run("Check the stores, and free the disk")
    with installation(tmp_path / "copy", settings.port) as copy:
        assert load_secrets(copy.paths) == load_secrets(settings.paths)
        assert copy.paths.workspaces() == [WORKSPACE, "default", "radio"]
        assert [one.migrated_for() for one in databases(copy)] == [
            one.migrated_for() for one in databases(settings)
        ]
    # `make installations` runs that one.
    assert page.unrun == {"Start the copy"}
    assert Settings(home=tmp_path, **tomllib.loads(page.files()["settings.toml"])).backups_kept == 7

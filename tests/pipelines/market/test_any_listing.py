"""A listing on a real gateway, under any order of its owner's moves.

MLflow does not run. So every version is listed from the start, one that is withdrawn cannot come back, and
of a version's deletion only the market's part is played.
"""

import hashlib
import json
from itertools import groupby

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from noria_core.errors import NoriaError
from noria_core.gateway.plans import Traffic
from noria_pipelines.market import publishing, traffic
from noria_pipelines.market.gateway import update_gateway
from noria_pipelines.market.listings import describe_listing, get_owned
from noria_pipelines.market.offers import folder_of
from noria_pipelines.market.records import Publication
from noria_pipelines.market.serving_records import CanaryShare, VersionChoice
from tests.attempts import AWAY, DONE, REFUSED, attempt, keep_models, stored
from tests.gateways import gateway_of
from tests.histories import play
from tests.listings import add_listing
from tests.serving.models import ROW

SOUND, BROKEN = (1, 2, 3), 4
ROLES = {
    "canary": lambda context, number: traffic.set_canary(context, "churn", number, CanaryShare(percent=100)),
    "shadow": lambda context, number: traffic.set_shadow(context, "churn", VersionChoice(version=number)),
    "alias": lambda context, number: traffic.set_alias(context, "churn", "b", VersionChoice(version=number)),
}
VERSIONS, ROLE, BACK = st.sampled_from(SOUND), st.sampled_from(list(ROLES)), st.integers(1, 3)


class Listed(RuleBasedStateMachine):
    """It keeps the versions that are listed, those that were live in their order, and how it is offered."""

    def __init__(self, context, gateway, put_back, seen):
        super().__init__()
        self.context, self.gateway, self.seen = context, gateway, seen
        self.listed, self.lived, self.offered_as = {*SOUND, BROKEN}, [1], "api"
        put_back()
        update_gateway(context.settings)

    @property
    def row(self):
        return get_owned(self.context, "churn")

    @initialize(past=st.lists(VERSIONS, min_size=3, max_size=5), role=ROLE, number=VERSIONS, back=BACK)
    def begin(self, past, role, number, back):
        """Hypothesis leaves out most rules in some histories, so each is given a past."""
        for earlier in past:
            self.publish(earlier, "api")
        self.steer(role, number)
        self.delete_a_version_that_was_live(back)

    @rule(number=VERSIONS, kind=st.sampled_from(["api", "sdk"]))
    def publish(self, number, kind):
        publication = Publication(version=number, type=kind)
        if self._move(number in self.listed, publishing.publish_version, "churn", publication):
            self.offered_as = kind
            self._remember([*self.lived, number])

    @rule(role=ROLE)
    def try_a_version_that_does_not_load(self, role):
        before = stored(self.context)
        with pytest.raises(NoriaError, match=f"could not load version {BROKEN}"):
            publishing.publish_version(self.context, "churn", Publication(version=BROKEN, type="api"))
        assert (attempt(ROLES[role], self.context, BROKEN), stored(self.context)) == (REFUSED, before)

    @rule()
    def roll_back(self):
        if self._move(self.offered_as and len(self.lived) > 1, publishing.roll_back, "churn"):
            self.lived.pop()
            assert Traffic(**self.row.traffic).canary == {}

    @rule()
    def close(self):
        self._move(self.offered_as, publishing.close_service, "churn")
        self.offered_as = None

    @rule(role=ROLE, number=VERSIONS)
    def steer(self, role, number):
        if attempt(ROLES[role], self.context, number) == DONE:
            assert (self.offered_as, number in self._roles()[role]) == ("api", True)

    @rule(number=VERSIONS)
    def withdraw(self, number):
        unused = self.listed - {self.row.live_version}.union(*self._roles().values())
        if self._move(number in unused, traffic.withdraw_version, "churn", number):
            self._forget(number)

    @precondition(lambda self: self.lived and len(self.listed) > 2)
    @rule(back=BACK)
    def delete_a_version_that_was_live(self, back):
        number = self.lived[-min(back, len(self.lived))]
        if self.offered_as and number == self.lived[-1]:
            self.close()
        publishing.unlist_version(self.context, self.row.scene, number)
        self._forget(number)

    @invariant()
    def rolling_back_leads_to_the_last_other_version_that_was_live(self):
        view, previous = describe_listing(self.context, "churn"), ([None, None, *self.lived])[-2]
        self.seen.add(self.offered_as)
        assert (set(view.versions), view.previous_version) == (self.listed, previous)
        assert view.version in (self.lived[-1:] or self.listed)
        moves = {"verify", "close", *(["roll-back"] if previous else [])} if self.offered_as else {"publish"}
        assert set(view.moves) == moves

    @invariant()
    def roles_go_to_listed_versions_and_no_version_is_tried_against_itself(self):
        roles = self._roles()
        assert set().union(*roles.values()) <= self.listed
        on_trial = [self.row.live_version, *roles["canary"], *roles["shadow"]]
        assert len(set(on_trial)) == len(on_trial)

    @invariant()
    def callers_get_the_live_version_or_its_canary_and_only_while_it_is_served(self):
        answer = self.gateway.client.post(
            "/v1/models/churn/predict", headers=self.gateway.operator, json={"rows": [ROW]}
        )
        if self.offered_as == "api":
            assert [answer.json()["version"]] == (self._roles()["canary"] or self.lived[-1:])
        else:
            assert answer.status_code == 404

    def teardown(self):
        """Opened again, it goes back through all that were live."""
        if sound := self.listed - {BROKEN}:
            self.publish(min(sound), "api")
        while len(self.lived) > 1:
            self.roll_back()
            assert self.row.live_version == self.lived[-1]
        self.roll_back()

    def _move(self, is_allowed, use_case, *arguments):
        assert attempt(use_case, self.context, *arguments) == (DONE if is_allowed else REFUSED)
        return is_allowed

    def _roles(self):
        given = Traffic(**self.row.traffic)
        shadow = [given.shadow] if given.shadow else []
        return {"canary": list(given.canary), "shadow": shadow, "alias": list(given.aliases.values())}

    def _remember(self, numbers):
        self.lived = [number for number, _ in groupby(numbers)]

    def _forget(self, number):
        self.listed.remove(number)
        self._remember(other for other in self.lived if other != number)


def spoil(folder):
    """Its manifest vouches for it, so only loading it shows the harm."""
    manifest = json.loads((folder / "manifest.json").read_bytes())
    (folder / "trees.txt").write_bytes(b"no trees")
    manifest["files"]["trees.txt"] = hashlib.sha256(b"no trees").hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_callers_get_what_the_owner_chose_after_any_order_of_moves(context, tmp_path):
    listing = add_listing(context, versions=(*SOUND, BROKEN), live_version=1)
    spoil(folder_of(context, listing.versions[-1]))
    put_back, seen = keep_models(context, tmp_path / "models"), set()
    with gateway_of(context) as gateway:
        play(context, lambda: Listed(context, gateway, put_back, seen), histories=10, steps=6)
    assert seen >= {"api", None}


def downloads(context, *numbers):
    """Publishes each in turn, in the way that needs no gateway. Gives the version to roll back to."""
    for number in numbers:
        publishing.publish_version(context, "churn", Publication(version=number, type="sdk"))
    return describe_listing(context, "churn").previous_version


def test_rolling_back_never_leads_to_the_version_that_is_live(context):
    add_listing(context, versions=SOUND, live_version=1)
    downloads(context, 2, 1, 3)
    traffic.withdraw_version(context, "churn", 2)
    view = publishing.roll_back(context, "churn")
    assert (view.version, view.previous_version) == (1, None)


@pytest.mark.parametrize(("past", "deleted", "previous"), [((2,), 2, 1), ((), 1, None)])
def test_deleting_the_last_live_version_makes_no_other_count_as_once_live(context, past, deleted, previous):
    listing = add_listing(context, versions=(1, 2, 3, 4), live_version=1)
    downloads(context, *past)
    publishing.close_service(context, "churn")
    publishing.unlist_version(context, listing.scene, deleted)
    assert downloads(context, 3) == previous


def test_a_first_version_that_never_got_live_is_none_to_roll_back_to(context):
    add_listing(context, versions=(1, 2), live_version=1, state="unpublished")
    assert attempt(publishing.publish_version, context, "churn", Publication(version=1)) == AWAY
    assert downloads(context, 2) is None

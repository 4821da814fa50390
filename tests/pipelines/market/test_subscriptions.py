import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import select

from noria_core.accounts.identity import identify, owner
from noria_core.database.tables import ApiKey, AuditEntry, ListingShare, Subscription
from noria_core.errors import Conflict, Forbidden, NotFound
from noria_core.gateway.plans import Limits
from noria_core.gateway.snapshot import key_digest, read_snapshot
from noria_core.paging import Paging
from noria_pipelines.accounts import invitations, members, users
from noria_pipelines.accounts.records import AccountChange, NewInvitation, NewMember
from noria_pipelines.market import approving, editing, keys, publishing, subscribers, subscriptions
from noria_pipelines.market.records import (
    Audience,
    Decision,
    NewKey,
    NewSubscription,
    Reply,
    SubscriptionSearch,
    Terms,
)
from noria_pipelines.scenes.removal import delete_scene
from tests.listings import add_listing
from tests.people import new_workspace, person
from tests.tallies import count, tally

MODEL = "default.churn"


def member(workspace, role="consumer"):
    users.ensure_admin(workspace.settings)
    return identify(workspace.settings, person(workspace, role).token).enter(workspace.workspace)


def outsider(context, role="consumer"):
    return member(new_workspace(context.settings), role)


def subscribe(context, **wish):
    return subscriptions.subscribe(context, MODEL, NewSubscription(**wish))


def decide(context, subscription, decision, message=""):
    return approving.decide(context, subscription.id, Decision(decision), Reply(message=message))


def new_key(context, **new):
    return keys.issue_key(context, MODEL, NewKey(**new)).api_key


def grant(context, key):
    """What the gateway is told of it."""
    return next(
        (one for one in read_snapshot(context.settings.paths).keys if one.digest == key_digest(key)), None
    )


def limits(context):
    return read_snapshot(context.settings.paths).limits


def test_a_request_is_approved_ended_and_approved_again(each_database):
    context = each_database
    add_listing(context, visibility="public", approval=True)
    buyer = outsider(context, "workspace-admin")
    with pytest.raises(Forbidden, match="Ask for one first"):
        new_key(buyer)
    asked = subscribe(buyer, message="为了留住客户")
    assert (asked.state, asked.decisions, subscribers.count_waiting(context)) == ("pending", (), 1)
    with pytest.raises(Forbidden, match="waiting for approval"):
        new_key(buyer)
    with pytest.raises(NotFound):
        decide(buyer, asked, "approve")
    with pytest.raises(NotFound):
        approving.set_limits(buyer, asked.id, Limits())

    (received,) = subscribers.list_subscriptions(context, SubscriptionSearch(received=True)).items
    assert (received.message, received.workspace) == ("为了留住客户", buyer.workspace)
    decide(context, asked, "approve", "Welcome")
    key = new_key(buyer, name="CRM")
    assert (grant(context, key).model, grant(context, key).subscription) == ("churn", asked.id)
    with pytest.raises(Conflict, match="which allows: end"):
        decide(context, asked, "reject")

    decide(context, asked, "end", "Unpaid")
    (mine,) = subscribers.list_subscriptions(buyer, SubscriptionSearch()).items
    assert (mine.state, mine.reply, mine.keys, grant(context, key)) == ("ended", "Unpaid", 1, None)
    assert [(one.name, one.active) for one in keys.list_keys(buyer, MODEL, Paging()).items] == [
        ("CRM", False)
    ]
    decide(context, asked, "approve")
    assert grant(context, key)

    steps = ["subscription.asked", "subscription.approved", "key.created", "subscription.ended"]
    entries = context.all(select(AuditEntry).where(AuditEntry.subject.in_(["churn", MODEL])).order_by("id"))
    assert [one.action for one in entries if one.workspace == "default"] == [*steps, "subscription.approved"]
    assert [one.action for one in entries if one.workspace == buyer.workspace] == [steps[0], steps[2]]


def test_cancelling_and_asking_again_escapes_no_refusal(context):
    add_listing(context, visibility="public", versions=(1, 2))
    buyer = outsider(context)
    first = subscribe(buyer)
    subscriptions.cancel(buyer, first.id)
    decide(context, first, "end")
    with pytest.raises(Conflict, match="over already"):
        subscriptions.cancel(buyer, first.id)
    assert subscribe(buyer, version=1).state == "pending"
    editing.set_terms(context, "churn", Terms(approval=False))
    subscriptions.cancel(buyer, first.id)
    with pytest.raises(Forbidden, match="rejected or ended"):
        new_key(buyer)
    again = subscribe(buyer, version=2)
    assert (again.id, again.state) == (first.id, "pending")


def test_an_approval_holds_for_its_version_alone(context):
    add_listing(context, visibility="public", versions=(1, 2), approval=True)
    buyer, waiting = outsider(context), member(context)
    with pytest.raises(NotFound, match=r"no version 3\. Choose from: 1, 2"):
        subscribe(buyer, version=3)
    decide(context, subscribe(buyer, version=1), "approve")
    key = new_key(buyer)
    with pytest.raises(Forbidden, match="only version 1"):
        new_key(buyer, version=2)
    with pytest.raises(Conflict, match="new approval"):
        subscribe(buyer)
    assert (subscribe(buyer, version=1).state, grant(context, key).version) == ("active", 1)

    asked, fixed = subscribe(waiting), new_key(buyer, version=1)
    editing.set_terms(context, "churn", Terms(approval=False))
    assert subscribers.get_subscription(waiting, asked.id).state == "active"
    subscribe(buyer, version=2)
    assert (grant(context, key).version, grant(context, fixed)) == (2, None)


def test_limits_and_use_follow_the_account_whatever_it_does(each_database):
    context = each_database
    listing = add_listing(context, visibility="public", versions=(1, 2), limits={"quota": 10})
    buyer, developer = outsider(context), member(context, "developer")
    with ThreadPoolExecutor(4) as pool:
        made = list(pool.map(lambda version: new_key(buyer, version=version), (None, None, 1, 2)))
    (number,) = {grant(context, key).subscription for key in made}
    assert grant(context, new_key(developer))
    assert limits(context) == {number: Limits(quota=10)}

    editing.set_terms(context, "churn", Terms(limits=Limits(quota=0, period="ever")))
    assert limits(context) == {number: Limits(quota=0, period="ever")}
    count(context.settings, tally(listing.scene_id, 5, subscription=number, refused=9))
    count(context.settings, tally(listing.scene_id, 2, subscription=number), days_ago=40)
    assert subscribers.get_subscription(buyer, number).used == 7

    own = Limits(per_minute=3, period="day")
    approving.set_limits(context, number, own)
    subscriptions.cancel(buyer, number)
    again = subscribe(buyer, version=2)
    assert (again.id, again.used, again.keys, limits(context)) == (number, 5, 0, {number: own})
    approving.set_limits(context, number, Limits())
    assert limits(context) == {}
    assert approving.set_limits(context, number, None).limits.quota == 0


def test_a_key_works_only_while_its_maker_may_call_from_where_it_was_made(context):
    add_listing(context, visibility="public")
    home, elsewhere, admin = (
        new_workspace(context.settings),
        new_workspace(context.settings),
        owner(context.settings),
    )
    buyer = member(home)
    members.add_members(elsewhere, [NewMember(username=buyer.actor, role="consumer")])
    key = new_key(buyer)

    def share(*workspaces):
        editing.share_listing(context, "churn", Audience(visibility="shared", workspaces=workspaces))

    def activate(active):
        users.change_account(admin, buyer.actor, AccountChange(active=active))

    share(elsewhere.workspace)
    assert (grant(context, key), subscribers.list_subscriptions(buyer, SubscriptionSearch()).total) == (
        None,
        0,
    )
    share(home.workspace)
    assert grant(context, key)
    activate(False)
    assert not grant(context, key)
    activate(True)
    members.change_role(home, buyer.actor, "annotator")
    assert not grant(context, key)
    members.change_role(home, buyer.actor, "consumer")
    assert grant(context, key)
    members.remove_member(home, buyer.actor)
    assert not grant(context, key)


def test_only_its_holder_and_the_owner_reach_a_key_or_a_subscription(context, monkeypatch):
    add_listing(context, visibility="public")
    holder, neighbour, stranger = member(context), member(context), outsider(context, "workspace-admin")
    key = keys.issue_key(holder, MODEL)
    number = grant(context, key.api_key).subscription
    for other in (neighbour, stranger):
        assert keys.list_keys(other, MODEL, Paging()).total == 0
        for attempt, *arguments in (
            (keys.revoke_key, MODEL, key.id),
            (subscribers.get_subscription, number),
            (subscriptions.cancel, number),
        ):
            with pytest.raises(NotFound):
                attempt(other, *arguments)
        with pytest.raises(Forbidden):
            subscribers.list_subscriptions(other, SubscriptionSearch(received=True, model=MODEL))

    monkeypatch.setattr(keys, "MOST_KEYS", 1)
    with pytest.raises(Conflict, match="Revoke one first"):
        new_key(holder)
    keys.revoke_key(context, "churn", key.id)
    assert not grant(context, key.api_key)


def test_deleting_a_version_or_the_scene_leaves_nothing_open(each_database):
    context = each_database
    listing = add_listing(context, versions=(1, 2))
    bound, free = outsider(context), member(context)
    editing.share_listing(context, "churn", Audience(visibility="shared", workspaces=[bound.workspace]))
    subscription = subscribe(bound, version=1)
    made = [new_key(bound), new_key(free, version=1), new_key(free)]
    publishing.unlist_version(context, listing.scene, 1)
    assert [bool(grant(context, key)) for key in made] == [False, False, True]
    left = subscribers.get_subscription(bound, subscription.id)
    assert (left.state, left.keys) == ("cancelled", 0)

    delete_scene(context, "churn")
    assert [context.all(select(table)) for table in (ApiKey, Subscription, ListingShare)] == [[], [], []]
    assert read_snapshot(context.settings.paths).keys == ()


def test_limits_stay_at_the_gateway_while_a_subscription_is_over(context):
    """A call from the portal can reach the gateway before the news that it has begun again."""
    add_listing(context, visibility="public", limits={"quota": 0})
    buyer = outsider(context)
    number = subscriptions.cancel(buyer, subscribe(buyer).id).id
    assert limits(context) == {number: Limits(quota=0)}


@pytest.mark.parametrize("hidden", [{"state": "unpublished"}, {"visibility": "private"}])
def test_a_paused_key_can_be_revoked_by_its_maker_who_no_longer_sees_the_listing(context, hidden):
    listing, buyer = add_listing(context, visibility="public"), outsider(context)
    key = keys.issue_key(buyer, MODEL)
    context.update(listing, **hidden)
    assert [one.id for one in keys.list_keys(buyer, MODEL, Paging()).items] == [key.id]
    keys.revoke_key(buyer, MODEL, key.id)
    assert context.all(select(ApiKey)) == []
    with pytest.raises(NotFound, match="No model called"):
        keys.list_keys(buyer, MODEL, Paging())


def test_who_may_no_longer_publish_comes_under_the_terms(each_database):
    context = each_database
    add_listing(context, visibility="public", limits={"quota": 10})
    demoted, leaving, staying = (member(context, "developer") for _ in range(3))
    made = [new_key(one) for one in (demoted, leaving, staying)]
    members.change_role(context, demoted.actor, "consumer")
    assert limits(context) == {grant(context, made[0]).subscription: Limits(quota=10)}

    editing.set_terms(context, "churn", Terms(approval=True))
    elsewhere = new_workspace(context.settings)
    members.add_members(elsewhere, [NewMember(username=leaving.actor, role="consumer")])
    members.remove_member(context, leaving.actor)
    with pytest.raises(Forbidden, match="waiting for approval"):
        new_key(replace(leaving, workspace=elsewhere.workspace))
    assert [bool(grant(context, key)) for key in made] == [True, False, True]


def test_a_key_works_again_when_its_maker_returns_by_invitation(context):
    add_listing(context)
    users.ensure_admin(context.settings)
    holder = person(context, "consumer")
    key = new_key(identify(context.settings, holder.token).enter("default"))
    members.remove_member(context, holder.username)
    link = invitations.invite(context, NewInvitation(name="Back", role="consumer")).link
    invitations.accept(identify(context.settings, holder.token), re.split("[/=#]", link)[-1])
    assert grant(context, key)

"""The end of a rollout, where the portal's chore moves the live version and MLflow's alias together."""

from noria_core.database.tables import Listing
from noria_pipelines.gating.rollouts import rollout_of
from noria_pipelines.registry import client as registry
from tests.challengers import add_price, add_version, challenge, log_world, rows
from tests.waiting import eventually


def test_the_alias_follows_a_version_in_and_out_again(team):
    context, gate = team.context, team.client.gate
    listing = add_price(context, 4, watch_s=3600)
    add_version(context, listing.scene_id, 1, held=False)
    with registry.connect(context) as client:
        client.create_registered_model("price")
        run = client.create_run(client.create_experiment("price")).info
        for _ in range(4):
            client.create_model_version("price", run.artifact_uri, run.run_id)
        client.set_registered_model_alias("price", registry.CHAMPION, "1")

    def live_and_champion():
        with registry.connect(context) as client:
            return context.get(Listing, listing.id).live_version, registry.champion_number(client, "price")

    def watched(training):
        rollout = rollout_of(context, training)
        return rollout.state == "full" and context.get(Listing, listing.id).live_version == rollout.version

    def ended(training):
        eventually(lambda: rollout_of(context, training).ended_at)
        return rollout_of(context, training).state, *live_and_champion()

    worse = challenge(context, listing, 2)
    eventually(lambda: watched(worse))
    assert live_and_champion() == (2, 2)
    log_world(context, listing, 1, rows(60))
    assert ended(worse) == ("rolled-back", 1, 1)

    undone = challenge(context, listing, 3)
    eventually(lambda: watched(undone))
    team.client.models.roll_back("price")
    assert ended(undone) == ("ended", 1, 1)

    gate.set("price", approval=True)
    plain = challenge(context, listing, 4, rollout=False)
    assert (gate.get("price")["rollout"]["state"], *live_and_champion()) == ("waiting", 1, 1)
    assert team.json("gate", "approve", "price", 4)["state"] == "full"
    assert ended(plain) == ("done", 4, 4)

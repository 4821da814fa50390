"""Calls as the gateway leaves them on disk."""

from bisect import bisect_left
from datetime import timedelta

from noria_core.database.base import now
from noria_core.database.tables import Subscription
from noria_core.files import write_atomically
from noria_core.gateway.tallies import LATENCY_BOUNDS_MS, Tallies, Tally, usage_folder
from noria_pipelines.market.usage import collect_usage


def tally(scene_id, calls, *, version=1, subscription=0, ms=3, minutes_ago=0, **more):
    """Each answered call took `ms`."""
    latencies = [0] * (len(LATENCY_BOUNDS_MS) + 1)
    latencies[bisect_left(LATENCY_BOUNDS_MS, ms)] = calls
    return Tally(
        scene_id=scene_id,
        version=version,
        subscription=subscription,
        calls=calls,
        seconds=calls * ms / 1000,
        latencies=latencies,
        last_at=now() - timedelta(minutes=minutes_ago),
        **more,
    )


def leave(settings, *tallies, days_ago=0, source="a"):
    day = now().date() - timedelta(days=days_ago)
    file = usage_folder(settings.paths) / f"{day}_{source}.json"
    write_atomically(file, Tallies(day=day, source=source, tallies=tallies).model_dump_json())
    return file


def count(settings, *tallies, **place):
    leave(settings, *tallies, **place)
    collect_usage(settings, {})


def subscription_of(context, listing, username):
    """`context` is in the listing's workspace."""
    return context.add(Subscription(listing_id=listing.id, username=username)).id

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from noria_pipelines.accounts.users import ensure_admin
from noria_pipelines.market.keys import issue_key
from noria_pipelines.market.rankings import ModelRanking, SubscriberRanking, rank_models, rank_subscribers
from noria_pipelines.market.ratings import NewRating, rate
from noria_pipelines.market.statistics import Span, listing_statistics
from noria_pipelines.market.usage import collect_usage
from tests.gateways import gateway_of
from tests.listings import add_listing
from tests.people import person


def test_counts_are_exact_after_a_clean_stop_and_what_was_written_outlives_a_kill(
    request, monkeypatch, postgresql
):
    """On PostgreSQL, since the other tests of these queries run on SQLite."""
    monkeypatch.setenv("NORIA_DATABASE_URL", postgresql())
    context, seen = request.getfixturevalue("context"), {}

    def counted():
        collect_usage(context.settings, seen)
        return listing_statistics(context, "churn", Span())

    ensure_admin(context.settings)
    add_listing(context, versions=(1, 2))
    ada, ben = (replace(context, actor=person(context, "consumer").username) for _ in range(2))
    hers, his = (issue_key(one, "churn").api_key for one in (ada, ben))
    with gateway_of(context) as gateway, ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda _: gateway.predict("churn", key=hers), range(60))
        assert {answer.status_code for answer in answers} == {200}
        assert gateway.predict("churn", key=his, version=1).status_code == 200
        assert gateway.predict("churn", [{}], key=his).status_code == 422
        assert gateway.predict("churn", key="wrong").status_code == 401
    found = counted()
    assert {number: (one.calls, one.refused) for number, one in found.by_version.items()} == {
        2: (60, 1),
        1: (1, 0),
    }
    assert (found.users.online, found.total.failed, found.total.latency.mean_ms > 0) == (2, 0, True)

    with gateway_of(context) as gateway:
        gateway.predict("churn", key=his).raise_for_status()
        gateway.wait_until(lambda: counted().total.calls == 62)
        gateway.process.kill()
    rate(ada, "churn", NewRating(function=5, accuracy=3))
    assert (counted().total.calls, counted().total.ratings.accuracy) == (62, 3)
    subscribers = rank_subscribers(context, "churn", SubscriberRanking()).items
    assert [(one.username, one.calls) for one in subscribers] == [(ada.actor, 60), (ben.actor, 2)]
    (model,) = rank_models(context, ModelRanking(order="latency")).items
    assert (model.calls, model.scores.function) == (62, 5)

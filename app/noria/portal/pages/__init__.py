"""The pages. Like the API's routes, they translate and call a use case, and decide nothing."""

from fastapi import APIRouter

from noria.portal.pages import (
    account,
    admin,
    assignments,
    batches,
    calls,
    cluster,
    cluster_forms,
    datasets,
    embedded,
    entry,
    exports,
    features,
    feeds,
    home,
    items,
    jobs,
    labelling,
    lineage,
    members,
    models,
    monitoring,
    oidc,
    predictions,
    scenes,
    services,
    serving,
    sources,
    statistics,
    subscriptions,
    trainings,
)

router = APIRouter(include_in_schema=False)
for _part in (entry, oidc, account, admin, cluster, cluster_forms, embedded):
    router.include_router(_part.router)
for _part in (
    home,
    scenes,
    datasets,
    features,
    feeds,
    items,
    labelling,
    lineage,
    assignments,
    trainings,
    jobs,
    models,
    monitoring,
    services,
    members,
    subscriptions,
    calls,
    sources,
    statistics,
    serving,
    predictions,
    batches,
    exports,
):
    router.include_router(_part.router, prefix="/w/{workspace}")

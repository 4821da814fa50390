"""All of the REST API, as one router."""

from fastapi import APIRouter

from noria.api import (
    accounts,
    batches,
    calls,
    capabilities,
    catalogue,
    cluster,
    datasets,
    environments,
    exports,
    features,
    feeds,
    gating,
    jobs,
    labelling,
    labels,
    lineage,
    loop,
    market,
    migrations,
    models,
    monitoring,
    predictions,
    scenes,
    serving,
    shelves,
    sources,
    statistics,
    subscriptions,
    trainings,
    uploads,
    workspace,
)
from noria.api.problems import ProblemDetails

router = APIRouter(
    prefix="/api/v1",
    responses={"4XX": {"model": ProblemDetails}, "503": {"model": ProblemDetails}},
    generate_unique_id_function=lambda route: route.name,
)
router.include_router(accounts.router)
router.include_router(cluster.router)
for _part in (
    workspace,
    scenes,
    uploads,
    datasets,
    features,
    feeds,
    labels,
    catalogue,
    labelling,
    lineage,
    trainings,
    jobs,
    environments,
    models,
    migrations,
    capabilities,
    monitoring,
    market,
    subscriptions,
    calls,
    shelves,
    sources,
    statistics,
    serving,
    predictions,
    batches,
    gating,
    exports,
    loop,
):
    router.include_router(_part.router, prefix="/workspaces/{workspace}")

"""The artefact store by itself, with the test deciding what each token opens."""

from fastapi import FastAPI, Request
from starlette.requests import ClientDisconnect

from noria.api import store
from noria.api.problems import explain, problem
from noria_core.accounts.guard import bearer_of
from noria_core.errors import NoriaError, Unauthenticated


def store_app(settings, access_of):
    def opener(request: Request):
        def open_it():
            if access := access_of(bearer_of(request)):
                return access
            raise Unauthenticated("The grant has ended.")

        return open_it

    app = FastAPI()
    app.state.settings = settings
    app.include_router(store.router)
    app.dependency_overrides[store.opener] = opener
    for kind in (NoriaError, ClientDisconnect):
        app.add_exception_handler(kind, lambda _, error: problem(*explain(error)))
    return app

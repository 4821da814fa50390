"""Each test has a home, a database and a portal of its own. What is the same for all is worked out once."""

import os
import sys
from functools import cache
from importlib.metadata import entry_points

import httpx
import pytest
from fastapi import applications
from sqlalchemy import create_engine, event

from noria_core.database import connection
from noria_plugins.nodes import node


@pytest.fixture(scope="session", autouse=True)
def _economies():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(connection, "create_engine", _engines_that_share_statements())
        patch.setattr(applications, "get_openapi", _documents_by_title(applications.get_openapi))
        patch.setattr(node, "entry_points", lambda group: _entry_points(group, tuple(sys.path)))
        patch.setattr(httpx._transports.default, "create_ssl_context", _certificates)
        yield


def _engines_that_share_statements():
    """SQLAlchemy keeps compiled statements by the dialect's identity, so the engines share that too."""
    first, statements = create_engine("sqlite://"), {}
    first.connect().close()

    def sharing(url, **options):
        engine = create_engine(url, **options)
        if engine.name == "sqlite":
            engine.dialect = first.dialect
            engine.update_execution_options(compiled_cache=statements)
            # Only a power cut could tell. The services, in their own processes, still wait for the disk.
            event.listen(engine, "connect", lambda opened, _: opened.execute("PRAGMA synchronous = OFF"))
        return engine

    return sharing


def _documents_by_title(build):
    documents = {}

    def document(*, title, **parts):
        if title not in documents:
            documents[title] = build(title=title, **parts)
        return documents[title]

    return document


@cache
def _entry_points(group, path):
    return entry_points(group=group)


def _certificates(**options):
    return _ssl_context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"), **options)


@cache
def _ssl_context(file, folder, **options):
    return httpx.create_ssl_context(**options)

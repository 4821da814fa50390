"""Every test has a database of its own, and each new engine would compile the same statements again."""

import pytest
from sqlalchemy import create_engine

from noria_core.database import connection


@pytest.fixture(scope="session", autouse=True)
def _compile_each_statement_once():
    """SQLAlchemy keeps compiled statements by the dialect's identity, so the engines share that too."""
    first, statements = create_engine("sqlite://"), {}
    first.connect().close()

    def sharing(url, **options):
        engine = create_engine(url, **options)
        if engine.name == "sqlite":
            engine.dialect = first.dialect
            engine.update_execution_options(compiled_cache=statements)
        return engine

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(connection, "create_engine", sharing)
        yield

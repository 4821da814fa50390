"""Keeps SQLite from reusing the ids of Airflow's triggers. It runs after each of Airflow's migrations.

The triggerer knows a trigger by its id alone. If a task is cleared and another defers within a second, the
old trigger would go on in the place of the new one, and the cleared task's job would never be ended.
"""

from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import create_engine

if __name__ == "__main__":
    with (
        create_engine("sqlite:///airflow.db").begin() as connection,
        Operations(MigrationContext.configure(connection)).batch_alter_table(
            "trigger", recreate="always", table_kwargs={"sqlite_autoincrement": True}
        ),
    ):
        pass

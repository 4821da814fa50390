"""Alembic's entry point. The caller hands it an open connection."""

from alembic import context

from noria_core.database import tables

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=tables.Dataset.metadata,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()

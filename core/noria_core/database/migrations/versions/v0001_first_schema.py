"""The first schema, and the default workspace."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "sign_in_attempts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sign_in_attempts"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "workspaces",
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("code", name="pk_workspaces"),
    )
    op.create_table(
        "audit_log",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=True),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("details", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_audit_log_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_audit_log"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_audit_log_workspace", "audit_log", ["workspace"], unique=False)
    op.create_table(
        "datasets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("holds", sa.Text(), nullable=False),
        sa.Column("sensitive", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("shared_with_all", sa.Boolean(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("read_options", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("goal", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("columns", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("key_columns", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_datasets_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_datasets"),
        sa.UniqueConstraint("workspace", "code", name="uq_datasets_workspace_code"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_datasets_workspace", "datasets", ["workspace"], unique=False)
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("command", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("needs", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("cancelled", sa.Boolean(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_jobs_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_jobs_key", "jobs", ["key"], unique=False)
    op.create_index("ix_jobs_workspace", "jobs", ["workspace"], unique=False)
    op.create_table(
        "scenes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_scenes_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_scenes"),
        sa.UniqueConstraint("workspace", "code", name="uq_scenes_workspace_code"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_scenes_workspace", "scenes", ["workspace"], unique=False)
    op.create_table(
        "users",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=True),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("password_hash", sa.Text(), nullable=True),
        sa.Column("oidc_subject", sa.Text(), nullable=True),
        sa.Column("service", sa.Boolean(), nullable=False),
        sa.Column("platform_admin", sa.Boolean(), nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("signed_in_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_users_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_users"),
        sa.UniqueConstraint("oidc_subject", name="uq_users_oidc_subject"),
        sa.UniqueConstraint("username", name="uq_users_username"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "dataset_shares",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("reader", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name="fk_dataset_shares_dataset_id"),
        sa.ForeignKeyConstraint(["reader"], ["workspaces.code"], name="fk_dataset_shares_reader"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_dataset_shares_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_dataset_shares"),
        sa.UniqueConstraint("reader", "dataset_id", name="uq_dataset_shares_reader_dataset_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_dataset_shares_workspace", "dataset_shares", ["workspace"], unique=False)
    op.create_table(
        "dataset_versions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("extends", sa.Integer(), nullable=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("revision", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("rows", sa.Integer(), nullable=False),
        sa.Column("labelled", sa.Integer(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name="fk_dataset_versions_dataset_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_dataset_versions_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_dataset_versions"),
        sa.UniqueConstraint("dataset_id", "digest", name="uq_dataset_versions_dataset_id_digest"),
        sa.UniqueConstraint("dataset_id", "number", name="uq_dataset_versions_dataset_id_number"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_dataset_versions_workspace", "dataset_versions", ["workspace"], unique=False)
    op.create_table(
        "job_shards",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("state", sa.String(length=20), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("slot", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("started_at", sa.DateTime(), nullable=True),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_job_shards_job_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_job_shards_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_job_shards"),
        sa.UniqueConstraint("job_id", "number", name="uq_job_shards_job_id_number"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_job_shards_state", "job_shards", ["state"], unique=False)
    op.create_index("ix_job_shards_workspace", "job_shards", ["workspace"], unique=False)
    op.create_table(
        "listings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.Column("state", sa.String(length=20), nullable=False),
        sa.Column("type", sa.String(length=20), nullable=False),
        sa.Column("live_version", sa.Integer(), nullable=False),
        sa.Column("earlier", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("published_at", sa.DateTime(), nullable=False),
        sa.Column("closed_at", sa.DateTime(), nullable=True),
        sa.Column("verification", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_listings_scene_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_listings_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_listings"),
        sa.UniqueConstraint("scene_id", name="uq_listings_scene_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_listings_workspace", "listings", ["workspace"], unique=False)
    op.create_table(
        "memberships",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("role", sa.String(length=20), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_memberships_user_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_memberships_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_memberships"),
        sa.UniqueConstraint("user_id", "workspace", name="uq_memberships_user_id_workspace"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_memberships_workspace", "memberships", ["workspace"], unique=False)
    op.create_table(
        "scene_aliases",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_scene_aliases_scene_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_scene_aliases_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_scene_aliases"),
        sa.UniqueConstraint("workspace", "code", name="uq_scene_aliases_workspace_code"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_scene_aliases_scene_id", "scene_aliases", ["scene_id"], unique=False)
    op.create_index("ix_scene_aliases_workspace", "scene_aliases", ["workspace"], unique=False)
    op.create_table(
        "tokens",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("purpose", sa.String(length=20), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=True),
        sa.Column("workspace", sa.Text(), nullable=True),
        sa.Column("role", sa.String(length=20), nullable=True),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_tokens_user_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_tokens_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_tokens"),
        sa.UniqueConstraint("digest", name="uq_tokens_digest"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_tokens_user_id", "tokens", ["user_id"], unique=False)
    op.create_table(
        "usage",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("calls", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_usage_scene_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_usage_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_usage"),
        sa.UniqueConstraint("scene_id", "day", "source", name="uq_usage_scene_id_day_source"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_usage_workspace", "usage", ["workspace"], unique=False)
    op.create_index(
        "ix_usage_workspace_day_scene_id_calls",
        "usage",
        ["workspace", "day", "scene_id", "calls"],
        unique=False,
    )
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("listing_id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("hint", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["listing_id"], ["listings.id"], name="fk_api_keys_listing_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_api_keys_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_api_keys"),
        sa.UniqueConstraint("digest", name="uq_api_keys_digest"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_api_keys_listing_id", "api_keys", ["listing_id"], unique=False)
    op.create_index("ix_api_keys_workspace", "api_keys", ["workspace"], unique=False)
    op.create_table(
        "listed_versions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("listing_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("bento", sa.Text(), nullable=False),
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["listing_id"], ["listings.id"], name="fk_listed_versions_listing_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_listed_versions_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_listed_versions"),
        sa.UniqueConstraint("listing_id", "version", name="uq_listed_versions_listing_id_version"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_listed_versions_workspace", "listed_versions", ["workspace"], unique=False)
    op.create_table(
        "rounds",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("dataset_version_id", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=True),
        sa.Column("classes", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("votes_per_item", sa.Integer(), nullable=False),
        sa.Column("items", sa.Integer(), nullable=False),
        sa.Column("items_done", sa.Integer(), nullable=False),
        sa.Column("items_settled", sa.Integer(), nullable=True),
        sa.Column("closed_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["dataset_version_id"], ["dataset_versions.id"], name="fk_rounds_dataset_version_id"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_rounds_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_rounds"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_rounds_workspace", "rounds", ["workspace"], unique=False)
    op.create_table(
        "labels",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("round_id", sa.Integer(), nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name="fk_labels_dataset_id"),
        sa.ForeignKeyConstraint(["round_id"], ["rounds.id"], name="fk_labels_round_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_labels_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_labels"),
        sa.UniqueConstraint("dataset_id", "item", name="uq_labels_dataset_id_item"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_labels_workspace", "labels", ["workspace"], unique=False)
    op.create_table(
        "trainings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("dag_run_id", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("state", sa.String(length=20), nullable=False),
        sa.Column("stopped", sa.Boolean(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=True),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.Column("steps", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("request", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("goal", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("notes", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=True),
        sa.Column("ingested_id", sa.Integer(), nullable=True),
        sa.Column("labelled_id", sa.Integer(), nullable=True),
        sa.Column("round_id", sa.Integer(), nullable=True),
        sa.Column("mlflow_experiment_id", sa.Text(), nullable=True),
        sa.Column("mlflow_run_id", sa.Text(), nullable=True),
        sa.Column("model_version", sa.Integer(), nullable=True),
        sa.Column("scores", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("comparison", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("verdict", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("failure", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(["ingested_id"], ["dataset_versions.id"], name="fk_trainings_ingested_id"),
        sa.ForeignKeyConstraint(["labelled_id"], ["dataset_versions.id"], name="fk_trainings_labelled_id"),
        sa.ForeignKeyConstraint(["round_id"], ["rounds.id"], name="fk_trainings_round_id"),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_trainings_scene_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_trainings_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_trainings"),
        sa.UniqueConstraint("workspace", "dag_run_id", name="uq_trainings_workspace_dag_run_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_trainings_ingested_id", "trainings", ["ingested_id"], unique=False)
    op.create_index(
        "ix_trainings_scene_id_model_version_created_at",
        "trainings",
        ["scene_id", "model_version", "created_at"],
        unique=False,
    )
    op.create_index("ix_trainings_state_workspace", "trainings", ["state", "workspace"], unique=False)
    op.create_index("ix_trainings_workspace", "trainings", ["workspace"], unique=False)
    op.create_table(
        "votes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("round_id", sa.Integer(), nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("annotator", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["round_id"], ["rounds.id"], name="fk_votes_round_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_votes_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_votes"),
        sa.UniqueConstraint("round_id", "item", "annotator", name="uq_votes_round_id_item_annotator"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_votes_workspace", "votes", ["workspace"], unique=False)
    workspaces = sa.table(
        "workspaces", sa.column("code"), sa.column("name"), sa.column("created_at", sa.DateTime())
    )
    op.bulk_insert(
        workspaces,
        [{"code": "default", "name": "Default", "created_at": datetime.now(UTC).replace(tzinfo=None)}],
    )

"""The first schema, and the default workspace."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "workspaces",
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("code", name="pk_workspaces"),
    )
    op.create_table(
        "datasets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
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
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_scenes_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_scenes"),
        sa.UniqueConstraint("workspace", "code", name="uq_scenes_workspace_code"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_scenes_workspace", "scenes", ["workspace"], unique=False)
    op.create_table(
        "dataset_versions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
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
        sa.Column(
            "state",
            sa.Enum(
                "WAITING",
                "RUNNING",
                "SUCCEEDED",
                "FAILED",
                "CANCELLED",
                name="jobstate",
                native_enum=False,
                length=20,
            ),
            nullable=False,
        ),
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
        sa.Column("live_version", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_listings_scene_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_listings_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_listings"),
        sa.UniqueConstraint("scene_id", name="uq_listings_scene_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_listings_workspace", "listings", ["workspace"], unique=False)
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("listing_id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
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
        sa.Column("request", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("goal", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("notes", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=True),
        sa.Column("ingested_id", sa.Integer(), nullable=True),
        sa.Column("labelled_id", sa.Integer(), nullable=True),
        sa.Column("round_id", sa.Integer(), nullable=True),
        sa.Column("mlflow_run_id", sa.Text(), nullable=True),
        sa.Column("model_version", sa.Integer(), nullable=True),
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
    op.create_index("ix_trainings_scene_id", "trainings", ["scene_id"], unique=False)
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
    workspaces = sa.table("workspaces", sa.column("code"), sa.column("created_at", sa.DateTime()))
    op.bulk_insert(workspaces, [{"code": "default", "created_at": datetime.now(UTC).replace(tzinfo=None)}])

"""The first schema, and the default workspace."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "clusters",
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("purpose", sa.String(20), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("policy", sa.Text(), nullable=False),
        sa.Column("scaling", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("long_wait_s", sa.Double(), nullable=False),
        sa.Column("long_run_s", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("code", name="pk_clusters"),
    )
    op.create_table(
        "nodes",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("level", sa.Integer(), nullable=False),
        sa.Column("clusters", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("set_aside", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("suspended", sa.Boolean(), nullable=False),
        sa.Column("on_demand", sa.Boolean(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("join_digest", sa.Text(), nullable=True),
        sa.Column("join_until", sa.DateTime(), nullable=True),
        sa.Column("offer", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("health", sa.String(20), nullable=False),
        sa.Column("trouble", sa.Text(), nullable=False),
        sa.Column("lent_to", sa.Text(), nullable=True),
        sa.Column("seen_at", sa.DateTime(), nullable=True),
        sa.Column("changed_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_nodes"),
    )
    op.create_index("ix_nodes_join_digest", "nodes", ["join_digest"])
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
        sa.Column("faces", sa.Boolean(), nullable=False),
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
    op.create_index("ix_audit_log_workspace", "audit_log", ["workspace"])
    op.create_table(
        "catalogue",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=True),
        sa.Column("level", sa.String(20), nullable=False),
        sa.Column("parent_id", sa.Integer(), nullable=True),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("aliases", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("exclusive", sa.Boolean(), nullable=False),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["parent_id"], ["catalogue.id"], name="fk_catalogue_parent_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_catalogue_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_catalogue"),
        sa.UniqueConstraint("code", name="uq_catalogue_code"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_catalogue_parent_id", "catalogue", ["parent_id"])
    op.create_table(
        "cluster_quotas",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("cluster", sa.Text(), nullable=False),
        sa.Column("gpus", sa.Double(), nullable=False),
        sa.Column("cpus", sa.Double(), nullable=False),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.Column("most_gpus", sa.Double(), nullable=True),
        sa.Column("most_cpus", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["cluster"], ["clusters.code"], name="fk_cluster_quotas_cluster", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_cluster_quotas_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_cluster_quotas"),
        sa.UniqueConstraint("cluster", "workspace", name="uq_cluster_quotas_cluster_workspace"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_cluster_quotas_workspace", "cluster_quotas", ["workspace"])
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
    op.create_index("ix_datasets_workspace", "datasets", ["workspace"])
    op.create_table(
        "environments",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("python", sa.Text(), nullable=True),
        sa.Column("standalone", sa.Boolean(), nullable=False),
        sa.Column("asked", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("pins", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_environments_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_environments"),
        sa.UniqueConstraint("workspace", "code", name="uq_environments_workspace_code"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_environments_workspace", "environments", ["workspace"])
    op.create_table(
        "feeds",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("definition", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("changed_at", sa.DateTime(), nullable=False),
        sa.Column("read", sa.Text(), nullable=False),
        sa.Column("made", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_feeds_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_feeds"),
        sa.UniqueConstraint("workspace", "code", name="uq_feeds_workspace_code"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_feeds_workspace", "feeds", ["workspace"])
    op.create_table(
        "grants",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("cluster", sa.Text(), nullable=False),
        sa.Column("node", sa.Text(), nullable=False),
        sa.Column("slot", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("gpus", sa.Double(), nullable=False),
        sa.Column("cpus", sa.Double(), nullable=False),
        sa.Column("notice", sa.Text(), nullable=True),
        sa.Column("kill_at", sa.DateTime(), nullable=True),
        sa.Column("first_step", sa.Double(), nullable=True),
        sa.Column("first_step_at", sa.DateTime(), nullable=True),
        sa.Column("outcome", sa.String(20), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_grants_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_grants"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_grants_ended_at", "grants", ["ended_at"])
    op.create_index("ix_grants_job_id", "grants", ["job_id"])
    op.create_index("ix_grants_workspace", "grants", ["workspace"])
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("request", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("cluster", sa.Text(), nullable=False),
        sa.Column("priority", sa.String(20), nullable=False),
        sa.Column("cancelled", sa.Boolean(), nullable=False),
        sa.Column("suspended", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("refused", sa.Boolean(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=True),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.Column("models", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_jobs_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_jobs_key", "jobs", ["key"])
    op.create_index("ix_jobs_state", "jobs", ["state"])
    op.create_index("ix_jobs_workspace", "jobs", ["workspace"])
    op.create_table(
        "projects",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("business", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_projects_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_projects"),
        sa.UniqueConstraint("workspace", "code", name="uq_projects_workspace_code"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_projects_workspace", "projects", ["workspace"])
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
        sa.Column("logging", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("sensitive", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_scenes_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_scenes"),
        sa.UniqueConstraint("workspace", "code", name="uq_scenes_workspace_code"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_scenes_workspace", "scenes", ["workspace"])
    op.create_table(
        "sources",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("kind", sa.String(20), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("spec", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("tag", sa.Text(), nullable=False),
        sa.Column("landings", sa.Integer(), nullable=False),
        sa.Column("rows", sa.BigInteger(), nullable=False),
        sa.Column("columns", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("position", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("pulled_at", sa.DateTime(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_sources_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_sources"),
        sa.UniqueConstraint("workspace", "code", name="uq_sources_workspace_code"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_sources_workspace", "sources", ["workspace"])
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
        "visitors",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_visitors_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_visitors"),
        sa.UniqueConstraint("workspace", "username", name="uq_visitors_workspace_username"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_visitors_workspace", "visitors", ["workspace"])
    op.create_table(
        "alarms",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(20), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("told", sa.Boolean(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_alarms_scene_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_alarms_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_alarms"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_alarms_scene_id", "alarms", ["scene_id"])
    op.create_index("ix_alarms_workspace", "alarms", ["workspace"])
    op.create_table(
        "assignments",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("category_id", sa.Integer(), nullable=True),
        sa.Column("plan", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("ending", sa.Boolean(), nullable=False),
        sa.Column("reminded_at", sa.DateTime(), nullable=True),
        sa.Column("dag_id", sa.Text(), nullable=True),
        sa.Column("dag_run_id", sa.Text(), nullable=True),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.Column("selections", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("alpha", sa.Double(), nullable=True),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["category_id"], ["catalogue.id"], name="fk_assignments_category_id"),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name="fk_assignments_dataset_id"),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name="fk_assignments_project_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_assignments_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_assignments"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_assignments_dataset_id", "assignments", ["dataset_id"])
    op.create_index("ix_assignments_project_id", "assignments", ["project_id"])
    op.create_index("ix_assignments_workspace", "assignments", ["workspace"])
    op.create_table(
        "daily_usage",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("calls", sa.BigInteger(), nullable=False),
        sa.Column("refused", sa.BigInteger(), nullable=False),
        sa.Column("failed", sa.BigInteger(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("band_0", sa.BigInteger(), nullable=True),
        sa.Column("band_1", sa.BigInteger(), nullable=True),
        sa.Column("band_2", sa.BigInteger(), nullable=True),
        sa.Column("band_3", sa.BigInteger(), nullable=True),
        sa.Column("band_4", sa.BigInteger(), nullable=True),
        sa.Column("band_5", sa.BigInteger(), nullable=True),
        sa.Column("band_6", sa.BigInteger(), nullable=True),
        sa.Column("band_7", sa.BigInteger(), nullable=True),
        sa.Column("band_8", sa.BigInteger(), nullable=True),
        sa.Column("band_9", sa.BigInteger(), nullable=True),
        sa.Column("band_10", sa.BigInteger(), nullable=True),
        sa.Column("band_11", sa.BigInteger(), nullable=True),
        sa.Column("band_12", sa.BigInteger(), nullable=True),
        sa.Column("band_13", sa.BigInteger(), nullable=True),
        sa.Column("band_14", sa.BigInteger(), nullable=True),
        sa.Column("band_15", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["scene_id"], ["scenes.id"], name="fk_daily_usage_scene_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_daily_usage_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_daily_usage"),
        sa.UniqueConstraint("scene_id", "day", "version", name="uq_daily_usage_scene_id_day_version"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_daily_usage_workspace", "daily_usage", ["workspace"])
    op.create_index(
        "ix_daily_usage_workspace_day_scene_id_calls",
        "daily_usage",
        ["workspace", "day", "scene_id", "calls"],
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
    op.create_index("ix_dataset_shares_workspace", "dataset_shares", ["workspace"])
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
        sa.UniqueConstraint("dataset_id", "number", name="uq_dataset_versions_dataset_id_number"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_dataset_versions_workspace", "dataset_versions", ["workspace"])
    op.create_table(
        "decisions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("kind", sa.String(20), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("evidence", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["scene_id"], ["scenes.id"], name="fk_decisions_scene_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_decisions_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_decisions"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_decisions_scene_id", "decisions", ["scene_id"])
    op.create_index("ix_decisions_workspace", "decisions", ["workspace"])
    op.create_table(
        "deliveries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("rows", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("sent", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["source_id"], ["sources.id"], name="fk_deliveries_source_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_deliveries_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_deliveries"),
        sa.UniqueConstraint("source_id", "key", name="uq_deliveries_source_id_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_deliveries_source_id_sent", "deliveries", ["source_id", "sent"])
    op.create_index("ix_deliveries_workspace", "deliveries", ["workspace"])
    op.create_table(
        "feed_sources",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("feed_id", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["feed_id"], ["feeds.id"], name="fk_feed_sources_feed_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], name="fk_feed_sources_source_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_feed_sources_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_feed_sources"),
        sa.UniqueConstraint("feed_id", "source_id", name="uq_feed_sources_feed_id_source_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_feed_sources_workspace", "feed_sources", ["workspace"])
    op.create_table(
        "gate_policies",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.Column("policy", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["scene_id"], ["scenes.id"], name="fk_gate_policies_scene_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_gate_policies_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_gate_policies"),
        sa.UniqueConstraint("scene_id", name="uq_gate_policies_scene_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_gate_policies_workspace", "gate_policies", ["workspace"])
    op.create_table(
        "job_shards",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("move", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=True),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.Column("waited_s", sa.Double(), nullable=False),
        sa.Column("held_s", sa.Double(), nullable=False),
        sa.Column("faults", sa.Integer(), nullable=False),
        sa.Column("listens", sa.Boolean(), nullable=False),
        sa.Column("progress", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("progress_at", sa.DateTime(), nullable=True),
        sa.Column("usage", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("noted_at", sa.DateTime(), nullable=True),
        sa.Column("grant_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["grant_id"], ["grants.id"], name="fk_job_shards_grant_id"),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_job_shards_job_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_job_shards_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_job_shards"),
        sa.UniqueConstraint("job_id", "number", name="uq_job_shards_job_id_number"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_job_shards_workspace", "job_shards", ["workspace"])
    op.create_table(
        "landings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("rows", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("continues", sa.Boolean(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["source_id"], ["sources.id"], name="fk_landings_source_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_landings_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_landings"),
        sa.UniqueConstraint("source_id", "number", name="uq_landings_source_id_number"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_landings_source_id_name", "landings", ["source_id", "name"])
    op.create_index("ix_landings_workspace", "landings", ["workspace"])
    op.create_table(
        "listings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("type", sa.String(20), nullable=False),
        sa.Column("live_version", sa.Integer(), nullable=False),
        sa.Column("earlier", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("published_at", sa.DateTime(), nullable=False),
        sa.Column("closed_at", sa.DateTime(), nullable=True),
        sa.Column("verification", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("traffic", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("placement", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("category", sa.Text(), nullable=False),
        sa.Column("subcategory", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("notes", sa.Text(), nullable=False),
        sa.Column("visibility", sa.String(20), nullable=False),
        sa.Column("approval", sa.Boolean(), nullable=False),
        sa.Column("limits", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_listings_scene_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_listings_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_listings"),
        sa.UniqueConstraint("scene_id", name="uq_listings_scene_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_listings_workspace", "listings", ["workspace"])
    op.create_table(
        "loops",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.Column("settings", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=True),
        sa.Column("announced", sa.Integer(), nullable=False),
        sa.Column("woken_by", sa.String(20), nullable=True),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name="fk_loops_dataset_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_loops_scene_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_loops_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_loops"),
        sa.UniqueConstraint("scene_id", name="uq_loops_scene_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_loops_workspace", "loops", ["workspace"])
    op.create_table(
        "memberships",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("role", sa.String(20), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_memberships_user_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_memberships_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_memberships"),
        sa.UniqueConstraint("user_id", "workspace", name="uq_memberships_user_id_workspace"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_memberships_workspace", "memberships", ["workspace"])
    op.create_table(
        "monitor_windows",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("first_cursor", sa.BigInteger(), nullable=False),
        sa.Column("last_cursor", sa.BigInteger(), nullable=False),
        sa.Column("first_at", sa.DateTime(), nullable=False),
        sa.Column("last_at", sa.DateTime(), nullable=False),
        sa.Column("rows", sa.Integer(), nullable=False),
        sa.Column("findings", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("accuracy", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["scene_id"], ["scenes.id"], name="fk_monitor_windows_scene_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_monitor_windows_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_monitor_windows"),
        sa.UniqueConstraint("scene_id", "last_cursor", name="uq_monitor_windows_scene_id_last_cursor"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_monitor_windows_workspace", "monitor_windows", ["workspace"])
    op.create_table(
        "monitors",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("watch", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("addresses", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("looked_at", sa.DateTime(), nullable=True),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_monitors_scene_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_monitors_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_monitors"),
        sa.UniqueConstraint("scene_id", name="uq_monitors_scene_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_monitors_workspace", "monitors", ["workspace"])
    op.create_table(
        "relays",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("sink_id", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=True),
        sa.Column("scene_id", sa.Integer(), nullable=True),
        sa.Column("dataset_id", sa.Integer(), nullable=True),
        sa.Column("keep", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("doing", sa.Integer(), nullable=True),
        sa.Column("passed", sa.Integer(), nullable=False),
        sa.Column("rows", sa.BigInteger(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("failed_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name="fk_relays_dataset_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_relays_scene_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["sink_id"], ["sources.id"], name="fk_relays_sink_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["source_id"], ["sources.id"], name="fk_relays_source_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_relays_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_relays"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_relays_workspace", "relays", ["workspace"])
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
    op.create_index("ix_scene_aliases_scene_id", "scene_aliases", ["scene_id"])
    op.create_index("ix_scene_aliases_workspace", "scene_aliases", ["workspace"])
    op.create_table(
        "timetables",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("request", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("cron", sa.Text(), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=False),
        sa.Column("retain", sa.Integer(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_timetables_scene_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_timetables_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_timetables"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_timetables_workspace", "timetables", ["workspace"])
    op.create_table(
        "tokens",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("purpose", sa.String(20), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=True),
        sa.Column("workspace", sa.Text(), nullable=True),
        sa.Column("role", sa.String(20), nullable=True),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_tokens_user_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_tokens_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_tokens"),
        sa.UniqueConstraint("digest", name="uq_tokens_digest"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_tokens_user_id", "tokens", ["user_id"])
    op.create_table(
        "usage",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("subscription_id", sa.Integer(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("calls", sa.BigInteger(), nullable=False),
        sa.Column("refused", sa.BigInteger(), nullable=False),
        sa.Column("failed", sa.BigInteger(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("band_0", sa.BigInteger(), nullable=True),
        sa.Column("band_1", sa.BigInteger(), nullable=True),
        sa.Column("band_2", sa.BigInteger(), nullable=True),
        sa.Column("band_3", sa.BigInteger(), nullable=True),
        sa.Column("band_4", sa.BigInteger(), nullable=True),
        sa.Column("band_5", sa.BigInteger(), nullable=True),
        sa.Column("band_6", sa.BigInteger(), nullable=True),
        sa.Column("band_7", sa.BigInteger(), nullable=True),
        sa.Column("band_8", sa.BigInteger(), nullable=True),
        sa.Column("band_9", sa.BigInteger(), nullable=True),
        sa.Column("band_10", sa.BigInteger(), nullable=True),
        sa.Column("band_11", sa.BigInteger(), nullable=True),
        sa.Column("band_12", sa.BigInteger(), nullable=True),
        sa.Column("band_13", sa.BigInteger(), nullable=True),
        sa.Column("band_14", sa.BigInteger(), nullable=True),
        sa.Column("band_15", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_usage_scene_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_usage_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_usage"),
        sa.UniqueConstraint(
            "scene_id",
            "day",
            "source",
            "version",
            "subscription_id",
            name="uq_usage_scene_id_day_source_version_subscription_id",
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_usage_subscription_id_day_calls", "usage", ["subscription_id", "day", "calls"])
    op.create_index("ix_usage_workspace", "usage", ["workspace"])
    op.create_table(
        "assigned_items",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("assignment_id", sa.Integer(), nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("test", sa.Boolean(), nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("wanted", sa.Integer(), nullable=False),
        sa.Column("rework", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("returns", sa.Integer(), nullable=False),
        sa.Column("level", sa.Integer(), nullable=False),
        sa.Column("suggestion", sa.Text(), nullable=True),
        sa.Column("answer", sa.Text(), nullable=True),
        sa.Column("confidence", sa.Double(), nullable=True),
        sa.Column("origin", sa.Text(), nullable=True),
        sa.Column("gap", sa.Text(), nullable=True),
        sa.Column("stored_in", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["assignment_id"], ["assignments.id"], name="fk_assigned_items_assignment_id"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_assigned_items_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_assigned_items"),
        sa.UniqueConstraint("assignment_id", "item", name="uq_assigned_items_assignment_id_item"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_assigned_items_assignment_id_state", "assigned_items", ["assignment_id", "state"])
    op.create_index("ix_assigned_items_item", "assigned_items", ["item"])
    op.create_index("ix_assigned_items_workspace", "assigned_items", ["workspace"])
    op.create_table(
        "batches",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("dag_run_id", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("request", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.Column("model_version", sa.Integer(), nullable=True),
        sa.Column("data_id", sa.Integer(), nullable=True),
        sa.Column("timetable_id", sa.Integer(), nullable=True),
        sa.Column("outcome", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("failure", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["data_id"], ["dataset_versions.id"], name="fk_batches_data_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_batches_scene_id"),
        sa.ForeignKeyConstraint(
            ["timetable_id"], ["timetables.id"], name="fk_batches_timetable_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_batches_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_batches"),
        sa.UniqueConstraint("workspace", "dag_run_id", name="uq_batches_workspace_dag_run_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_batches_workspace", "batches", ["workspace"])
    op.create_table(
        "feature_sets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("time", sa.Text(), nullable=False),
        sa.Column("columns", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=False),
        sa.Column("max_age_hours", sa.Double(), nullable=True),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["version_id"], ["dataset_versions.id"], name="fk_feature_sets_version_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_feature_sets_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_feature_sets"),
        sa.UniqueConstraint("workspace", "code", name="uq_feature_sets_workspace_code"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_feature_sets_workspace", "feature_sets", ["workspace"])
    op.create_table(
        "feed_runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("feed_id", sa.Integer(), nullable=True),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("dag_run_id", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("definition", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("sources", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("counts", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=True),
        sa.Column("notes", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("failure", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(["feed_id"], ["feeds.id"], name="fk_feed_runs_feed_id", ondelete="SET NULL"),
        sa.ForeignKeyConstraint(
            ["version_id"], ["dataset_versions.id"], name="fk_feed_runs_version_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_feed_runs_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_feed_runs"),
        sa.UniqueConstraint("feed_id", "dag_run_id", name="uq_feed_runs_feed_id_dag_run_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_feed_runs_version_id", "feed_runs", ["version_id"])
    op.create_index("ix_feed_runs_workspace", "feed_runs", ["workspace"])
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
    op.create_index("ix_listed_versions_workspace", "listed_versions", ["workspace"])
    op.create_table(
        "listing_shares",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("listing_id", sa.Integer(), nullable=False),
        sa.Column("reader", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["listing_id"], ["listings.id"], name="fk_listing_shares_listing_id"),
        sa.ForeignKeyConstraint(["reader"], ["workspaces.code"], name="fk_listing_shares_reader"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_listing_shares_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_listing_shares"),
        sa.UniqueConstraint("reader", "listing_id", name="uq_listing_shares_reader_listing_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_listing_shares_workspace", "listing_shares", ["workspace"])
    op.create_table(
        "notices",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("assignment_id", sa.Integer(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["assignment_id"], ["assignments.id"], name="fk_notices_assignment_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_notices_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_notices"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_notices_assignment_id", "notices", ["assignment_id"])
    op.create_index("ix_notices_person", "notices", ["person"])
    op.create_index("ix_notices_workspace", "notices", ["workspace"])
    op.create_table(
        "ratings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("listing_id", sa.Integer(), nullable=False),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("rated_in", sa.Text(), nullable=False),
        sa.Column("function", sa.Integer(), nullable=False),
        sa.Column("accuracy", sa.Integer(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("rated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["listing_id"], ["listings.id"], name="fk_ratings_listing_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["rated_in"], ["workspaces.code"], name="fk_ratings_rated_in"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_ratings_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_ratings"),
        sa.UniqueConstraint("listing_id", "username", name="uq_ratings_listing_id_username"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_ratings_workspace", "ratings", ["workspace"])
    op.create_table(
        "rounds",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("assignment_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("level", sa.Integer(), nullable=True),
        sa.Column("closed_at", sa.DateTime(), nullable=True),
        sa.Column("cut_short", sa.Boolean(), nullable=False),
        sa.Column("settled", sa.Boolean(), nullable=False),
        sa.Column("batches", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("version", sa.Integer(), nullable=True),
        sa.Column("appearance", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["assignment_id"], ["assignments.id"], name="fk_rounds_assignment_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_rounds_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_rounds"),
        sa.UniqueConstraint("assignment_id", "number", name="uq_rounds_assignment_id_number"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_rounds_workspace", "rounds", ["workspace"])
    op.create_table(
        "subscriptions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("listing_id", sa.Integer(), nullable=False),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("reader", sa.Text(), nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("version", sa.Integer(), nullable=True),
        sa.Column("limits", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("barred", sa.Boolean(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("reply", sa.Text(), nullable=False),
        sa.Column("changed_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["listing_id"], ["listings.id"], name="fk_subscriptions_listing_id"),
        sa.ForeignKeyConstraint(["reader"], ["workspaces.code"], name="fk_subscriptions_reader"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_subscriptions_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_subscriptions"),
        sa.UniqueConstraint("listing_id", "username", name="uq_subscriptions_listing_id_username"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_subscriptions_username", "subscriptions", ["username"])
    op.create_index("ix_subscriptions_workspace", "subscriptions", ["workspace"])
    op.create_table(
        "trainings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("dag_run_id", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("made", sa.String(20), nullable=False),
        sa.Column("source", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("source_id", sa.Integer(), nullable=True),
        sa.Column("state", sa.String(20), nullable=False),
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
        sa.Column("assignment_id", sa.Integer(), nullable=True),
        sa.Column("published", sa.Boolean(), nullable=False),
        sa.Column("mlflow_experiment_id", sa.Text(), nullable=True),
        sa.Column("mlflow_run_id", sa.Text(), nullable=True),
        sa.Column("model_version", sa.Integer(), nullable=True),
        sa.Column("scores", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("comparison", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("verdict", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("failure", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(["assignment_id"], ["assignments.id"], name="fk_trainings_assignment_id"),
        sa.ForeignKeyConstraint(["ingested_id"], ["dataset_versions.id"], name="fk_trainings_ingested_id"),
        sa.ForeignKeyConstraint(["labelled_id"], ["dataset_versions.id"], name="fk_trainings_labelled_id"),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_trainings_scene_id"),
        sa.ForeignKeyConstraint(
            ["source_id"], ["trainings.id"], name="fk_trainings_source_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_trainings_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_trainings"),
        sa.UniqueConstraint("workspace", "dag_run_id", name="uq_trainings_workspace_dag_run_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_trainings_ingested_id", "trainings", ["ingested_id"])
    op.create_index(
        "ix_trainings_scene_id_model_version_created_at",
        "trainings",
        ["scene_id", "model_version", "created_at"],
    )
    op.create_index("ix_trainings_source_id", "trainings", ["source_id"])
    op.create_index("ix_trainings_state_workspace", "trainings", ["state", "workspace"])
    op.create_index("ix_trainings_workspace", "trainings", ["workspace"])
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("listing_id", sa.Integer(), nullable=False),
        sa.Column("subscription_id", sa.Integer(), nullable=False),
        sa.Column("reader", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("hint", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["listing_id"], ["listings.id"], name="fk_api_keys_listing_id"),
        sa.ForeignKeyConstraint(["reader"], ["workspaces.code"], name="fk_api_keys_reader"),
        sa.ForeignKeyConstraint(
            ["subscription_id"], ["subscriptions.id"], name="fk_api_keys_subscription_id"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_api_keys_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_api_keys"),
        sa.UniqueConstraint("digest", name="uq_api_keys_digest"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_api_keys_listing_id", "api_keys", ["listing_id"])
    op.create_index("ix_api_keys_subscription_id", "api_keys", ["subscription_id"])
    op.create_index("ix_api_keys_workspace", "api_keys", ["workspace"])
    op.create_table(
        "callers",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("subscription_id", sa.Integer(), nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["subscription_id"], ["subscriptions.id"], name="fk_callers_subscription_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_callers_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_callers"),
        sa.UniqueConstraint("subscription_id", name="uq_callers_subscription_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_callers_workspace", "callers", ["workspace"])
    op.create_table(
        "cycles",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.Column("trigger", sa.String(20), nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("assignment_id", sa.Integer(), nullable=True),
        sa.Column("training_id", sa.Integer(), nullable=True),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("retry_at", sa.DateTime(), nullable=True),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["assignment_id"], ["assignments.id"], name="fk_cycles_assignment_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_cycles_scene_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["training_id"], ["trainings.id"], name="fk_cycles_training_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_cycles_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_cycles"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_cycles_scene_id", "cycles", ["scene_id"])
    op.create_index("ix_cycles_workspace", "cycles", ["workspace"])
    op.create_table(
        "desks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("round_id", sa.Integer(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("studio_id", sa.Integer(), nullable=True),
        sa.Column("filled", sa.Boolean(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("read_until", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["round_id"], ["rounds.id"], name="fk_desks_round_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_desks_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_desks"),
        sa.UniqueConstraint("round_id", "person", name="uq_desks_round_id_person"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_desks_person", "desks", ["person"])
    op.create_index("ix_desks_workspace", "desks", ["workspace"])
    op.create_table(
        "feature_joins",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("training_id", sa.Integer(), nullable=False),
        sa.Column("feature_set_id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["feature_set_id"],
            ["feature_sets.id"],
            name="fk_feature_joins_feature_set_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["training_id"], ["trainings.id"], name="fk_feature_joins_training_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["version_id"], ["dataset_versions.id"], name="fk_feature_joins_version_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_feature_joins_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_feature_joins"),
        sa.UniqueConstraint(
            "training_id", "feature_set_id", name="uq_feature_joins_training_id_feature_set_id"
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_feature_joins_workspace", "feature_joins", ["workspace"])
    op.create_table(
        "handouts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("assignment_id", sa.Integer(), nullable=False),
        sa.Column("round_id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("person", sa.Text(), nullable=True),
        sa.Column("review", sa.Boolean(), nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("offered", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=True),
        sa.Column("verdict", sa.Text(), nullable=True),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("reply", sa.Text(), nullable=True),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("answered_at", sa.DateTime(), nullable=True),
        sa.Column("counts", sa.Boolean(), nullable=False),
        sa.Column("sampled", sa.Boolean(), nullable=False),
        sa.Column("returned", sa.Boolean(), nullable=False),
        sa.Column("correct", sa.Boolean(), nullable=True),
        sa.Column("agreed", sa.Boolean(), nullable=True),
        sa.ForeignKeyConstraint(["assignment_id"], ["assignments.id"], name="fk_handouts_assignment_id"),
        sa.ForeignKeyConstraint(["item_id"], ["assigned_items.id"], name="fk_handouts_item_id"),
        sa.ForeignKeyConstraint(["round_id"], ["rounds.id"], name="fk_handouts_round_id"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_handouts_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_handouts"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_handouts_assignment_id", "handouts", ["assignment_id"])
    op.create_index("ix_handouts_item_id", "handouts", ["item_id"])
    op.create_index("ix_handouts_round_id_person", "handouts", ["round_id", "person"])
    op.create_index("ix_handouts_workspace", "handouts", ["workspace"])
    op.create_table(
        "rollouts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("scene_id", sa.Integer(), nullable=False),
        sa.Column("training_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("previous", sa.Integer(), nullable=True),
        sa.Column("staged", sa.Boolean(), nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("earlier_state", sa.String(20), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=True),
        sa.Column("progress", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_rollouts_scene_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["training_id"], ["trainings.id"], name="fk_rollouts_training_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.code"], name="fk_rollouts_workspace"),
        sa.PrimaryKeyConstraint("id", name="pk_rollouts"),
        sa.UniqueConstraint("training_id", name="uq_rollouts_training_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_rollouts_ended_at", "rollouts", ["ended_at"])
    op.create_index("ix_rollouts_scene_id", "rollouts", ["scene_id"])
    op.create_index("ix_rollouts_workspace", "rollouts", ["workspace"])
    workspaces = sa.table(
        "workspaces",
        sa.column("code"),
        sa.column("name"),
        sa.column("faces", sa.Boolean()),
        sa.column("created_at", sa.DateTime()),
    )
    op.bulk_insert(
        workspaces,
        [
            {
                "code": "default",
                "name": "Default",
                "faces": False,
                "created_at": datetime.now(UTC).replace(tzinfo=None),
            }
        ],
    )
    columns = ("code", "purpose", "description", "policy", "scaling", "long_wait_s", "long_run_s")
    op.bulk_insert(
        sa.table("clusters", *map(sa.column, columns)),
        [
            dict(zip(columns, (purpose, purpose, "", "response-time", "{}", 600, 86_400), strict=True))
            for purpose in ("training", "inference")
        ],
    )

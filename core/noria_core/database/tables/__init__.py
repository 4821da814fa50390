"""The tables. Rows point into DVC, MLflow, Label Studio and Airflow by id."""

from noria_core.database.tables.accounts import AuditEntry, Membership, Purpose, SignInAttempt, Token, User
from noria_core.database.tables.batches import Batch, Timetable
from noria_core.database.tables.catalogue import CatalogueEntry, Level
from noria_core.database.tables.clusters import Cluster, ClusterQuota, Node
from noria_core.database.tables.datasets import Dataset, DatasetShare, DatasetVersion
from noria_core.database.tables.environments import NamedEnvironment
from noria_core.database.tables.features import FeatureJoin, FeatureSet
from noria_core.database.tables.feeds import Feed, FeedRun, FeedSource
from noria_core.database.tables.gating import Decision, GatePolicy, Rollout
from noria_core.database.tables.jobs import Grant, Job, JobShard
from noria_core.database.tables.labelling import (
    AssignedItem,
    Assignment,
    Desk,
    Handout,
    Notice,
    Project,
    Round,
)
from noria_core.database.tables.loops import Cycle, Loop
from noria_core.database.tables.market import ListedVersion, Listing, ListingShare
from noria_core.database.tables.models import Scene, SceneAlias, Training
from noria_core.database.tables.monitoring import Alarm, Monitor, Window
from noria_core.database.tables.sources import Delivery, Landing, Relay, Source
from noria_core.database.tables.statistics import Caller, DailyUsage, Rating, Usage, Visitor
from noria_core.database.tables.subscriptions import ApiKey, Subscription

__all__ = [
    "Alarm",
    "ApiKey",
    "AssignedItem",
    "Assignment",
    "AuditEntry",
    "Batch",
    "Caller",
    "CatalogueEntry",
    "Cluster",
    "ClusterQuota",
    "Cycle",
    "DailyUsage",
    "Dataset",
    "DatasetShare",
    "DatasetVersion",
    "Decision",
    "Delivery",
    "Desk",
    "FeatureJoin",
    "FeatureSet",
    "Feed",
    "FeedRun",
    "FeedSource",
    "GatePolicy",
    "Grant",
    "Handout",
    "Job",
    "JobShard",
    "Landing",
    "Level",
    "ListedVersion",
    "Listing",
    "ListingShare",
    "Loop",
    "Membership",
    "Monitor",
    "NamedEnvironment",
    "Node",
    "Notice",
    "Project",
    "Purpose",
    "Rating",
    "Relay",
    "Rollout",
    "Round",
    "Scene",
    "SceneAlias",
    "SignInAttempt",
    "Source",
    "Subscription",
    "Timetable",
    "Token",
    "Training",
    "Usage",
    "User",
    "Visitor",
    "Window",
]

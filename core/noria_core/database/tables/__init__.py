"""The tables. Rows point into DVC, MLflow, Label Studio and Airflow by id."""

from noria_core.database.tables.accounts import AuditEntry, Membership, Purpose, SignInAttempt, Token, User
from noria_core.database.tables.datasets import Dataset, DatasetShare, DatasetVersion
from noria_core.database.tables.jobs import Job, JobShard
from noria_core.database.tables.labelling import Label, Round, Vote
from noria_core.database.tables.market import ApiKey, ListedVersion, Listing, Usage
from noria_core.database.tables.models import Scene, SceneAlias, Training

__all__ = [
    "ApiKey",
    "AuditEntry",
    "Dataset",
    "DatasetShare",
    "DatasetVersion",
    "Job",
    "JobShard",
    "Label",
    "ListedVersion",
    "Listing",
    "Membership",
    "Purpose",
    "Round",
    "Scene",
    "SceneAlias",
    "SignInAttempt",
    "Token",
    "Training",
    "Usage",
    "User",
    "Vote",
]

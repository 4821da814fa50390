"""Clusters, their nodes, and each workspace's quota in them."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from noria_core.database.base import Base, Owned, now, table_args
from noria_core.nodes.clusters import DEFAULT_POLICY, ClusterPurpose, Health


class Cluster(Base):
    __tablename__ = "clusters"

    code: Mapped[str] = mapped_column(primary_key=True)
    purpose: Mapped[ClusterPurpose]
    description: Mapped[str] = mapped_column(default="")
    policy: Mapped[str] = mapped_column(default=DEFAULT_POLICY)
    scaling: Mapped[dict[str, Any]] = mapped_column(default=dict)
    long_wait_s: Mapped[float] = mapped_column(default=600)
    long_run_s: Mapped[float] = mapped_column(default=86_400)


class Node(Base):
    __tablename__ = "nodes"

    name: Mapped[str] = mapped_column(primary_key=True)
    description: Mapped[str] = mapped_column(default="")
    level: Mapped[int] = mapped_column(default=0)
    clusters: Mapped[list[Any]]
    set_aside: Mapped[list[Any]] = mapped_column(default=list)
    suspended: Mapped[bool] = mapped_column(default=False)
    on_demand: Mapped[bool] = mapped_column(default=False)
    address: Mapped[str] = mapped_column(default="")
    join_digest: Mapped[str | None] = mapped_column(index=True)
    join_until: Mapped[datetime | None]

    offer: Mapped[dict[str, Any]]
    health: Mapped[Health]
    trouble: Mapped[str] = mapped_column(default="")
    lent_to: Mapped[str | None]
    seen_at: Mapped[datetime | None]
    changed_at: Mapped[datetime] = mapped_column(default=now)
    """When its health or its cluster last changed, or its last job ended."""

    @property
    def serves(self) -> list[str]:
        return [self.lent_to] if self.lent_to else self.clusters

    @property
    def takes_jobs(self) -> bool:
        return self.health is Health.HEALTHY and not self.suspended

    def become(self, health: Health, trouble: str = "") -> None:
        if (self.health, self.trouble) != (health, trouble):
            self.health, self.trouble, self.changed_at = health, trouble, now()


class ClusterQuota(Owned):
    __tablename__ = "cluster_quotas"
    __table_args__ = table_args(UniqueConstraint("cluster", "workspace"))

    cluster: Mapped[str] = mapped_column(ForeignKey("clusters.code", ondelete="CASCADE"))
    gpus: Mapped[float]
    cpus: Mapped[float]
    weight: Mapped[float]
    most_gpus: Mapped[float | None]
    most_cpus: Mapped[float | None]

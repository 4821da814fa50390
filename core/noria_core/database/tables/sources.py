"""Sources, what has landed from them, what is written back to them, and the relays in between."""

from datetime import datetime
from enum import StrEnum
from secrets import token_hex
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.database.tables.datasets import Dataset
from noria_core.database.tables.models import Scene


class SourceKind(StrEnum):
    FOLDER = "folder"
    S3 = "s3"
    SQL = "sql"
    PUSH = "push"
    REDIS = "redis"


class Source(Owned):
    __tablename__ = "sources"
    __table_args__ = table_args(UniqueConstraint("workspace", "code"))

    code: Mapped[str]
    kind: Mapped[SourceKind]
    created_by: Mapped[str]
    spec: Mapped[dict[str, Any]]
    # Marks what it writes outside, where another installation may write too.
    tag: Mapped[str] = mapped_column(default=lambda: token_hex(4))
    # These four change only together with a new landing.
    landings: Mapped[int] = mapped_column(default=0)
    rows: Mapped[int] = mapped_column(BigInteger, default=0)
    columns: Mapped[list[Any]] = mapped_column(default=list)
    position: Mapped[dict[str, Any] | None]
    pulled_at: Mapped[datetime | None]
    problem: Mapped[str | None]


class Landing(Owned):
    """One arrival. If it has rows, it has a part, which counts only once this row is there."""

    __tablename__ = "landings"
    __table_args__ = table_args(UniqueConstraint("source_id", "number"), Index(None, "source_id", "name"))

    source_id: Mapped[int] = mapped_column(ForeignKey("sources.id", ondelete="CASCADE"))
    number: Mapped[int]
    rows: Mapped[int]
    # A file's name, or the key of a push.
    name: Mapped[str] = mapped_column(default="")
    # A file's size and time, or how far a query or a stream had been read.
    stamp: Mapped[str] = mapped_column(default="")
    digest: Mapped[str] = mapped_column(default="")
    # Whether it holds only what a file has gained since that name last landed.
    continues: Mapped[bool] = mapped_column(default=False)
    problem: Mapped[str | None]
    note: Mapped[str | None]


class Delivery(Owned):
    """Rows on their way out. They are kept until they are sent, or for a while if consumers fetch them."""

    __tablename__ = "deliveries"
    __table_args__ = table_args(UniqueConstraint("source_id", "key"), Index(None, "source_id", "sent"))

    source_id: Mapped[int] = mapped_column(ForeignKey("sources.id", ondelete="CASCADE"))
    key: Mapped[str]
    rows: Mapped[list[Any] | None]
    sent: Mapped[bool] = mapped_column(default=False)


class Relay(Owned):
    """Writes to a sink a model's answers for a source's records, or else a dataset's labels."""

    __tablename__ = "relays"
    __table_args__ = table_args()

    created_by: Mapped[str]
    sink_id: Mapped[int] = mapped_column(ForeignKey("sources.id", ondelete="CASCADE"))
    source_id: Mapped[int | None] = mapped_column(ForeignKey("sources.id", ondelete="CASCADE"))
    scene_id: Mapped[int | None] = mapped_column(ForeignKey("scenes.id", ondelete="CASCADE"))
    dataset_id: Mapped[int | None] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"))
    keep: Mapped[list[Any]]
    # The number of the last landing, or dataset version, that is done.
    done: Mapped[int] = mapped_column(default=0)
    # The one that is being written, and how many of its rows have been.
    doing: Mapped[int | None]
    passed: Mapped[int] = mapped_column(default=0)
    rows: Mapped[int] = mapped_column(BigInteger, default=0)
    problem: Mapped[str | None]
    failed_at: Mapped[datetime | None]

    sink: Mapped[Source] = relationship(lazy="joined", foreign_keys=[sink_id])
    source: Mapped[Source | None] = relationship(lazy="joined", foreign_keys=[source_id])
    scene: Mapped[Scene | None] = relationship(lazy="joined")
    dataset: Mapped[Dataset | None] = relationship(lazy="joined")

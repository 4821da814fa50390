"""Sources of every kind on real servers, each with a way to give it records and to see what it was sent."""

import json
import secrets

import pyarrow.parquet as pq
import sqlalchemy as sa
from redis import Redis

from noria_pipelines.buckets import open_bucket
from noria_pipelines.sources import catalogue, outbox, pulling
from noria_pipelines.sources.lookup import get_source
from noria_pipelines.sources.packs import packed
from noria_pipelines.sources.records import NewSource, Push


def add(context, name="in", **spec):
    return get_source(context, catalogue.add_source(context, NewSource(name=name, **spec)).code)


def records(context, source):
    return [row for part in packed(context, source)[1] for row in pq.read_table(part).to_pylist()]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


class Outside:
    """Its records have the columns `id` and `code`."""

    def pull(self):
        return pulling.pull(self.context, self.source)

    def ids(self):
        return [row["id"] for row in records(self.context, self.source)]


class Folder(Outside):
    def __init__(self, context, request):
        self.context, self.folder = context, request.getfixturevalue("tmp_path")
        self.source = add(context, address=str(self.folder), out=str(self.folder / "_out"), settle_s=0)

    def give(self, *rows):
        (self.folder / f"{rows[0]['id']}.jsonl").write_bytes(lines(rows))

    def written(self):
        files = sorted(self.folder.glob("_out/*"))
        return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


class S3(Outside):
    def __init__(self, context, request):
        bucket = request.getfixturevalue("s3_server")
        self.context, self.s3, self.url = context, open_bucket(bucket), f"{bucket.url}/{secrets.token_hex(4)}"
        place = bucket.model_dump(include={"endpoint", "region", "access_key"})
        self.source = add(context, address=self.url, out=f"{self.url}-out", secret=bucket.secret_key, **place)

    def give(self, *rows):
        self.s3.pipe_file(f"{self.url}/{rows[0]['id']}.jsonl", lines(rows))

    def written(self):
        files = self.s3.find(f"{self.url}-out")
        return [json.loads(line) for file in files for line in self.s3.cat_file(file).splitlines()]


class Sql(Outside):
    def __init__(self, context, request):
        self.context, self.url = context, request.getfixturevalue("postgresql")()
        self.engine = sa.create_engine(self.url, poolclass=sa.NullPool)
        self.run("create table t (id int, code text, at timestamptz default '2024-01-01 12:00Z')")
        self.source = add(
            context, address=self.url, query="select id, code from t", cursor="id", out="scored"
        )

    def run(self, statement, *rows):
        with self.engine.begin() as connection:
            result = connection.execute(sa.text(statement), list(rows) or None)
            return list(map(dict, result.mappings())) if result.returns_rows else None

    def give(self, *rows):
        self.run("insert into t values (cast(:id as int), :code)", *rows)

    def written(self):
        rows = self.run("select * from scored order by noria_key")
        return [{name: cell for name, cell in row.items() if name != "noria_key"} for row in rows]


class Stream(Outside):
    def __init__(self, context, request):
        url, self.stream = request.getfixturevalue("redis_url"), secrets.token_hex(4)
        self.context, self.redis = context, Redis.from_url(url, decode_responses=True)
        self.source = add(context, address=url, stream=self.stream, out=f"{self.stream}-out")

    def give(self, *rows):
        for row in rows:
            self.redis.xadd(self.stream, row)

    def written(self):
        return [fields for _, fields in self.redis.xrange(f"{self.stream}-out")]


class Pushes(Outside):
    """A producer that sends all of its pushes again at each pull."""

    def __init__(self, context, request):
        self.context, self.source, self._pushes = context, add(context), []

    def give(self, *rows):
        self._pushes.append(Push(key=rows[0]["id"], rows=rows))

    def pull(self):
        for push in self._pushes:
            pulling.push_records(self.context, "in", push)

    def written(self):
        return outbox.read_results(self.context, "in", outbox.After()).rows

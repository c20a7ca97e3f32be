import os
import sqlite3
from contextlib import closing, contextmanager
from uuid import uuid4

import duckdb
import pytest
from sqlalchemy import make_url

from nexus_assets_tests.stores import servers

SERVERS = [pytest.param(kind, marks=pytest.mark.servers) for kind in ("postgresql", "mysql")]
on_servers = pytest.mark.parametrize("database", SERVERS, indirect=True)


class Database:
    """An empty database, reached through its own driver."""

    def __init__(self, url):
        self.url = make_url(url)
        self.kind = self.url.get_backend_name()

    @property
    def address(self):
        return self.url.render_as_string(hide_password=False)

    def run(self, *statements):
        with self._cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)

    def rows(self, select):
        with self._cursor() as cursor:
            cursor.execute(select)
            return [tuple(row) for row in cursor.fetchall()]

    @contextmanager
    def _cursor(self):
        url = self.url
        if self.kind == "postgresql":
            from adbc_driver_postgresql.dbapi import connect

            connection = connect(self.address, autocommit=True)
        elif self.kind == "mysql":
            from pymysql import connect

            connection = connect(**url.translate_connect_args(username="user"), autocommit=True)
        elif self.kind == "sqlite":
            connection = sqlite3.connect(url.database, isolation_level=None)
        else:
            connection = duckdb.connect(url.database)
        with closing(connection), closing(connection.cursor()) as cursor:
            yield cursor


@pytest.fixture(scope="session")
def postgresql():
    with servers.postgres() as url:
        yield Database(f"{url}/postgres")


@pytest.fixture(scope="session")
def mysql():
    with servers.mariadb() as url:
        yield Database(url)


@pytest.fixture(scope="session")
def minio():
    with servers.minio() as variables:
        yield variables


@pytest.fixture(params=["sqlite", pytest.param("duckdb", marks=pytest.mark.slow), *SERVERS])
def database(request, project, tmp_path):
    """The project's database `app`, whose URL is in its `.env`."""
    if request.param in ("sqlite", "duckdb"):
        made = Database(f"{request.param}:///{tmp_path}/app.db")
    else:
        server, name = request.getfixturevalue(request.param), f"db_{uuid4().hex}"
        server.run(f"create database {name}")
        made = Database(server.url.set(database=name))
    project.write(".env", f"APP_URL={made.address}\n").configure(databases={"app": "${APP_URL}"})
    return made


@pytest.fixture
def relay(database, project):
    """Stands between the project and its database."""
    with closing(servers.Relay(database.url.port)) as made:
        project.write(".env", f"APP_URL={database.url.set(port=made.port).render_as_string(hide_password=False)}\n")
        yield made


class Bucket:
    def __init__(self, variables):
        from s3fs import S3FileSystem

        self.name = uuid4().hex
        self.url = f"s3://{self.name}"
        self.options = {**variables, "AWS_ALLOW_HTTP": "true"}
        self.store = S3FileSystem(
            key=variables["AWS_ACCESS_KEY_ID"],
            secret=variables["AWS_SECRET_ACCESS_KEY"],
            endpoint_url=variables["AWS_ENDPOINT_URL"],
            use_listings_cache=False,
        )
        self.store.mkdir(self.name)

    def write(self, path, content):
        self.store.pipe(f"{self.name}/{path}", content if isinstance(content, bytes) else content.encode())


@pytest.fixture
def bucket(minio, monkeypatch):
    """An empty bucket. Every S3 client in the process is given the test server and its keys, and nothing else."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {**minio, "AWS_CONFIG_FILE": os.devnull, "AWS_SHARED_CREDENTIALS_FILE": os.devnull}.items():
        monkeypatch.setenv(name, value)
    return Bucket(minio)

"""Connect to one of the project's `databases`, with errors that name it and never its password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sa

from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError
from nexus_assets.fingerprints import fingerprint
from nexus_assets.stores.alchemy import Alchemy, MySql
from nexus_assets.stores.connection import Connection
from nexus_assets.stores.duckdb_file import DuckFile
from nexus_assets.stores.environment import driver, variables, without_secrets
from nexus_assets.stores.postgresql import Postgres

_FILE_KINDS = ("sqlite", "duckdb")
_SECRET_OPTION = re.compile("pass|pwd|secret|token|key", re.IGNORECASE)


def database_url(project: Project, name: str) -> sa.URL:
    """The URL with its `${VARIABLES}` filled in. Printing it hides the password."""
    known, place = variables(project.root), f"database {name}"

    def value(found: re.Match[str]) -> str:
        if found[1] not in known:
            raise NexusError(f"{found[1]} is not set, in the environment or in the project's .env", place=place)
        is_password = found.string[found.end() :].startswith("@")
        return quote(known[found[1]], safe="") if is_password else known[found[1]]

    text = re.sub(r"\$\{(\w+)\}", value, project.settings.databases[name]).strip()
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise NexusError("not a URL such as postgresql://user:password@host/name", place=place) from None
    if url.get_backend_name() in _FILE_KINDS:
        return url.set(database=str(project.root / Path(url.database or "").expanduser()))
    # The rest of such a password would be taken for the host, which messages show.
    if text.count("@") > 1:
        raise NexusError("write an @ in the user's name or password as %40", place=place)
    return url


def database_file(project: Project, name: str) -> Path | None:
    """None for a database on a server."""
    url = database_url(project, name)
    return Path(url.database or "") if url.get_backend_name() in _FILE_KINDS else None


def database_id(project: Project, name: str) -> str:
    """Changes when the name leads to another database, but not with the credentials or the project's folder."""
    url = database_url(project, name)
    options = sorted((key, value) for key, value in url.query.items() if not _SECRET_OPTION.search(key))
    database = (url.database or "").removeprefix(str(project.root))
    return fingerprint(url.get_backend_name(), url.host, url.port, database, options)


@contextmanager
def connect(project: Project, name: str, *, is_read_only: bool = True) -> Iterator[Connection]:
    url, place = database_url(project, name), f"database {name}"
    secrets = [url.password, *(str(value) for key, value in url.query.items() if _SECRET_OPTION.search(key))]
    try:
        connection = _open(project, url, is_read_only, place)
    except NexusError:
        raise
    # Each driver has errors of its own, and none that comes before a query can hold data.
    except Exception as error:
        raise NexusError(f"cannot connect: {without_secrets(error, secrets)}", place=place) from None
    try:
        yield connection
    except connection.errors as error:
        cause = f"{'reading' if is_read_only else 'writing'} failed: {{}}"
        raise NexusError(cause, place=place, values=[without_secrets(error, secrets)]) from None
    finally:
        with suppress(*connection.errors):
            connection.close()


def _open(project: Project, url: sa.URL, is_read_only: bool, place: str) -> Connection:
    kind = url.get_backend_name()
    if kind in ("postgresql", "postgres"):
        return Postgres(driver("adbc_driver_postgresql.dbapi", "postgresql", place), url, is_read_only)
    if kind in ("mysql", "mariadb"):
        driver("pymysql", "mysql", place)
        return MySql(url, is_read_only)
    if kind in _FILE_KINDS:
        return _open_file(project, kind, Path(url.database or ""), is_read_only, place)
    try:
        return Alchemy(url)
    except (sa.exc.NoSuchModuleError, ImportError):
        package = {"snowflake": "snowflake-sqlalchemy", "bigquery": "sqlalchemy-bigquery"}.get(kind)
        advice = f"Run: pip install {package}" if package else "Install its SQLAlchemy dialect."
        raise NexusError(f"no driver for {kind}:// is installed. {advice}", place=place) from None


def _open_file(project: Project, kind: str, path: Path, is_read_only: bool, place: str) -> Connection:
    if path.resolve() == project.database.resolve():
        raise NexusError("it is the project's own warehouse. Name another file.", place=place)
    if is_read_only and not path.is_file():
        raise NexusError(f"there is no file {path}", place=place)
    address = sa.URL.create(
        "sqlite", database=path.as_uri(), query={"mode": "ro" if is_read_only else "rwc", "uri": "1"}
    )
    return DuckFile(path, is_read_only) if kind == "duckdb" else Alchemy(address)

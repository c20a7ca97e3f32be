"""Read from PostgreSQL and deliver to it, beside Parquet and a bare COPY. It starts a server of its own."""

import resource
import subprocess
import time

import duckdb
import yaml
from adbc_driver_postgresql.dbapi import connect

from nexus_assets.config.project import load_project
from nexus_assets.delivery import deliver
from nexus_assets.sources.places.database import copy_rows
from nexus_assets_tests.benchmarks import routes
from nexus_assets_tests.benchmarks.timing import apart, nexus, report
from nexus_assets_tests.stores.servers import postgres


def compare(root, size):
    with postgres() as server:
        url = f"{server}/postgres"
        parquet, served = apart(routes.write, root / "parquet", "parquet", size), root / "served"
        apart(_load, url, parquet)
        served.mkdir()
        _configure(served, parquet, url)
        base = report(f"{size:,} rows from Parquet", nexus(parquet, "build"))
        report("from PostgreSQL", nexus(served, "build"), base, "Parquet")
        report("nothing changed", nexus(served, "build"))
        for copies in (1, 5):
            peak = apart(_fetch, served, f"select contacts.* from contacts, generate_series(1, {copies})")
            print(f"{f'peak memory of fetching {copies * size:,} rows':52}{peak:8.2f} GB")

        _configure(served, parquet, url, [{"name": "mart", "database": "app", "tables": "entities"}])
        first = apart(_deliver, served, "first delivery")
        print(f"{'':52}{first / apart(_bare_copy, url, served):8.2f} x that")
        _run(url, """update contacts set "Title" = 'New', "Modified" = '2030-01-01' where right("Id", 9)::int < 1000""")
        _configure(served, parquet, url)
        nexus(served, "build")
        _configure(served, parquet, url, [{"name": "mart", "database": "app", "tables": "entities"}])
        apart(_deliver, served, "after 1,000 contacts change")


def _configure(root, like, url, destinations=()):
    settings = yaml.safe_load((like / "nexus.yaml").read_text())
    [mapping] = settings["sources"][0]["mappings"]
    del mapping["files"]
    mapping |= {"database": "app", "table": "contacts"}
    settings |= {"databases": {"app": url}, "destinations": list(destinations)}
    (root / "nexus.yaml").write_text(yaml.safe_dump(settings))


def _run(url, *statements):
    subprocess.run(["psql", url, "--quiet", *(f"--command={each}" for each in statements)], check=True)


def _load(url, project):
    with connect(url, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.adbc_ingest("contacts", duckdb.sql(f"from '{project}/sources/contacts.parquet'").to_arrow_reader())
    _run(url, "vacuum analyze contacts")


def _fetch(root, query):
    project = load_project(root)
    rows = project.settings.sources[0].mappings[0].database_rows.model_copy(update={"table": None, "query": query})
    copy_rows(project, rows, root / "fetched.parquet")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def _deliver(root, label):
    project, started, cpu = load_project(root), time.perf_counter(), time.process_time()
    [table] = deliver(project, project.settings.destinations[0])
    seconds = time.perf_counter() - started
    print(f"{f'{label}: {table.written:,} written':52}{seconds:8.2f} s {time.process_time() - cpu:8.2f} s CPU")
    return seconds


def _bare_copy(url, root):
    """psql loads the same rows from a CSV file that is already written."""
    _run(url, "create table bare (like entities)", "alter table bare drop column _nexus_row")
    duckdb.connect(root / "nexus.duckdb", read_only=True).sql("from entities").write_csv(str(root / "entities.csv"))
    started = time.perf_counter()
    _run(url, rf"\copy bare from '{root}/entities.csv' (format csv, header)")
    print(f"{'a bare COPY':52}{(seconds := time.perf_counter() - started):8.2f} s")
    return seconds

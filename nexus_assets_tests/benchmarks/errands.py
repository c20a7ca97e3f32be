"""The work round a build: drafting a project, the sensor's look at its files, deliveries and exports."""

import json
import time

import yaml

from nexus_assets.config.project import load_project
from nexus_assets.orchestration.automation import _state
from nexus_assets_tests.benchmarks import routes
from nexus_assets_tests.benchmarks.timing import apart, nexus, report


def measure(root, size):
    crm = apart(routes.write, root / "crm", "csv", size)
    report(f"nexus init, a CSV of {size:,} rows", nexus(root, "init", "from_csv", crm / "sources"))
    _write_loads(root / "few" / "users", 500)
    report("nexus init, 500 loads", nexus(root, "init", "from_loads", root / "few"))
    _write_loads(root / "from_loads" / "sources" / "users", 50_000)
    project, started = load_project(root / "from_loads"), time.perf_counter()
    _state(project)
    print(f"{'the sensor looks at 50,000 files':52}{time.perf_counter() - started:8.2f} s")

    nexus(crm, "build")
    for file_format in ("parquet", "csv"):
        report(f"nexus export, {file_format}", nexus(crm, "export", root / file_format, "--format", file_format))
    places = {"sqlite": {"database": "sqlite"}, "duckdb": {"database": "duckdb"}, "parquet": {"files": "out"}}
    settings = yaml.safe_load((crm / "nexus.yaml").read_text()) | {
        "databases": {kind: f"{kind}:///mart.{kind}" for kind in ("sqlite", "duckdb")},
        "destinations": [{"name": name, "tables": "entities", **place} for name, place in places.items()],
    }
    (crm / "nexus.yaml").write_text(yaml.safe_dump(settings))
    for name in places:
        report(f"nexus deliver, {name}", nexus(crm, "deliver", name))
        report("again, with nothing changed", nexus(crm, "deliver", name))


def _write_loads(folder, count):
    """As dlt names its files."""
    folder.mkdir(parents=True, exist_ok=True)
    for load in range(count):
        rows = ({"id": number, "email": f"user{number}@shop.example"} for number in range(load * 5, load * 5 + 5))
        (folder / f"{1740808800 + load}.123.a1b2.jsonl").write_text("\n".join(map(json.dumps, rows)))

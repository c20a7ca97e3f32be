"""Time the real commands beside the yardstick.

    python -m nexus_assets_tests.benchmarks SCENARIO... [--events N]

Run it on an idle machine, and read the ratios rather than the seconds.
"""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from nexus_assets.packaged import packaged
from nexus_assets_tests.benchmarks import own_models, questions, routes, workload
from nexus_assets_tests.benchmarks.timing import apart, dagster, nexus, report, unbuilt, yardstick
from nexus_assets_tests.benchmarks.workload import Workload

SHAPES = {
    "another seed": {"seed": 7},
    "rows in random order": {"shuffled": True},
    "CSV": {"format": "csv"},
    "JSON Lines": {"format": "jsonl"},
    "5,000 files": {"files": 1250},
    "500 traits": {"traits": 500},
    "30 entity types": {"types": 28},
    "20 sources": {"sources": 20},
    "very skewed activity": {"skew": 12},
}


def first(root, plain):
    """A first build through Dagster."""
    apart(workload.write, root, plain)
    base = report("yardstick", yardstick(root))
    return base, report("first build, through Dagster", dagster(root), base)


def life(root, plain):
    """A first build; the same with scoring; then small batches, no change, and queries."""
    base, unscored = first(root, plain)
    scored = replace(plain, scoring=True)
    workload.configure(root, scored)
    report("first build with scoring", dagster(unbuilt(root)), unscored, "without")
    for batch in (1, 2, 3):
        apart(workload.write, root, scored, batch)
        report("10,000 new events", nexus(root, "build"), base)
    report("nothing changed", nexus(root, "build"))
    report("nothing changed, through Dagster", dagster(root))
    questions.time_commands(root)
    questions.time_pages(root)
    report("nexus export", nexus(root, "export", root / "exported"), base)


def corrections(root, plain):
    """A merge, a full refresh and an erasure, then builds of a project that has erased someone."""
    scored = replace(plain, scoring=True)
    apart(workload.write, root, scored)
    base = report("first build", nexus(root, "build"))
    report("nexus merge", nexus(root, "merge", questions.ONE, questions.OTHER))
    report("full refresh", nexus(root, "build", "--full-refresh"), base, "the first")
    report("nexus erase", nexus(root, "erase", questions.ONE, "--yes"), base, "the first")
    apart(workload.write, root, scored, 1)
    report("10,000 new events, after it", nexus(root, "build"))
    report("full refresh, after it", nexus(root, "build", "--full-refresh"), base, "the first")


def spill(root, plain):
    """A first build within `memory_limit: 2GB`."""
    apart(workload.write, root, plain)
    workload.configure(root, plain, memory_limit="2GB")
    base = report("yardstick", yardstick(root))
    report("first build in 2 GB", dagster(root), base)


def batches(root, plain):
    """Whether the file or the time per batch grows over 200 batches of 1,000 events."""
    scored = replace(plain, scoring=True)
    apart(workload.write, root, scored)
    nexus(root, "build")
    timings = []
    for batch in range(1, 201):
        workload.write(root, scored, batch, 1000)
        timings.append(nexus(root, "build"))
        if batch in (10, 50, 100, 150, 200):
            size = (root / "nexus.duckdb").stat().st_size / 1e6
            report(f"after {batch} batches: {size:,.0f} MB", sorted(timings[-9:], key=lambda each: each.cpu_seconds)[4])


def dirty(root, plain):
    """A junk phone, shared devices and a long chain, against clean data."""
    apart(workload.write, root / "clean", plain)
    apart(workload.write, root / "dirty", replace(plain, dirty=True))
    clean = report("clean", nexus(root / "clean", "build"))
    report("dirty", nexus(root / "dirty", "build"), clean, "clean")


def shapes(root, plain):
    """The same amount of data in other shapes, each beside its own yardstick."""
    for name, changes in {"plain": {}, **SHAPES}.items():
        apart(workload.write, root / name, replace(plain, scoring=True, **changes))
        report(name, dagster(root / name), yardstick(root / name))
        shutil.rmtree(root / name)


def crowd(root, _):
    """Scoring one event at which everyone belongs to one group."""
    for size in (5_000, 50_000):
        (folder := root / str(size)).mkdir()
        (folder / "guests.csv").write_text("guest\n" + "".join(f"g{number}\n" for number in range(size)))
        (folder / "nexus.yaml").write_text("""
            sources:
              - name: fair
                mappings:
                  - files: guests.csv
                    as_of: 2024-05-01
                    event: {name: fair, id: _file}
                    entities:
                      guest: {type: person, identifiers: {user_id: guest}}
                      host: {type: group, identifiers: {group_id: {value: host}}}
                    relationships: [{a: guest, b: host, type: membership}]""")
        report(f"one event with {size:,} participants", nexus(folder, "build"))


def ways_in(root, _):
    """Each kind of mapped file and each connector, at a usual size and at ten times that."""
    report("start-up: a mapped CSV of 10 rows", nexus(apart(routes.write, root / "tiny", "csv", 10), "build"))
    for route, usual in routes.USUAL_SIZES.items():
        small, large = (apart(routes.write, root / f"{route}{size}", route, size) for size in (usual, usual * 10))
        base = report(f"{route}, {usual:,}", nexus(small, "build"))
        report(f"{route}, {usual * 10:,}", nexus(large, "build"), base, "a tenth of it")
        if route == "csv":
            report("yardstick on that CSV", yardstick(large))


def holds(root, plain):
    """What holds and the summary of changes add to builds of the web product, and of a tenth as many CRM contacts."""
    from nexus_assets_tests.benchmarks.holds import report_shares

    apart(workload.write, root / "web", plain)
    report_shares("web: first build", root / "web")
    apart(workload.write, root / "web", plain, 1)
    report_shares("web: 10,000 new events", root / "web")
    report_shares("web: full refresh", root / "web", full_refresh=True)
    report_shares("CRM: first build", apart(routes.write, root / "crm", "csv", plain.events // 10))
    larger = apart(routes.write, root / "larger", "csv", plain.events // 10 * 101 // 100)
    shutil.copytree(larger, root / "crm", dirs_exist_ok=True)
    report_shares("CRM: exported again, 1% larger", root / "crm")


def models(root, plain):
    """A plan; then a SQL, a Python and a dbt model, each added in turn and followed by a small batch."""
    own_models.time_models(root, plain)


def demo(root, _):
    """The demo, against a Dagster run of one empty asset."""
    (root / "empty.py").write_text("import dagster as dg\n\n\n@dg.asset\ndef empty(): ...\n")
    base = report("one empty asset", dagster(root, "-f", "empty.py", "--select", "empty"))
    shutil.copytree(packaged("data"), root / "demo")
    report("the demo, through Dagster", dagster(unbuilt(root / "demo")), base, "an empty asset")
    report("the demo, with nexus build", nexus(unbuilt(root / "demo"), "build"))


def dbt(root, _):
    """The dbt example."""
    shutil.copytree(Path(__file__).parents[2] / "examples" / "dbt", root / "example")
    report("first build, through Dagster", dagster(unbuilt(root / "example")))
    report("nothing changed", nexus(root / "example", "build"))


def components(*_):
    """Connected components, against Splink's clustering of the same links. Needs `pip install splink`."""
    from nexus_assets_tests.benchmarks.graphs import compare

    compare()


def matching(root, plain):
    """As many CRM rows as --events, matched beside Splink; then 1,000 changed. Needs `pip install splink`."""
    from nexus_assets_tests.benchmarks.matching import compare

    compare(root, plain.events)


def postgresql(root, plain):
    """As many CRM rows as --events, from PostgreSQL and back to it. Needs the `postgresql` extra and the server."""
    from nexus_assets_tests.benchmarks.databases import compare

    compare(root, plain.events)


def errands(root, plain):
    """`nexus init`, the sensor, `nexus export` and deliveries to files, with as many CRM rows as --events."""
    from nexus_assets_tests.benchmarks.errands import measure

    measure(root, plain.events)


if __name__ == "__main__":
    scenarios = {
        each.__name__: each
        for each in (first, life, corrections, spill, batches, dirty, shapes, crowd, ways_in, demo, dbt, components)
    } | {"holds": holds, "matching": matching, "models": models, "postgresql": postgresql, "errands": errands}
    listing = "\n".join(f"  {name:12}{each.__doc__}" for name, each in scenarios.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=listing, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenarios", nargs="+", choices=scenarios, metavar="SCENARIO")
    parser.add_argument("--events", type=int, default=1_000_000)
    options = parser.parse_args()
    for chosen in options.scenarios:
        print(f"{chosen}: {scenarios[chosen].__doc__}", flush=True)
        with TemporaryDirectory() as scratch:
            apart(scenarios[chosen], Path(scratch), Workload(events=options.events))

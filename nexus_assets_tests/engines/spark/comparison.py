"""Compare the results of two projects, row for row.

python -m nexus_assets_tests.engines.spark.comparison ONE OTHER
"""

import sys

from nexus_assets.config.project import load_project
from nexus_assets.engines.access import open_results
from nexus_assets.quoting import quote

TIMES_OF_RUNS = ("_last_calculated", "logged_at")


def result_names(db):
    found = db.execute("select table_name from information_schema.tables where table_schema = 'main'").fetchall()
    return sorted(name for (name,) in found if not name.startswith("nexus_"))


def fingerprint(db, name):
    """A table's columns with their types, how many rows it has, and a sum of the rows' MD5s."""
    columns = [(column, kind) for column, kind, *_ in db.execute(f"describe {quote(name)}").fetchall()]
    row = ", ".join(quote(column) for column, _ in columns if column not in TIMES_OF_RUNS)
    select = f"select count(*), sum(md5_number_lower(to_json(row({row})))) from {quote(name)}"
    return columns, *db.execute(select).fetchall()[0]


def fingerprints(root):
    with open_results(load_project(root)) as db:
        return {name: fingerprint(db, name) for name in result_names(db)}


def main():
    one, other = map(fingerprints, sys.argv[1:3])
    for name in sorted(one | other):
        print(f"{'same' if one.get(name) == other.get(name) else 'DIFFERS':8}{(one | other)[name][1]:>12,} {name}")
    return one != other


if __name__ == "__main__":
    sys.exit(main())

"""Small projects for tests: a few rows in, a build, a few rows out."""

import csv
import os
import shutil
from itertools import count

import yaml

from nexus_assets.config.project import load_project
from nexus_assets.drafting.folder import BUILT
from nexus_assets.engines.access import open_results
from nexus_assets.runtime.build import build

HEADERS = {
    "events": "event_id occurred_at event_name event_type value",
    "entity_identifiers": "event_id edge_id entity_type identifier_type identifier_value role occurred_at",
    "entity_traits": "event_id entity_type identifier_type identifier_value trait_name trait_value occurred_at",
    "relationship_declarations": (
        "event_id entity_a_type entity_a_identifier_type entity_a_identifier entity_a_role "
        "entity_b_type entity_b_identifier_type entity_b_identifier entity_b_role "
        "relationship_type relationship_direction is_active is_primary occurred_at"
    ),
    "touchpoints": "event_id occurred_at channel utm_source utm_medium utm_campaign click_id",
}
_GROUP_TYPES = ("domain", "group_id")
_numbers = count(1)


def identifier(text):
    """`email:a@x.org` as (entity type, type, value). Write `task/key:T-1` for other types than person and group."""
    name, _, value = text.partition(":")
    entity_type, _, name = name.rpartition("/")
    return entity_type or ("group" if name in _GROUP_TYPES else "person"), name, value


def _named(text, columns=("entity_type", "identifier_type", "identifier_value")):
    return dict(zip(columns, identifier(text), strict=True))


def record(*identifiers, at=None, event=None, role=None, edge=None):
    """Identifier rows that say "these are one entity"."""
    shared = {"event_id": event, "edge_id": edge or f"edge{next(_numbers)}", "role": role, "occurred_at": at}
    return [("entity_identifiers", shared | _named(each)) for each in identifiers]


def trait(subject, name, value, at=None, event=None):
    row = {"trait_name": name, "trait_value": value, "occurred_at": at, "event_id": event}
    return [("entity_traits", _named(subject) | row)]


def declaration(a, b, kind, at=None, event=None, **columns):
    row = {"relationship_type": kind, "occurred_at": at, "event_id": event, **columns}
    for end, text in (("a", a), ("b", b)):
        row |= _named(text, [f"entity_{end}_{part}" for part in ("type", "identifier_type", "identifier")])
    return [("relationship_declarations", row)]


def event(event_id, at, name="happened", kind=None, value=None):
    row = {"event_id": event_id, "occurred_at": at, "event_name": name, "event_type": kind, "value": value}
    return [("events", row)]


def touchpoint(event_id, at, **columns):
    return [("touchpoints", {"event_id": event_id, "occurred_at": at, **columns})]


class Folder:
    """A project folder. `put` declares its own sources, and `configure` sets everything else."""

    def __init__(self, root):
        self.root = root
        self._settings = {}
        self._fed = []
        root.mkdir(parents=True, exist_ok=True)
        self.configure()

    def configure(self, **settings):
        self._settings |= settings
        fed = [
            {"name": name, "tables": {table: f"{name}/{table}/*.csv" for table in self._tables(name)}}
            for name in self._fed
        ]
        sources = [each for each in fed if each["tables"]] + self._settings.get("sources", [])
        self.write("nexus.yaml", yaml.safe_dump(self._settings | {"sources": sources}, sort_keys=False))
        return self

    def write(self, path, content):
        file = self.root / path
        before = file.stat().st_mtime_ns if file.exists() else 0
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        # File times tick more slowly than tests write.
        os.utime(
            file,
            ns=(before + 1,) * 2 if file.stat().st_mtime_ns <= before else (file.stat().st_mtime_ns,) * 2,
        )
        return self

    def copy_unbuilt(self, example):
        """Take an example project's files, without whatever a build in the checkout has left among them."""
        shutil.copytree(example, self.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(*BUILT))
        return self

    def put(self, *groups, file="1", source="app"):
        """Make these rows, from `record`, `trait` and the like, the whole of one batch of files."""
        for table, header in HEADERS.items():
            rows = [row for group in groups for name, row in group if name == table]
            path = self.root / source / table / f"{file}.csv"
            path.unlink(missing_ok=True)
            if rows:
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("w", newline="", encoding="utf-8") as stream:
                    writer = csv.DictWriter(stream, header.split())
                    writer.writeheader()
                    writer.writerows(rows)
        if source not in self._fed:
            self._fed.append(source)
        return self.configure()

    def remove(self, file, source="app"):
        return self.put(file=file, source=source)

    def build(self, **options):
        self.outcome = build(load_project(self.root), **options)
        return self

    def connect(self):
        return open_results(load_project(self.root))

    def rows(self, sql):
        with self.connect() as db:
            return db.execute(sql).fetchall()

    def value(self, sql):
        [(value,)] = self.rows(sql)
        return value

    def ids(self):
        """Each identifier's entity id, by `type:value`."""
        return dict(
            self.rows(
                "select identifier_type || ':' || identifier_value, entity_id from entity_identifiers_to_entity_id"
            )
        )

    def groups(self):
        """The entities, each as its identifiers in order, joined by spaces."""
        found = self.rows("""
            select string_agg(
                identifier_type || ':' || identifier_value, ' ' order by identifier_type, identifier_value
            )
            from entity_identifiers_to_entity_id group by entity_id order by 1""")
        return [names for (names,) in found]

    def _tables(self, source):
        return [table for table in HEADERS if any((self.root / source / table).glob("*.csv"))]

"""Whatever happens to the files and the config, the results equal those of a build from nothing."""

import random
import shutil
from collections import Counter
from functools import partial

import pytest

from nexus_assets.compiler import planning
from nexus_assets.quoting import quote
from nexus_assets_tests.engines.spark.awkward import erase
from nexus_assets_tests.projects import Folder, declaration, event, record, touchpoint, trait

HISTORY_OF_RUNS = {"resolution_log", "entity_id_aliases"}
CONFIGS = [
    {"identifiers": {"phone": {"max_shared": 1}}},
    {"identifiers": {"crm_id": {"strength": "key"}, "email": {"limit": 2}}},
    {"identifiers": {"anonymous_id": {"block": ["c1"]}}},
    {"traits": {"plan": {"rule": "earliest"}, "name": {"rule": "most_frequent"}}},
    {"traits": {"plan": {"rule": "source_priority", "sources": ["crm", "app"]}}},
    {"traits": {"plan": {"rule": "max"}, "name": {"rule": "list"}}},
    {"relationship_types": {"membership": {"exclusive": "a"}, "knows": {"primary_for": "b"}}},
    {"entity_types": {"person": {}, "group": {"resolve": False}}},
    {"entity_types": ["person", "group"], "relationship_recency_decay": 0.9},
]
MAPPING = {
    "deleted": "gone",
    "entities": {
        "contact": {"type": "person", "identifiers": {"crm_id": "id", "email": "email"}, "traits": {"plan": "plan"}},
        "firm": {"type": "group", "identifiers": {"domain": "firm"}},
    },
    "relationships": [{"type": "membership", "a": "contact", "b": "firm"}],
}
NAMES = ["Ann Lee", "Annie Lee", "Ben Lee"]
PEOPLE = "from entity_identifiers_to_entity_id where entity_type = 'person'"


class World:
    """Random rows over few enough values that they merge, conflict, repeat and span files."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def person(self):
        name, pattern, size = self.random.choice(
            [
                ("user_id", "u{}", 9),
                ("email", "e{}@x.org", 14),
                ("email", "info@x{}.org", 2),
                ("email", "g+{}@gmail.com", 3),
                ("crm_id", "k{}", 9),
                ("phone", "+1202555010{}", 3),
                ("anonymous_id", "c{}", 12),
            ]
        )
        return f"{name}:{pattern.format(self.random.randint(1, size))}"

    def group(self):
        return self.random.choice(["domain:f{}.org", "domain:eu.f{}.org", "group_id:g{}"]).format(
            self.random.randint(1, 4)
        )

    def rows(self):
        pick = self.random.choice
        at = pick([None, *(f"2024-0{month}-01 00:00:00" for month in range(1, 8))])
        event_id = pick([None, *(f"v{number}" for number in range(10))])
        someone = pick([self.person, self.person, self.group])
        kind = self.random.random()
        if kind < 0.55:
            edge = pick([None, None, None, f"spans{self.random.randrange(3)}"])
            members = [someone() for _ in range(pick([1, 2, 2, 3]))]
            return record(*members, at=at, event=event_id, role=pick(["a", "b"]), edge=edge)
        if kind < 0.7:
            return trait(someone(), pick(["plan", "name", "name", "rare"]), pick(NAMES), at, event_id)
        if kind < 0.87:
            other, name = pick([(self.group(), "membership"), (self.person(), "knows")])
            direction = pick(["a_to_b", "a_to_b", "bidirectional"])
            active = pick(["true", "true", "false"])
            return declaration(
                self.person(), other, name, at, event_id, relationship_direction=direction, is_active=active
            )
        when = at or "2024-09-01 00:00:00"
        if kind < 0.9:
            return touchpoint(event_id or "v0", when, channel=pick(["ads", "mail"]))
        return event(event_id or "v0", when, pick(["bought", "seen"]), pick(["email", "meeting", None]))


def contents(project):
    """Every result table, with each entity id replaced by the entity's identifiers and other ids left out."""
    names = dict(
        project.rows("""
            select entity_id, entity_type || list_sort(list(identifier_type || ':' || identifier_value))::varchar
            from entity_identifiers_to_entity_id group by entity_id, entity_type""")
    )
    tables = project.rows("""
        select table_name, list(column_name order by column_index) from duckdb_columns()
        where database_name = 'nexus' and schema_name = 'main' and not starts_with(table_name, 'nexus_')
        group by 1""")
    found = {}
    with project.connect() as db:
        for table, columns in tables:
            if table not in HISTORY_OF_RUNS:
                kept = [name for name in columns if not _follows_from_ids(table, name)]
                rows = db.execute(f"select {', '.join(map(quote, kept))} from {table}").fetchall()
                found[table] = kept, Counter(tuple(names.get(value, value) for value in row) for row in rows)
    return found


def _follows_from_ids(table, column):
    is_surrogate = table.startswith("resolved_") and column in ("entity_trait_id", "relationship_declaration_id")
    return is_surrogate or column in ("relationship_id", "_last_calculated")


def assert_equals_a_fresh_build(project, folder):
    shutil.rmtree(folder, ignore_errors=True)
    fresh = Folder(folder)
    shutil.copytree(project.root, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("nexus.duckdb"))
    found, expected = contents(project), contents(fresh.build())
    for table in expected.keys() | found.keys():
        assert found[table] == expected[table], table


class History:
    """A project that goes through random changes of every kind."""

    def __init__(self, project, seed):
        self.project, self.world = project, World(seed)
        self.random, self.pick = self.world.random, self.world.random.choice
        self.files = {(source, "0"): [self.world.rows() for _ in range(20)] for source in ("app", "crm")}
        self.contacts = {folder: {} for folder in ("exports", "snapshots")}
        for (source, name), rows in self.files.items():
            project.put(*rows, file=name, source=source)
        self.export("exports")
        self.export("snapshots")
        mappings = [
            MAPPING | {"files": "exports/*.csv", "occurred_at": "at", "event": {"name": "updated"}},
            MAPPING | {"files": "snapshots/*.csv", "snapshot": True},
        ]
        project.configure(attribution={"conversions": ["bought"]}, sources=[{"name": "hr", "mappings": mappings}])

    def changes(self):
        """Each kind once, in a random order. The caller builds after each."""
        changes = [
            *(partial(self.edit_tables, how) for how in ("add", "edit", "delete", "add by type")),
            *(partial(self.export, folder) for folder in self.contacts),
            lambda: self.project.configure(**self.pick(CONFIGS)),
            self.override,
            self.erase,
        ]
        self.random.shuffle(changes)
        return changes

    def edit_tables(self, how):
        place = self.pick(["app", "crm"]), self.pick("012")
        kept = [] if how == "delete" else self.files.get(place, [])
        kept = [rows for rows in kept if how != "edit" or self.random.random() < 0.8]
        self.files[place] = kept + [self.world.rows() for _ in range(0 if how == "delete" else self.pick([1, 3, 10]))]
        self.project.put(*self.files[place], file=place[1], source=place[0])
        if how == "add by type":
            self.project.build(entity_types=[self.pick(["person", "group"])], accept=True)

    def export(self, folder):
        """Contacts that come, go and change. The file's date may be later, earlier or that of another file."""
        contacts, number = self.contacts[folder], self.random.randint
        for key in self.random.sample(range(1, 10), 4):
            contacts[key] = (
                f"k{key},e{number(1, 14)}@x.org,{self.pick('xyz')},f{number(1, 4)}.org,2024-0{number(1, 7)}-15,"
                + self.pick("0001")
            )
        del contacts[self.pick(sorted(contacts))]
        text = "\n".join(["id,email,plan,firm,at,gone", *contacts.values()])
        self.project.write(f"{folder}/contacts_2024-0{number(1, 4)}-20.csv", text)

    def override(self):
        """A merge and a separation, of four identifiers so that they cannot contradict each other."""
        people = self.project.rows(f"select identifier_type || ',' || identifier_value {PEOPLE} order by 1")
        a, b, c, d = (each for (each,) in self.random.sample(people, 4))
        header = "action,entity_type,identifier_type_a,identifier_value_a,identifier_type_b,identifier_value_b"
        self.project.write("overrides.csv", f"{header}\nmerge,person,{a},{b}\nseparate,person,{c},{d}\n")

    def erase(self):
        people = self.project.rows(f"select identifier_type || ':' || identifier_value {PEOPLE} order by 1")
        erase(self.project, self.pick(people)[0])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_any_sequence_of_changes_equals_a_build_from_nothing(project, tmp_path, seed):
    history = History(project, seed)
    project.build()
    for change in history.changes():
        change()
        assert_equals_a_fresh_build(project.build(accept=True), tmp_path / "fresh")


def test_an_unchanged_project_is_not_written_again(project):
    project.put(record("user_id:1")).build()
    before = (project.root / "nexus.duckdb").stat()
    assert project.build().outcome.steps == ()
    assert (project.root / "nexus.duckdb").stat().st_ino == before.st_ino


def test_only_the_new_file_is_read_and_only_its_type_resolved(project):
    project.put(record("user_id:1"), record("domain:f.org")).build()
    outcome = project.put(record("user_id:2"), file="2").build().outcome
    assert (outcome.entry.inputs_read, outcome.entry.resolved_types) == (1, {"person"})


def test_editing_a_person_in_a_file_that_also_has_groups_leaves_groups_alone(project):
    firm = record("domain:f.org", "group_id:1")
    project.put(firm, record("user_id:1")).build()
    assert project.put(firm, record("user_id:1", "email:a@f.org")).build().outcome.entry.resolved_types == {"person"}


def test_a_type_that_is_left_out_waits_for_its_own_run(project):
    project.put(record("user_id:1"), declaration("user_id:1", "domain:f.org", "membership"))
    project.build(entity_types=["person"])
    assert project.groups() == ["user_id:1"]
    assert project.value("select count(*) from relationships") == 0

    project.build(entity_types=["group"])
    assert project.groups() == ["domain:f.org", "user_id:1"]
    assert project.value("select count(*) from relationships") == 1
    assert project.outcome.entry.inputs_read == 0


def test_a_moved_project_has_nothing_to_do(project, tmp_path):
    project.put(record("user_id:1")).build()
    project.root = project.root.rename(tmp_path / "it's elsewhere")
    assert project.build().outcome.steps == ()
    assert project.put(record("user_id:2"), file="2").build().groups() == ["user_id:1", "user_id:2"]


def test_a_large_change_works_everything_out_again_from_the_stored_rows(project, monkeypatch):
    before = project.put(record("user_id:1", "email:b@x.org"), record("domain:f.org")).build().ids()
    monkeypatch.setattr(planning, "_FULL_BUILD_BYTES", 1)
    outcome = project.put(record("user_id:1", "email:a@x.org"), file="2").build().outcome
    assert (outcome.entry.inputs_read, outcome.entry.resolved_types) == (1, {"person", "group"})
    assert project.ids() == before | {"email:a@x.org": before["user_id:1"]}

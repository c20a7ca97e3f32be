"""Each person of the demo is erased in turn, from the same build. All but a sample are marked slow."""

import re
from collections import Counter
from random import Random

import pytest

from nexus_assets.packaged import packaged
from nexus_assets_tests.erasure.searching import cells, erased, nexus, own_bytes
from nexus_assets_tests.projects import Folder

PEOPLE = 16
SAMPLE = (0, Random(0).randrange(1, PEOPLE))
VALUES = """
    select entity_id, identifier_value from entity_identifiers_to_entity_id
    union select entity_id, trait_value from entity_trait_history
    union select entity_id, trait_value from computed_traits
    union select entity_id, entity_id from entities"""
SHARED = "select identifier_value from work.identifiers semi join work.record_anchors using (identifier_key)"
# Each row starts with the entities that it is about.
KEPT = {
    "identifiers": "select entity_id, entity_id, identifier_type, identifier_value from resolved_entity_identifiers",
    "traits": "select entity_id, entity_id, trait_name, trait_value from resolved_entity_traits",
    "relationships": "select entity_a_id, entity_b_id, relationship_type, is_active from relationships",
    "events of people": """
        select entity_id, entity_id, role, event_id, event_name, events.occurred_at, value
        from entity_participants inner join events using (event_id) where entity_type = 'person'""",
}


class Demo:
    def __init__(self, root):
        self.project = Folder(root / "demo").copy_unbuilt(packaged("data")).build()
        self._saved = {name: (root / "demo" / name).read_bytes() for name in ("nexus.duckdb", "overrides.csv")}
        # June comes first, and so is in the sample: her address is part of some events' ids.
        june = self.project.ids()["email:june.walker@post.example"]
        people = f"select entity_id from entities where entity_type = 'person' order by entity_id != '{june}', 1"
        self.people = [each for (each,) in self.project.rows(people)]
        self.values, self.shared = self.project.rows(VALUES), {each for (each,) in self.project.rows(SHARED)}
        self.kept = {name: self.project.rows(select) for name, select in KEPT.items()}

    def as_built(self):
        """The sources stay where they are, since a copy of them would be read again."""
        (self.project.root / "suppressions.json").unlink(missing_ok=True)
        for name, content in self._saved.items():
            self.project.write(name, content)
        return self.project

    def values_of(self, person):
        """Those that are no part of anyone else's, nor of the config or a model."""
        others = "\n".join([*(value for owner, value in self.values if owner != person and value), *self.shared])
        files = (*self.project.root.glob("*/*.sql"), *self.project.root.glob("reference/*"))
        made_up = "".join(file.read_text() for file in (*files, self.project.root / "nexus.yaml"))
        theirs = {value for owner, value in self.values if owner == person and value}
        return theirs - set(found(theirs, others + made_up))


def found(values, text):
    text = text.lower()
    patterns = {value: rf"(?<![\w.]){re.escape(value.lower())}(?!\w)" for value in values if value.lower() in text}
    return sorted(value for value, pattern in patterns.items() if re.search(pattern, text))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return Demo(tmp_path_factory.mktemp("people"))


def test_the_search_finds_everyone_before_they_are_erased(demo):
    everything = cells(demo.as_built())
    assert len(demo.people) == PEOPLE
    for person in demo.people:
        assert found(demo.values_of(person), everything) == sorted(demo.values_of(person)) != []


@pytest.mark.parametrize(
    "number", [pytest.param(each, marks=[] if each in SAMPLE else pytest.mark.slow) for each in range(PEOPLE)]
)
def test_nothing_of_theirs_is_left_and_nobody_else_loses_anything(demo, tmp_path, number):
    person, project = demo.people[number], demo.as_built()
    theirs = demo.values_of(person)
    # The two Grace Kims are different people, so the name of one stays when the other goes.
    assert ("found nothing left" in erased(project, person)) == ((person, "Grace") not in demo.values)

    assert nexus(project, "export", str(tmp_path), "--format", "csv").exit_code == 0
    exported = "".join(file.read_text() for file in tmp_path.iterdir())
    assert found(theirs, cells(project) + exported) == []
    written = own_bytes(project).lower()
    # A short value turns up by chance among a file's hashes.
    assert [value for value in theirs if len(value) > 6 and value.lower().encode() in written] == []

    for name, select in KEPT.items():
        others = Counter(row for row in demo.kept[name] if person not in row[:2])
        assert list(others - Counter(project.rows(select))) == [], name

"""A CRM whose exports go wrong."""

import pytest
from click.testing import CliRunner

from nexus_assets.cli.main import main
from nexus_assets.runtime.holds import HeldError

HEADER = "id,email,name,firm,phone"
MONDAY, TUESDAY, WEDNESDAY = (f"crm/contacts_2025-01-0{day}.csv" for day in (6, 7, 8))


def source(id_type="crm_id", name="crm", **options):
    identifiers = {id_type: "id", "email": "email", "phone": "phone"}
    entities = {
        "contact": {"type": "person", "identifiers": identifiers, "traits": {"name": "name"}},
        "firm": {"type": "group", "identifiers": {"domain": "firm"}},
    }
    relationships = [{"type": "membership", "a": "contact", "b": "firm"}]
    mapping = {"files": "crm/*", "snapshot": True, "entities": entities, "relationships": relationships}
    return {"name": name, "mappings": [mapping | options]}


def contacts(numbers, email="c{}@firm.example", phone=""):
    rows = [f"k{n},{email.format(n)},Contact {n},f{n % 5}.example,{phone}" for n in numbers]
    return "\n".join([HEADER, *rows]) + "\n"


def built(project, count=100, **options):
    return project.configure(sources=[source(**options)]).write(MONDAY, contacts(range(count))).build()


def held(project, **options):
    """Each hold of a build that must be held, as (rule, place, count, total). It must publish nothing."""
    before = (project.root / "nexus.duckdb").read_bytes()
    with pytest.raises(HeldError) as caught:
        project.build(**options)
    assert (project.root / "nexus.duckdb").read_bytes() == before
    project.error = str(caught.value)
    return [(hold.rule, hold.place, hold.count, hold.total) for hold in caught.value.entry.holds]


def nexus(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)

"""The READMEs in `sql/resolution` are true: each test builds a page's first table and checks the others."""

import re

import pytest

from nexus_assets.packaged import packaged
from nexus_assets_tests.projects import record


def tables(folder):
    """Each table of a page, as rows of cells without the header."""
    page = packaged("sql").joinpath("resolution", folder, "README.md").read_text(encoding="utf-8").replace("`", "")
    return [
        [tuple(cell.strip() for cell in line.split("|")[1:-1]) for line in table.splitlines()[2:]]
        for table in re.findall(r"(?m)(?:^\|.*\n)+", page)
    ]


def records(rows):
    return [record(*names.split(), at=f"2024-01-0{number}", event=number) for number, names, *_ in rows]


def test_links(project):
    given, shared, links = tables("1_links")
    project.put(*records(given)).build()

    assert shared == project.rows("""
        select identifier_type || ':' || identifier_value, conflicting_type, cast(linked_count as varchar)
        from identity_conflicts""")
    assert sorted(links) == project.rows("""
        select identifier_type_a || ':' || identifier_value_a, identifier_type_b || ':' || identifier_value_b
        from entity_identifiers_edges order by all""")


def test_guards(project):
    given, decisions, entities = tables("2_groups")
    project.put(*records(given)).build()

    assert [row[1:] for row in decisions if row[3] != "Holds"] == project.rows("""
        select other_identifier_type || ':' || other_identifier_value, identifier_type || ':' || identifier_value, rule
        from identity_conflicts""")
    assert project.groups() == sorted(" ".join(sorted(names.split())) for _, names in entities)
    assert (
        project.value("select entity_id from entity_participants where event_id in ('3', '4') group by all")
        == project.ids()["user_id:u2"]
    )


@pytest.mark.slow
def test_lasting_ids(project):
    given, runs = tables("3_ids")
    letters = {}
    for run, *expected in runs:
        ids = project.put(*records(row for row in given if run in row[2])).build().ids()
        letters = letters or {ids["anonymous_id:c1"]: "A", ids["user_id:u1"]: "B", None: ""}
        log = project.rows(f"select action, entity_id, previous_entity_id from resolution_log where run_id = {run}")
        logged = sorted(f"{action} {letters[new]} {letters[old]}".strip() for action, new, old in log)

        assert [letters[ids.get("anonymous_id:c1")], letters[ids.get("user_id:u1")], ", ".join(logged)] == expected

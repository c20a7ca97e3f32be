"""The demo in `data/` does what its README says."""

import re
from pathlib import Path

import pytest

from nexus_assets_tests.projects import Folder

DEMO = Path(__file__).parents[1] / "data"
EXAMPLES = re.findall(r"```sql\n(.*?)```\n\n((?:\|[^\n]*\n)+)", (DEMO / "README.md").read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("demo")).copy_unbuilt(DEMO).build()


@pytest.mark.parametrize(("query", "table"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_a_query_in_the_readme_gives_the_rows_under_it(demo, query, table):
    shown = [[cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines()[2:]]
    assert [["" if cell is None else str(cell) for cell in row] for row in demo.rows(query)] == shown


def test_all_seven_types_have_entities(demo):
    assert dict(demo.rows("select entity_type, count(*) from entities group by all")) == {
        "person": 16,
        "group": 6,
        "contract": 4,
        "product": 2,
        "location": 2,
        "task": 3,
        "event_series": 2,
    }


def test_people_are_joined_across_sources_and_kept_apart_on_shared_things(demo):
    assert {
        "email:john@larkspur.example employee_id:00417 salesforce_user_id:U01",
        "email:ann.lee@post.example phone:+16175550141 "
        "salesforce_contact_id:C01 salesforce_contact_id:C09 user_id:1001",
        "anonymous_id:lee-tablet email:ben.lee@post.example phone:+16175550142 salesforce_contact_id:C02 user_id:1002",
        "email:elena@harbordental.example email:erossi@post.example salesforce_contact_id:C05",
        "phone:+16175550180",
    } <= set(demo.groups())
    assert demo.value("select name from entities where email = 'john@larkspur.example'") == "John Okafor"


def test_a_misspelt_contact_is_matched_and_a_namesake_waits_for_review(demo):
    assert demo.rows("select identifier_value_a, identifier_value_b from matches") == [("C03", "C11")]
    assert demo.rows("select identifier_value_a, identifier_value_b from match_candidates") == [("C07", "C12")]


def test_only_the_placeholders_are_rejected(demo):
    assert demo.rows("select value from rejected_rows order by 1") == [("000-000-0000",), ("N/A",), ("undefined",)]


def test_a_reassignment_and_a_later_export_end_relationships(demo):
    assert demo.rows("""
        select relationship_type, end_a.name, end_b.name
        from relationships
        join entities as end_a on entity_a_id = end_a.entity_id
        join entities as end_b on entity_b_id = end_b.entity_id
        where not relationships.is_active order by 1""") == [
        ("assignee_task", "Theo Baptiste", "Enrol Harbor Dental's new staff"),
        ("employee_location", "Priya Raman", "Boston office"),
        ("manager_employee", "John Okafor", "Priya Raman"),
    ]

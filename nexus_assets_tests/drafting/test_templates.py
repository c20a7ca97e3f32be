"""One invented firm's exports, with each vendor's real headers, give the same facts however they were landed.

`exports/by_hand` and `exports/fivetran` are as those write them. Airbyte's and dlt's are made from `exports/api`.
"""

import csv
import gzip
import json
import re
import shutil
from pathlib import Path

import duckdb
import pytest

from nexus_assets.drafting.exports import sort_exports
from nexus_assets.drafting.folder import create_project
from nexus_assets.drafting.templates import template_for, vendors
from nexus_assets_tests.projects import Folder

EXPORTS = Path(__file__).with_name("exports")

FACTS = """
    with named as (select entity_id, coalesce(name, email, '?') as name, primary_source from entities),
    addresses as (
        select entity_id, string_agg(identifier_value, ' ' order by identifier_value) as addresses
        from entity_identifiers_to_entity_id where identifier_type = 'email' group by all
    )
    select primary_source, concat_ws(
        ' ', entity_type || ':', name, addresses, deal_amount::double, if(is_active, null, '(deleted)'),
        if(email_opt_out or not accepts_email_marketing, '(no mail)', null)
    )
    from entities left join addresses using (entity_id)
    union all
    select a.primary_source, concat_ws(' ', a.name, relationship_type, b.name) from relationships
    inner join named as a on a.entity_id = entity_a_id
    inner join named as b on b.entity_id = entity_b_id
    where is_active
    union all
    select source, concat_ws(' ', name, event_name, strftime(events.occurred_at, '%d %b %H:%M'), value) from events
    left join entity_participants using (event_id) left join named using (entity_id)
"""
EXPECTED = {
    "salesforce": """
        group: Alder Holdings
        group: Alder Tools
        person: Ann Lee ann.lee@gmail.com ann@alder.example (no mail)
        person: Bo Chen bo@alder.example
        person: cy@gone.example (deleted)
        person: Di Eze di@fern.example
        person: Sol Sato sol@us.example
        deal: Alder renewal 12000.5
        task: Drill is broken
        Alder Holdings parent_subsidiary Alder Tools
        Ann Lee membership Alder Tools
        Bo Chen membership Alder Tools
        Bo Chen manager_employee Ann Lee
        Sol Sato owner_account Alder Tools
        Sol Sato owner_contact Ann Lee
        Alder Tools company_deal Alder renewal
        Bo Chen contact_deal Alder renewal
        Sol Sato owner_deal Alder renewal
        Ann Lee requester_task Drill is broken
        Alder Tools company_task Drill is broken
        Sol Sato assignee_task Drill is broken
    """,
    "hubspot": """
        group: Birch Mill
        group: Cedar Co
        person: Edda Fox edda.fox@gmail.com edda@birch.example (no mail)
        person: Finn Gray finn@birch.example
        deal: Birch paper order 800.0
        task: Late paper
        Edda Fox membership Birch Mill
        Finn Gray membership Birch Mill
        Finn Gray membership Cedar Co
        Birch Mill company_deal Birch paper order
        Edda Fox contact_deal Birch paper order
        Finn Gray requester_task Late paper
        loaded: person: Rui Vale rui@us.example
        loaded: Rui Vale owner_deal Birch paper order
    """,
    "shopify": """
        person: Gil Hale gil@post.example (no mail)
        person: Hana Ito hana@post.example
        Gil Hale order placed 01 Feb 14:00 30.0
        Hana Ito order placed 02 Feb 14:00 12.5
        Hana Ito order placed 03 Feb 14:00
    """,
    "stripe": """
        person: Ivy Jones ivy@post.example
        person: Jun Kato jun@post.example
        Ivy Jones invoice issued 01 Feb 13:00 1250.0
        Ivy Jones payment made 01 Feb 14:00 1250.0
        Jun Kato payment made 03 Feb 14:00 900.0
    """,
    "zendesk": """
        group: Dune Labs
        person: Kai Lund kai@dune.example
        person: Lou Marsh lou@us.example
        task: Cannot sign in
        Kai Lund membership Dune Labs
        Kai Lund requester_task Cannot sign in
        loaded: Lou Marsh assignee_task Cannot sign in
        loaded: Dune Labs company_task Cannot sign in
    """,
    "mailchimp": """
        person: Mia Nash mia@post.example
        person: Ned Oak ned@post.example (no mail)
    """,
    "jira": """
        task: Fix the gate
        loaded: person: Ola Park ola@us.example
        by_hand: person: Ola Park
        person: Pia Quinn
        Ola Park assignee_task Fix the gate
        Pia Quinn reporter_task Fix the gate
        by_hand: Ola Park watcher_task Fix the gate
        by_hand: Pia Quinn watcher_task Fix the gate
    """,
}


def land_as_airbyte_jsonl(folder, rows):
    lines = [{"_airbyte_raw_id": "r", "_airbyte_extracted_at": 1740808800000, "_airbyte_data": row} for row in rows]
    (folder / "2025_03_01_1740808800000_0.jsonl").write_text("\n".join(map(json.dumps, lines)))


def land_as_airbyte_csv(folder, rows):
    """With root-level flattening, which leaves objects and arrays as JSON text."""
    cells = [{key: json.dumps(v) if isinstance(v, dict | list | bool) else v for key, v in r.items()} for r in rows]
    with (folder / "2025_03_01_1740808800000_0.csv").open("w", newline="") as stream:
        writer = csv.DictWriter(stream, ["_airbyte_raw_id", *{key: None for row in rows for key in row}])
        writer.writeheader()
        writer.writerows({"_airbyte_raw_id": "r", **row} for row in cells)


def land_as_dlt(folder, rows):
    """A gzipped load for each row, with names in snake case, objects flattened and nulls left out."""

    def flattened(value, name):
        if isinstance(value, dict):
            for key, inner in value.items():
                snake = re.sub("(?<=[a-z])(?=[A-Z])", "_", key).lower()
                yield from flattened(inner, f"{name}__{snake}" if name and name != "properties" else snake)
        elif value is not None:
            yield name, value

    for number, row in enumerate(rows):
        load = f"174080880{number}.123456"
        line = json.dumps(dict(flattened(row, "")) | {"_dlt_load_id": load, "_dlt_id": f"id{number}"})
        (folder / f"{load}.a1b2c3d4e5.jsonl").write_bytes(gzip.compress(line.encode()))


LOADERS = {"airbyte_jsonl": land_as_airbyte_jsonl, "airbyte_csv": land_as_airbyte_csv, "dlt": land_as_dlt}


@pytest.fixture(
    scope="module", params=["by_hand", "fivetran", *(pytest.param(each, marks=pytest.mark.slow) for each in LOADERS)]
)
def built(request, tmp_path_factory):
    root = tmp_path_factory.mktemp(request.param)
    if request.param in LOADERS:
        for path in EXPORTS.glob("api/*/*.jsonl"):
            (table := root / "landed" / path.parent.name / path.stem).mkdir(parents=True)
            LOADERS[request.param](table, [json.loads(line) for line in path.read_text().splitlines()])
    else:
        shutil.copytree(EXPORTS / request.param, root / "landed")
    project = Folder(root / "project")
    (project.root / "nexus.yaml").unlink()
    create_project(project.root, [root / "landed"])
    project.way = "by_hand" if request.param == "by_hand" else "loaded"
    return project.build()


@pytest.mark.parametrize("vendor", [vendor.name for vendor in vendors()])
def test_a_vendors_exports_build_to_the_facts_worked_out_for_them(built, vendor):
    lines = [line.strip().removeprefix(f"{built.way}: ") for line in EXPECTED[vendor].strip().splitlines()]
    expected = [line for line in lines if not line.startswith(("by_hand: ", "loaded: "))]
    assert sorted(fact for source, fact in built.rows(FACTS) if source.startswith(vendor)) == sorted(expected)


def test_no_row_is_rejected_and_no_loaders_column_is_a_trait(built):
    assert built.rows("select file, reason, field, value from rejected_rows") == []
    traits = built.value("select string_agg(distinct trait_name, ' ') from resolved_entity_traits")
    assert not re.search("fivetran|airbyte|dlt|propert", traits)
    assert all(source.startswith(tuple(EXPECTED)) for source, _ in built.rows(FACTS))


def test_the_facts_hold_with_matching_on(built):
    assert "person: {match: true}" in (built.root / "nexus.yaml").read_text()


def test_every_template_has_an_export(tmp_path):
    with duckdb.connect(config={"temp_directory": str(tmp_path)}) as db:
        tables = sort_exports(db, [EXPORTS]).tables
        fitted = [template_for(table.sample) for table in tables]
    assert [table.sample.label for table, fit in zip(tables, fitted, strict=True) if not fit] == []
    unused = [(v.name, t.source) for v in vendors() for t in v.templates if all(t is not used for _, used in fitted)]
    assert unused == []

import pytest

from nexus_assets.config.project import find_project, load_project
from nexus_assets.errors import NexusError


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("entity_typs: [person]", "unknown key 'entity_typs'. Did you mean 'entity_types'?"),
        (
            "identifiers: {phone: {max_share: 2}}",
            "identifiers.phone: unknown key 'max_share'. Did you mean 'max_shared'",
        ),
        ("traits: {name: {rule: newest}}", "traits.name.rule: Input should be 'latest'"),
        ("entity_types: [Person]", "entity_types.Person"),
        ("phone_region: US\nphone_region: GB", "line 2: 'phone_region' is given twice"),
        ("sources: [\n  {name: a\n", "line 3"),
        ("- just\n- a list", "valid dictionary"),
    ],
)
def test_a_mistake_is_named_with_its_place(project, text, message):
    with pytest.raises(NexusError, match=r"nexus\.yaml") as failure:
        load_project(project.write("nexus.yaml", text).root)
    assert message in str(failure.value)


def test_a_url_in_place_of_a_databases_name_is_not_repeated(project):
    project.configure(destinations=[{"name": "mart", "database": "postgresql://app:hunter2@127.0.0.1/mart"}])
    with pytest.raises(NexusError, match="database takes a name, not a URL") as failure:
        load_project(project.root)
    assert "hunter2" not in str(failure.value)


def test_values_stay_as_typed(project):
    project.write("nexus.yaml", "phone_region: NO\nidentifiers:\n  code: {block: [00417, 1e3, no]}\n  other:\n")
    settings = load_project(project.root).settings
    assert (settings.phone_region, settings.identifiers["code"].block) == ("NO", ("00417", "1e3", "no"))


def test_an_empty_config_has_people_and_groups(project):
    assert list(load_project(project.write("nexus.yaml", "").root).settings.entity_types) == ["person", "group"]


def test_the_project_is_the_named_folder_else_this_one_else_data(project, monkeypatch):
    monkeypatch.chdir(project.root)
    project.write("data/nexus.yaml", "").write("named/nexus.yaml", "")
    monkeypatch.setenv("NEXUS_PROJECT", "named")
    assert find_project() == project.root / "named"
    monkeypatch.delenv("NEXUS_PROJECT")
    assert find_project() == project.root
    (project.root / "nexus.yaml").unlink()
    assert find_project() == project.root / "data"


def test_a_dbt_projects_vars_give_the_settings_that_the_config_leaves_out(project):
    variables = """
    vars:
      nexus_entity_types: [person, group, task]
      nexus_relationship_scoring_enabled: false
      nexus_relationship_recency_decay: 0.9
      sources:
        - {name: jira, events: false, entity_types: [person, task], relationships: false}
    """
    source = {"name": "jira", "tables": {"events": "e.csv"}, "relationships": True}
    project.write("dbt/dbt_project.yml", variables)
    project.configure(dbt={"project_dir": "dbt"}, relationship_recency_decay=0.7, sources=[source])

    settings = load_project().settings
    assert list(settings.entity_types) == ["person", "group", "task"]
    assert (settings.relationship_scoring_enabled, settings.relationship_recency_decay) == (False, 0.7)
    [jira] = settings.sources
    assert (jira.events, jira.entity_types, jira.relationships) == (False, ("person", "task"), True)

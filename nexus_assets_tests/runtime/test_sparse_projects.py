"""Projects with little in them, or with resolution switched off."""

from nexus_assets_tests.projects import record, trait

COLUMNS = "select table_name, column_name, data_type from information_schema.columns where table_schema = 'main'"


def test_no_links_and_no_traits_leave_every_column_in_place(project):
    project.put(record("user_id:u1", "email:a@x.org"), trait("user_id:u1", "name", "Ann")).build()
    columns = set(project.rows(COLUMNS))
    project.put(record("user_id:u1"), record("email:a@x.org")).build(full_refresh=True)
    assert project.groups() == ["email:a@x.org", "user_id:u1"]
    assert set(project.rows(COLUMNS)) == columns


def test_each_placeholder_is_a_rejected_row_even_when_it_repeats(project):
    devices = {"u1": "undefined", "u2": "undefined", "u3": "[object Object]"}
    project.put(*(record(f"user_id:{user}", f"anonymous_id:{device}") for user, device in devices.items())).build()
    assert project.groups() == ["user_id:u1", "user_id:u2", "user_id:u3"]
    assert sorted(value for (value,) in project.rows("select value from rejected_rows")) == sorted(devices.values())


def test_with_resolution_off_each_anchor_of_every_type_is_an_entity(project):
    project.put(
        *(record(f"crm_id:{number}", "phone:+12025550123") for number in (1, 2)),
        record("user_id:u1", "crm_id:1"),
        record("group_id:g1", "domain:firm.example"),
        record("domain:firm.example"),
    )
    ids = project.configure(entity_resolution_enabled=False).build().ids()
    anchors = ["crm_id:1", "crm_id:2", "user_id:u1", "group_id:g1", "domain:firm.example"]
    assert len({ids[anchor] for anchor in anchors}) == project.value("select count(*) from entities") == 5

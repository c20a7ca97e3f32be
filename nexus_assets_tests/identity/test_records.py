"""A record's data follows its own id, through corrections, absences and deletions."""

import pytest

from nexus_assets_tests.projects import Folder

OVERRIDES = "action,entity_type,identifier_type_a,identifier_value_a,identifier_type_b,identifier_value_b\n"


def crm(project, *, traits=(), others=(), **keys):
    """A project that reads contacts with the columns `id`, `email`, `phone` and `account`, and these traits."""
    contact = {
        "type": "person",
        "identifiers": {"email": "email", "crm_id": {"column": "id", "split": ";"}, "phone": "phone"},
        "traits": {name: name for name in traits},
    }
    mapping = {
        "files": "contacts*.csv",
        "as_of": "%Y-%m-%d",
        "event": {"name": "exported"},
        "entities": {"contact": contact, "account": {"type": "group", "identifiers": {"account_id": "account"}}},
        "relationships": [{"a": "contact", "b": "account", "type": "works_at"}],
    }
    return project.configure(sources=[{"name": "crm", "mappings": [mapping | keys]}, *others])


def export(project, day, *rows, columns=""):
    return project.write(f"contacts_2025-01-0{day}.csv", "\n".join([f"id,email,phone,account{columns}", *rows, ""]))


def by_id(project, column, table="entities", on="entity_id"):
    """A column for each CRM id."""
    return dict(
        project.rows(f"""
            select ids.identifier_value, found.{column} from entity_identifiers_to_entity_id as ids
            join {table} as found on ids.entity_id = found.{on} where ids.identifier_type = 'crm_id'""")
    )


def test_contacts_keep_their_own_phones_once_a_correction_or_an_override_parts_them(project):
    monday = ["1,a@x.org,+12025550101,", "2,a@x.org,+12025550102,", "3,b@x.org,+12025550103,"]
    monday += ["4,b@x.org,+12025550104,", "5,c@x.org,+12025550105,", "6,c@x.org,+12025550106,"]
    export(crm(project, snapshot=True), 1, *monday).build()
    assert len(set(by_id(project, "entity_id").values())) == 3

    project.write("overrides.csv", OVERRIDES + "separate,person,crm_id,3,crm_id,4\n")
    tuesday = [row.replace("2,a@", "2,z@").replace("6,c@x.org", "6,") for row in monday]
    export(project, 2, *tuesday).build()
    assert by_id(project, "phone") == {str(n): f"+1202555010{n}" for n in range(1, 7)}


def test_the_default_email_and_phone_are_those_on_the_entitys_own_live_and_latest_records(project):
    """These exports are no snapshots, and their rows have no times."""
    crm(project, traits=["name"], deleted="gone", as_of=None, event=None)
    project.write("overrides.csv", OVERRIDES + "separate,person,crm_id,8,email,wrong@x.org\n")
    rows = ["1,lee@x.org,+12025550101,,Ann Lee,", "2,lee@x.org,+12025550101,,Ben Lee,", "3,m@x.org,,,,"]
    rows += ["4,m@x.org,,,,", "5,n@x.org,+12025550105,,,", "6,n@x.org,+12025550106,,,", "8,wrong@x.org,,,,"]
    export(project, 1, *rows, columns=",name,gone").build()
    export(project, 2, "4,a@x.org,,,,", "6,n@x.org,+12025550106,,,true", columns=",name,gone").build()
    assert by_id(project, "email") == {
        "1": "lee@x.org",
        "2": "lee@x.org",
        "3": "m@x.org",
        "4": "a@x.org",
        "5": "n@x.org",
        "6": "n@x.org",
        "8": None,
    }
    phones = by_id(project, "phone")
    assert [phones[each] for each in "1256"] == ["+12025550101", "+12025550101", "+12025550105", "+12025550105"]
    assert len(set(by_id(project, "entity_id").values())) == 6


def test_a_record_that_returns_with_another_email_has_its_old_id(project):
    before = export(crm(project), 1, "17,a@x.org,,", "18,b@x.org,,").build().ids()
    export(project, 1, "18,b@x.org,,").build()
    assert export(project, 1, "17,z@x.org,,", "18,b@x.org,,").build().ids()["crm_id:17"] == before["crm_id:17"]


def test_an_id_follows_an_email_to_a_new_record_unless_the_names_clash(project):
    crm(project, traits=["name"])
    before = export(project, 1, "1,a@x.org,,,Ann Lee", "2,b@x.org,,,Ann Lee", columns=",name").build().ids()
    after = export(project, 1, "3,a@x.org,,,Annie Lee", "4,b@x.org,,,Ben Lee", columns=",name").build().ids()
    assert after["crm_id:3"] == before["crm_id:1"]
    assert after["crm_id:4"] not in before.values()


def test_min_max_and_list_go_by_each_records_current_value(project):
    rules = {"opted_out": {"rule": "max"}, "seats": {"rule": "min"}, "tag": {"rule": "list"}}
    crm(project, traits=rules).configure(traits=rules)
    columns, query = ",opted_out,seats,tag", "select opted_out, seats, tag from entities"
    export(project, 1, "1,a@x.org,,,TRUE,9,vip", columns=columns)
    export(project, 2, '2,a@x.org,,,0,10,"a ""b"""', "3,a@x.org,,,false,12,vip", columns=columns).build()
    assert project.rows(query) == [("TRUE", "9", r'["a \"b\"","vip"]')]

    export(project, 3, "1,a@x.org,,,false,11,new", columns=columns).build()
    assert project.rows(query) == [("false", "10", r'["a \"b\"","new","vip"]')]
    history = "select list(trait_value order by valid_from) from entity_trait_history group by trait_name order by 1"
    assert project.rows(history) == [
        (["9", "10"],),
        (["TRUE", "false"],),
        (['["vip"]', r'["a \"b\"","vip"]', r'["a \"b\"","new","vip"]'],),
    ]


@pytest.fixture(scope="module")
def after_deletions(tmp_path_factory):
    """The second export is built on top of the first."""
    person = {"type": "person", "identifiers": {"email": "email"}}
    shop = {"name": "shop", "mappings": [{"files": "shop.csv", "entities": {"customer": person}}]}
    project = crm(Folder(tmp_path_factory.mktemp("deleted")), traits=["title"], others=[shop], deleted="gone")
    project.write("shop.csv", "email\nshopper@x.org\n")
    emails = {"duplicate": "twice", "original": "twice"}
    names = ["deleted", "dated", "kept", "restored", "shopper", "duplicate", "original", "merged"]
    rows = [f"{name},{emails.get(name, name)}@x.org,,A,{name},{name == 'restored'}" for name in names]
    export(project, 1, *rows, columns=",title,gone").build()
    rows = ["deleted,,,,,true", "dated,,,,,2025-01-02 10:00", "kept,,,,,NULL", "restored,,,,,0", "shopper,,,,,yes"]
    rows += ["duplicate,twice@x.org,,A,newer,1", "merged,,,,,true", "survivor;merged,,,A,survivor,"]
    return export(project, 2, *rows, columns=",title,gone").build()


def test_an_entity_is_inactive_when_all_its_records_are_deleted(after_deletions):
    assert {name for name, is_active in by_id(after_deletions, "is_active").items() if not is_active} == {
        *("deleted", "dated")
    }
    assert after_deletions.value("select is_active from entities where entity_type = 'group'")


def test_a_deleted_record_gives_no_traits_or_active_relationships(after_deletions):
    titles = {name: title for name, title in by_id(after_deletions, "title").items() if title}
    assert titles == {
        **{name: name for name in ("kept", "restored", "original", "survivor")},
        "duplicate": "original",
        "merged": "survivor",
    }
    states = by_id(after_deletions, "is_active", "relationships", on="entity_a_id")
    assert {name for name, is_active in states.items() if is_active} == titles.keys()


def test_a_deleted_record_keeps_its_events_and_its_history(after_deletions):
    entity_id = after_deletions.ids()["crm_id:deleted"]
    assert after_deletions.value(f"select count(*) from entity_participants where entity_id = '{entity_id}'") == 2
    for table, column in (("entity_trait_history", "entity_id"), ("relationship_history", "entity_a_id")):
        period = f"select day(valid_from), day(valid_to), is_current from {table} where {column} = '{entity_id}'"
        assert after_deletions.rows(period) == [(1, 2, False)]


@pytest.mark.slow
def test_a_record_that_the_newest_snapshot_lacks_is_inactive_until_it_returns(project):
    crm(project, traits=["title"], snapshot=True)
    rows = ["1,a@x.org,,A,Boss", "2,b@x.org,,A,Clerk", "3,c@x.org,,A,"]
    export(project, 1, *rows, columns=",title").build()
    export(project, 2, *rows[1:], columns=",title").build()
    assert by_id(project, "is_active") == {"1": False, "2": True, "3": True}
    assert all(by_id(export(project, 3, *rows, columns=",title").build(), "is_active").values())

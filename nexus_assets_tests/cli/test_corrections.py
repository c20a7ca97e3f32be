import pytest
from click.testing import CliRunner

from nexus_assets.cli.main import main
from nexus_assets_tests.projects import record, trait


def nexus(*arguments):
    return CliRunner().invoke(main, arguments)


def decisions(project):
    return (project.root / "overrides.csv").read_text().splitlines()[1:]


@pytest.mark.slow
def test_merge_outranks_the_rules_and_lasts_until_a_later_decision_replaces_it(project):
    before = project.put(record("user_id:u1", at="2024-01-01"), record("user_id:u2", "email:b@x.org")).build().ids()

    result = nexus("merge", "u1", before["user_id:u2"], "--note", "two accounts")
    assert f"user_id:u2 is {before['user_id:u1']} (was {before['user_id:u2']})" in result.output
    project.put(record("user_id:u2", "email:c@x.org"), file="2").build()
    assert project.build(full_refresh=True).groups() == ["email:b@x.org email:c@x.org user_id:u1 user_id:u2"]

    assert nexus("separate", "user_id:u2", "user_id:u1").exit_code == 0
    assert decisions(project) == ["separate,person,user_id,u2,user_id,u1,"]
    assert before.items() < project.ids().items()


def test_separate_cuts_the_weakest_link_and_says_so(project):
    project.put(record("email:a@x.org", "phone:+12025550101"), record("email:b@x.org", "phone:+12025550101")).build()
    assert nexus("separate", "A@x.org", "b@x.org").exit_code == 0
    assert project.groups() == ["email:a@x.org phone:+12025550101", "email:b@x.org"]
    assert project.rows("select rule, other_identifier_value from identity_conflicts") == [("override", "b@x.org")]


def test_decision_that_cannot_hold_is_refused_and_not_saved(project):
    rows = ["merge,person,a,1,a,2", "merge,person,a,2,a,3", "merge,person,a,3,a,typo"]
    header = "action,entity_type,identifier_type_a,identifier_value_a,identifier_type_b,identifier_value_b"
    project.write("overrides.csv", "\n".join([header, *rows]))
    project.put(record("a:1"), record("a:2"), record("a:3"), record("domain:x.org")).build()

    assert "the new override separates what is merged by line 2, line 3" in nexus("separate", "a:1", "a:3").output
    assert "a:1 is a person and domain:x.org is a group" in nexus("merge", "a:1", "x.org").output
    assert "Both name a:1" in nexus("merge", "a:1", "1").output
    assert "No entity has" in nexus("merge", "a:1", "a:9").output
    assert decisions(project) == rows
    assert project.rows("select file, value from rejected_rows") == [("overrides.csv", "typo")]


def test_a_line_that_names_two_emails_joins_their_contacts_but_a_couples_email_only_moves(project):
    header = "action,entity_type,identifier_type_a,identifier_value_a,identifier_type_b,identifier_value_b"
    lines = ["merge,person,email,wei@x.org,email,david@x.org", "merge,person,email,lees@x.org,crm_id,4"]
    project.write("overrides.csv", "\n".join([header, *lines]))
    contacts = [("wei", "Wei Chen"), ("david", "David Chen"), ("lees", "Ann Lee"), ("lees", "Ben Lee")]
    rows = [
        record(f"crm_id:{number}", f"email:{mailbox}@x.org") + trait(f"crm_id:{number}", "name", name)
        for number, (mailbox, name) in enumerate(contacts, 1)
    ]
    assert project.put(*rows).build().groups() == [
        "crm_id:1 crm_id:2 email:david@x.org email:wei@x.org",
        "crm_id:3",
        "crm_id:4 email:lees@x.org",
    ]

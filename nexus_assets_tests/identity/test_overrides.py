"""`overrides.csv`, as people save it."""

import pytest

from nexus_assets.config.project import load_project
from nexus_assets.errors import NexusError
from nexus_assets.identity.overrides import Override, add_override, read_overrides

HEADER = "action,entity_type,identifier_type_a,identifier_value_a,identifier_type_b,identifier_value_b,note"
ROW = "merge,person,email,zoë@x.org,user_id,007,same"
CLEAN = f"{HEADER}\n{ROW}\n"


def read(project, content):
    return read_overrides(load_project(project.write("overrides.csv", content).root))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", ";").encode("cp1252"),
        CLEAN.replace("email", "Email").replace("user_id", "User ID"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " , ").replace("\n", "\r"),
        f"Our corrections\n\n{HEADER.replace('_', ' ').title()}\n# from support\n{ROW}\n,,,,,,\n{HEADER}",
        f'ticket,{HEADER},,\n12,Merge,Person,email,"Zoë <ZOË@x.org>" ,user_id,\'007,same,,\n',
    ],
)
def test_file_reads_the_same_however_it_was_saved(project, content):
    assert read(project, content) == [Override("merge", "person", "email", "zoë@x.org", "user_id", "007", "same")]


@pytest.mark.parametrize("content", ["", "\n", HEADER])
def test_empty_file_has_no_overrides(project, content):
    assert read(project, content) == []


def test_note_may_be_missing_or_hold_unquoted_commas(project):
    found = read(project, f"{HEADER}\nmerge,person,a,1,a,2\nmerge,person,a,1,a,3,twins, sadly\n")
    assert [each.note for each in found] == ["", "twins, sadly"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('merge,person,a,1,a,2,"two\nlines"\nsplit,person,a,1,a,2', "line 4: the action must be merge or separate"),
        ("merge,persons,a,1,a,2", "line 2: entity_types does not have 'persons'. Did you mean 'person'"),
        ("merge,person,a,1,a", "line 2: identifier_value_b is empty"),
        ("merge,person,email,ann,a,2", "line 2: not a valid email: 'ann'"),
        ('merge,person,a,"1,a,2\nmerge,person,a,1,a,3', "line 2: a quote is not closed"),
        ("separate,person,email,A@x.org,email,a@x.org", "line 2: an identifier cannot be separated from itself"),
        ("merge,person,a,1,a,2\nseparate,person,a,2,a,1", "line 3 separates what is merged by line 2\\."),
        (
            "separate,person,a,1,a,3\nmerge,person,a,1,a,2\nmerge,person,a,2,a,9\nmerge,person,a,3,a,2",
            "line 2 separates what is merged by line 3, line 5\\.",
        ),
    ],
)
def test_unusable_row_is_named_by_its_line(project, rows, message):
    with pytest.raises(NexusError, match=f"^overrides.csv. {message}"):
        read(project, f"{HEADER}\n{rows}\n")


def test_missing_column_is_named(project):
    with pytest.raises(NexusError, match="line 1: the header lacks the column action"):
        read(project, CLEAN.replace("action", "do"))


def test_saving_keeps_the_users_columns_and_separator(project):
    project.write("overrides.csv", f"ticket,{HEADER}\n12,{ROW}\n".replace(",", ";"))
    add_override(load_project(project.root), Override("separate", "person", "a", "1", "a", "2"))
    assert (project.root / "overrides.csv").read_text("utf-8-sig").splitlines()[1:] == [
        "12;merge;person;email;zoë@x.org;user_id;'007;same",
        ";separate;person;a;1;a;2;",
    ]


@pytest.mark.parametrize("value", ["=1+1", "+12025550100", "@SUM(A1)", "-x", "=a'", "12345678901234567890"])
def test_what_a_spreadsheet_would_run_or_round_stays_text(project, value):
    override = Override("merge", "person", "code", value, "code", "b", value)
    add_override(load_project(project.root), override)
    assert (project.root / "overrides.csv").read_text().splitlines()[1] == f"merge,person,code,'{value},code,b,'{value}"
    assert read_overrides(load_project(project.root)) == [override]

"""Which spellings are one identifier, and which values are no identifier at all."""

import pytest

from nexus_assets_tests.projects import Folder, record

SPELLINGS = {
    "email:ann@x.org": ["Ann@X.org ", "ann@x.org", "Ann Lee <ann@x.org>", "mailto:ann@x.org", '"Lee, Ann" <ANN@x.org>'],
    "email:o'neil@y.io": ["O'Neil@y.io", "<o'neil@y.io>", "MAILTO:o'neil@y.io?subject=hi", "\u00a0o'neil@y.io\u200b"],
    "work_email:bo@x.org": ["Bo@X.org"],
    "phone:+12025550123": ["(202) 555-0123", "202.555.0123", "+1 202 555 0123", "1-202-555-0123", "'+12025550123"],
    "phone:+442079460958": ["+44 20 7946 0958", "+44 (0)20 7946 0958", "011 44 20 7946 0958"],
    "domain:acme.example": ["ACME.example", "https://www.acme.example/about?x=1", "acme.example:8080", "acme.example."],
    "full_name:zoë lee": ["ZOË  Lee", "Zoe\u0308 Lee"],
    "contact:0035g00000AbCdE": ["0035g00000AbCdE", "0035g00000AbCdEAAV", "0035G00000ABCDEAAV"],
    "code:007": [" 007 ", "'007"],
    "code:Ab": ["Ab"],
    "code:ab": ["ab"],
    "member_no:0": ["0"],
}
REJECTED = {
    "placeholder": [
        *(f"anonymous_id:{each}" for each in ("undefined", "[object Object]", "NULL", '"null"', "'None'", "N/A")),
        *(f"anonymous_id:{each}" for each in ("nil", "NaN", "unknown", "Anonymous", "guest", "true", "FALSE", "-1")),
        *(f"anonymous_id:{each}" for each in ("0", "---", "00000000-0000-0000-0000-000000000000")),
        *("email:Test@Test.com", "email:n/a", "phone:999-999-9999", "phone:(000) 000-0000", "phone:+1 111 111 1111"),
    ],
    "public domain": ["domain:gmail.com", "domain:https://www.linkedin.com/company/acme"],
    "blocked value": ["phone:202-555-0100"],
    "not a valid email": ["email:ann.x.org"],
    "not a valid phone": ["phone:call me"],
    "rounded by a spreadsheet": ["phone:1.20256E+10"],
}
BLANKS = ["", "", " "]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    spelled = [f"{name.partition(':')[0]}:{each}" for name, spellings in SPELLINGS.items() for each in spellings]
    unusable = [each for names in REJECTED.values() for each in names] + [f"phone:{each}" for each in BLANKS]
    project = Folder(tmp_path_factory.mktemp("spellings")).put(
        *map(record, spelled),
        *(record(f"user_id:u{n}-{twin}", each) for n, each in enumerate(unusable) for twin in "ab"),
    )
    identifiers = {
        "work_email": {"normalize": "email"},
        "full_name": {"normalize": "text"},
        "contact": {"normalize": "salesforce_id"},
        "member_no": {"allow": ["0"]},
        "phone": {"block": ["+1 202 555 0100"]},
    }
    return project.configure(phone_region="US", identifiers=identifiers).build()


def test_spellings_of_one_value_are_one_identifier(built):
    assert {name for name in built.ids() if not name.startswith("user_id:")} == SPELLINGS.keys()


def test_unusable_values_are_listed_and_blanks_are_not(built):
    found = set(built.rows("select reason, field || ':' || value from rejected_rows"))
    assert found == {(reason, name) for reason, names in REJECTED.items() for name in names}


def test_unusable_values_merge_nobody(built):
    people = [group for group in built.groups() if "user_id:" in group]
    assert len(people) == 2 * (sum(map(len, REJECTED.values())) + len(BLANKS))

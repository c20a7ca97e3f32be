"""Records that look alike, and who they are. The cases have no identifier in common, and share one build."""

from hashlib import sha256

import pytest

from nexus_assets.quoting import literals
from nexus_assets_tests.projects import Folder, record, trait

T1, T2, T3, T4 = (f"2024-0{month}-01" for month in range(1, 5))
GIVEN_NAMES = "Ann Ben Cy Di Ed Flo Gus Hal Ida Jo Kai Lu Max Ned"
UUID = "6f1c2a9e-3b4d-4e5f-8a7b-9c0d1e2f3a4b"

# name: (records in order of time, each as its identifiers and perhaps a name; how many entities they make)
COUNTS = {
    "two names on a device": (["email:a1@x.org, device_id:a, Ida Vell", "email:a2@x.org, device_id:a, Oto Brin"], 2),
    "no names on a device": (["email:b1@x.org, device_id:b", "email:b2@x.org, device_id:b"], 2),
    "one name on a device": (["email:c1@x.org, device_id:c, Ida Vell", "email:c2@x.org, device_id:c, Ida Vell"], 1),
    "a switchboard": (["sf_id:d, phone:+12025550104, Ann Lee", "hs_id:d, phone:+12025550104, Oto Brin"], 2),
    "a switchboard and emails": (
        ["sf_id:e, email:e1@x.org, phone:+12025550105, Ann Lee", "hs_id:e, email:e2@x.org, phone:+12025550105, Oto B"],
        2,
    ),
    "one person in two systems": (["sf_id:f, phone:+12025550106, Ann Lee", "hs_id:f, phone:+12025550106, A. Lee"], 1),
    "a caller on someone's phone": (["sf_id:g, phone:+12025550107, Ann Lee", "phone:+12025550107, Ben Lee"], 2),
    "a couple's email": (["crm_id:h1, email:h@x.org, Ann Lee", "crm_id:h2, email:h@x.org, Ben Lee"], 2),
    "a nickname": (["crm_id:i1, email:i@x.org, Ann Lee", "crm_id:i2, email:i@x.org, Annie Lee"], 1),
    "a changed family name": (["crm_id:j1, email:j@x.org, Ann Lee", "crm_id:j2, email:j@x.org, Ann Roy"], 1),
    "father and son": (["crm_id:k1, email:k@x.org, Tom Lee Sr", "crm_id:k2, email:k@x.org, Tom Lee Jr"], 2),
    "an initial between two names": (
        [f"crm_id:l{n}, email:l@x.org, {name} Lee" for n, name in enumerate(["A.", "Ann", "Adam"])],
        2,
    ),
    "a couple who both send mail": (
        [
            *(
                f"{ids}email:m@x.org, {name} Lee"
                for ids, name in [("", "Ben"), ("crm_id:m1, ", "Ann"), ("crm_id:m2, ", "Ben")]
            )
        ],
        2,
    ),
    "a couple, one of them in two systems": (
        [f"{each}, email:w@x.org, {name} Lee" for each, name in [("a:w", "Ben"), ("b:w", "Ann"), ("b:x", "Ben")]],
        2,
    ),
    "14 duplicates": ([f"crm_id:n{n}, phone:+12025550108, email:n@x.org, Ida Vell" for n in range(14)], 1),
    "14 names and their address": ([f"crm_id:o{name}, email:o@x.org, {name} Lee" for name in GIVEN_NAMES.split()], 15),
    "14 placeholder names": ([f"crm_id:p{n}, email:p@x.org, Test User" for n in range(14)], 15),
    "5 nameless duplicates and their phone": ([f"crm_id:q{n}, email:q@x.org, phone:+12025550109" for n in range(5)], 1),
    "a corrected email": (["crm_id:r1, email:r@x.org", "crm_id:r2, email:r@x.org", "crm_id:r2, email:r2@x.org"], 2),
    "Gmail's spellings": (["email:zq.vell@gmail.com", "email:zqvell+shop@gmail.com", "email:zqvell@googlemail.com"], 1),
    "dots elsewhere": (["email:zq.vell@x.org", "email:zqvell@x.org"], 2),
    "a couple's Gmail": (["crm_id:s1, email:s.lee@gmail.com, Ann Lee", "crm_id:s2, email:slee@gmail.com, Ben Lee"], 2),
    "invisible characters": ([f"email:{each}" for each in ("tt@x.org", "t\u200bt@x.org", "t\xadt@x.org")], 1),
    "direction marks": (["email:u@x.org", "email:\u2066u@x.org\u2069"], 1),
    "composed and decomposed": (["code:zo\xeb", "code:zoe\u0308"], 1),
    "a UUID in both cases": ([f"user_id:{UUID}", f"user_id:{UUID.upper()}"], 1),
    "punycode": (["email:ida@grünwerk.example", "email:ida@xn--grnwerk-o2a.example"], 1),
    "a domain's punycode": (["domain:grünwerk.example", "domain:xn--grnwerk-o2a.example"], 1),
    "a Turkish capital": (["full_name:SELİN", "full_name:Selin"], 1),
    "a sharp s": (["full_name:WEISS", "full_name:Weiß"], 1),
    "extensions": ([f"phone:+1 202 555 0143 {each}" for each in ("(ext. 12)", "extension 13", "x. 54")], 3),
    "a Mexican mobile": (["phone:+525555550143", "phone:+5215555550143"], 1),
    "mistyped schemes": (["domain:http//birch.example", "domain:http:/cedar.example"], 2),
    "an address in a query": (["domain:https://elm.example?e=a@b.example", "domain:elm.example"], 1),
    "a subdomain": (["domain:acme.example", "domain:eu.acme.example"], 1),
    "a branch with its own account": (["group/no:v1, domain:fir.example", "group/no:v2, domain:eu.fir.example"], 2),
    "a host's customers": ([f"domain:{each}zendesk.com" for each in ("", "birch.", "cedar.")], 3),
    "two firms under a public suffix": (["domain:birch.co.uk", "domain:cedar.co.uk"], 2),
    "a marketplace itself": (["domain:https://www.etsy.com/"], 1),
    **{
        f"two pages on {host}": ([f"group/no:{host}{n}, domain:https://{host}/shop/{n}" for n in (1, 2)], 2)
        for host in ("yelp.com", "etsy.com", "uk.linkedin.com")
    },
}
REJECTED = {
    "placeholder": [f"hashed_email:{sha256().hexdigest()}", "phone:+266696687", "salesforce_id:000000000000000AAA"],
    "public domain": [f"domain:{each}" for each in ("yahoo.com.mx", "mailbox.org", "users.noreply.github.com")],
}


def rows(case, number, text):
    """The record's event is named after its case. Its name is a trait of its last identifier, in that event."""
    parts, at, event = text.split(", "), f"2024-01-{number + 1:02}", f"{case} {number}"
    name = parts.pop() if ":" not in parts[-1] else None
    return record(*parts, at=at, event=event) + (trait(parts[-1], "name", name, at, event) if name else [])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Folder(tmp_path_factory.mktemp("cases")).configure(identifiers={"full_name": {"normalize": "text"}})
    project.put(
        *(rows(case, *each) for case, (records, _) in COUNTS.items() for each in enumerate(records)),
        *(record(each) for names in REJECTED.values() for each in names),
        record("anonymous_id:tablet", at="2023-12-01", event="before"),
        record("user_id:u1", "anonymous_id:tablet", at=T1, event="first"),
        record("anonymous_id:tablet", "session_id:visit", at=T2, event="between"),
        trait("anonymous_id:tablet", "coupon", "SPRING", event="between"),
        trait("anonymous_id:tablet", "city", "Oslo", at=T2),
        record("user_id:u2", "anonymous_id:tablet", at=T3, event="second"),
        record("anonymous_id:tablet", at=T4, event="after"),
    )
    return project.build()


@pytest.fixture(scope="module")
def participants(built):
    return dict(built.rows("select event_id, list(entity_id) from entity_participants group by event_id"))


@pytest.mark.parametrize("case", COUNTS)
def test_records_make_this_many_entities(built, participants, case):
    records, expected = COUNTS[case]
    events = [f"{case} {number}" for number in range(len(records))]
    holders = built.rows(f"""
        select entity_id from entity_identifiers
        join entity_identifiers_to_entity_id using (entity_type, identifier_type, identifier_value)
        where event_id in ({literals(events)})""")
    assert len(set(holders)) == expected
    assert all(len(participants[event]) == 1 for event in events)


def test_each_refusal_is_listed_with_its_rule(built):
    rules = dict(built.rows("select identifier_value, rule from identity_conflicts"))
    assert [
        rules[value] for value in ("a", "b", "+12025550104", "h@x.org", "r@x.org", "o@x.org", "eu.fir.example")
    ] == [*("weak_link", "weak_link", "name_conflict", "name_conflict", "lost_value", "shared_identifier", "subdomain")]
    assert rules.keys().isdisjoint(["c", "i@x.org", "n@x.org", "+12025550108", "+12025550109"])


def test_a_couple_with_one_email_keep_their_own_names(built):
    ids, names = built.ids(), dict(built.rows("select entity_id, name from entities"))
    assert [names[ids[each]] for each in ("crm_id:h1", "crm_id:h2")] == ["Ann Lee", "Ben Lee"]


def test_every_spelling_stays_in_the_id_map(built):
    expected = {"email:zq.vell@gmail.com", "email:zqvell+shop@gmail.com", "phone:+5215555550143"}
    assert expected | {"domain:eu.acme.example", f"user_id:{UUID.upper()}"} <= built.ids().keys()


def test_placeholders_and_public_domains_are_rejected(built):
    found = set(built.rows("select reason, field || ':' || value from rejected_rows"))
    assert {(reason, name) for reason, names in REJECTED.items() for name in names} <= found


def test_a_device_is_its_latest_holders_and_each_event_is_whoever_held_it_then(built, participants):
    ids = built.ids()
    first, second = ids["user_id:u1"], ids["user_id:u2"]
    assert ids["anonymous_id:tablet"] == second != first
    assert [participants[each] for each in ("before", "between", "after")] == [[first], [first], [second]]
    assert built.rows("select entity_id from entities where coupon = 'SPRING' and city = 'Oslo'") == [(first,)]

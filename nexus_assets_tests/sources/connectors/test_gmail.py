import base64
import gzip
import json
import tracemalloc
from datetime import datetime

import pytest

from nexus_assets.errors import NexusError
from nexus_assets.sources.shapes import SHAPES

HEADERS = {
    "Message-ID": "<1@mail.example>",
    "Date": "Mon, 1 Jan 2024 10:00:00 -0500",
    "From": "Ann Lee <ann@gmail.com>",
    "To": "bo@acme.example",
    "Subject": "Hello",
}
NAMES = ("entity_traits", "trait_value", "trait_name = 'name'")
PEOPLE = ("entity_identifiers", "identifier_value, role", "entity_type = 'person'")


def message(body="Secret plans.\n", **headers):
    given = HEADERS | {name.replace("_", "-"): value for name, value in headers.items()}
    lines = "".join(f"{name}: {value}\n" for name, value in given.items() if value is not None)
    return f"From 17@xxx Tue Jan 02 09:00:00 +0000 2024\n{lines}\n{body}\n"


def resource(**fields):
    headers = [{"name": name, "value": value} for name, value in HEADERS.items()]
    return {"id": "a1", "snippet": "Secret plans.", "payload": {"headers": headers}} | fields


def test_commas_and_apostrophes_in_a_header_give_two_people(read):
    rows = read("gmail", {"a.mbox": message(To='"Doe, Bob" <bob@x.org>,\n\to\'neil@y.io')})
    assert rows(*PEOPLE) == [
        ("ann@gmail.com", "sender"),
        ("bob@x.org", "recipient"),
        ("o'neil@y.io", "recipient"),
    ]
    assert rows(*NAMES) == ["Ann Lee", "Bob Doe"]
    assert rows("entity_identifiers", "distinct edge_id, is_implied") == [(None, False)]


@pytest.mark.parametrize(
    "header",
    [
        "a@x.org; b@x.org",
        "Team: a@x.org, b@x.org;",
        "a@x.org <a@x.org>, 'B@x.org' <B@x.org>,",
        "a@x.org\nTO: b@x.org",
        "undisclosed-recipients:;, a@x.org, b@x.org",
    ],
)
def test_recipients_are_found_however_they_are_listed(read, header):
    rows = read("gmail", {"a.mbox": message(To=header)})
    assert rows("entity_identifiers", "identifier_value", "role = 'recipient'") == ["a@x.org", "b@x.org"]


def test_only_a_company_domain_is_a_group(read):
    rows = read("gmail", {"a.mbox": message(Cc="cy@Acme.example, jobs@linkedin.com")})
    assert rows("entity_identifiers", "identifier_value", "entity_type = 'group'") == ["acme.example"]
    assert rows("relationship_declarations", "entity_a_identifier, relationship_type, entity_b_identifier") == [
        ("bo@acme.example", "membership", "acme.example"),
        ("cy@acme.example", "membership", "acme.example"),
    ]
    assert rows("rejections", "reason") == []


def test_domain_rules_choose_which_domains_are_companies(read):
    rules = {"identifiers": {"domain": {"allow": "gmail.com", "block": "acme.example"}}}
    rows = read("gmail", {"a.mbox": message()}, rules)
    assert rows("relationship_declarations", "entity_b_identifier") == ["gmail.com"]


def test_encoded_words_and_raw_utf8_are_spelled_out(read):
    sender = "=?iso-8859-1?q?M=FCller=2C_J=F6rg?= <j@x.org>"
    rows = read("gmail", {"a.mbox": message(From=sender, To="Zoë <z@x.org>", Subject="=?utf-8?b?w6k=?=\n t")})
    assert rows(*NAMES) == ["Jörg Müller", "Zoë"]
    assert rows("events", "event_description") == ["é t"]


def test_only_the_name_that_someone_signs_with_is_dated(read):
    rows = read("gmail", {"a.mbox": message(To="Mum <bo@acme.example>")})
    assert rows("entity_traits", "trait_value, occurred_at, event_id", "trait_name = 'name'") == [
        ("Ann Lee", datetime(2024, 1, 1, 15), "gmail:1@mail.example"),
        ("Mum", None, None),
    ]


def encoded(text, label, codec):
    return f"=?{label}?B?{base64.b64encode(text.encode(codec)).decode()}?="


def test_a_name_is_the_persons_own_as_they_would_say_it(read):
    names = {
        '"Vell, Ida"': "Ida Vell",
        '"van der Berg, Jan P."': "Jan P. van der Berg",
        '"Garcia Lopez, Maria"': "Maria Garcia Lopez",
        "Ann Lee (Sales)": "Ann Lee",
        '"Lee, Bo [Contractor]"': "Bo Lee",
        '"Ida Vell, Sales"': "Ida Vell, Sales",
        '"Acme, Inc."': "Acme, Inc.",
        encoded("สมชาย ใจดี", "windows-874", "cp874"): "สมชาย ใจดี",
        encoded("朱镕基", "gb2312", "gbk"): "朱镕基",
        "=?utf-8?q?Zo=C3?= =?utf-8?q?=AB?= Ball": "Zoë Ball",
    }
    header = ", ".join(f"{name} <maria{number}@x.org>" for number, name in enumerate(names))
    assert read("gmail", {"a.mbox": message(From=None, To=header)})(*NAMES) == sorted(names.values())


def test_a_header_that_is_not_utf8_is_in_the_encoding_of_the_body(read):
    mbox = message(From="王伟 <w@x.org>", Content_Type='text/plain; charset="GBK"').encode("gbk")
    assert read("gmail", {"a.mbox": mbox + message(From="Zoë <z@x.org>").encode("cp1252")})(*NAMES) == ["Zoë", "王伟"]


def test_mail_through_a_list_is_its_writers(read):
    via = {"From": "\"'Ida Vell' via Builders\" <builders@lists.example>", "To": None}
    on_list = {"Precedence": "bulk", "List_Post": "<mailto:builders@lists.example>"}
    rows = read("gmail", {"a.mbox": message(**via, **on_list, X_Original_Sender="ida@x.org") + message(**via)})
    assert rows(*PEOPLE) == [("builders@lists.example", "sender"), ("ida@x.org", "sender")]
    assert rows("entity_traits", "identifier_value, trait_value", "trait_value != 'false'") == [
        ("ida@x.org", "Ida Vell")
    ]


def test_a_program_is_marked_and_takes_no_name_but_someone_on_holiday_is_no_program(project):
    mbox = [
        message(From="Ida Vell <no-reply@a.example>", To=None),
        message(From="Ida Vell <news@b.example>", To=None, Precedence="bulk"),
        message(From="Ida Vell <alerts@c.example>", To=None, Auto_Submitted="auto-generated"),
        message(To=None, Auto_Submitted="no"),
        message(To="Mum <ann@gmail.com>", Auto_Submitted="auto-replied", Date="1 Feb 2024 10:00 +0000"),
    ]
    project.write("a.mbox", "".join(each.replace("<1@", f"<{number}@") for number, each in enumerate(mbox)))
    project.configure(sources=[{"name": "mail", "connector": "gmail", "files": "a.mbox"}]).build()
    assert project.rows("select email, name, is_automated from entities where entity_type = 'person' order by all") == [
        ("alerts@c.example", None, True),
        ("ann@gmail.com", "Ann Lee", False),
        ("news@b.example", None, True),
        ("no-reply@a.example", None, True),
    ]


RAW = base64.urlsafe_b64encode(message().partition("\n")[2].encode()).decode().rstrip("=")
FORMS = {
    "plain.mbox": message(),
    "windows.mbox": "\ufeff\r\n" + message().replace("\n", "\r\n"),
    "archive.mbox": message(From="ann at gmail.com (Ann Lee)").replace("17@xxx Tue", "ann at gmail.com  Tue"),
    "thunderbird.mbox": "From - Tue Jan  2 09:00:00 2024\n" + message().partition("\n")[2],
    "bare.mbox": "From -\n" + message().partition("\n")[2],
    "one.eml": message().partition("\n")[2],
    "packed.mbox.gz": gzip.compress(message().encode()),
    "powershell.json": json.dumps(resource()).encode("utf-16"),
    "lines.jsonl": json.dumps(resource()) + "\n\n",
    "array.json": json.dumps([resource()], indent=2),
    "thread.json": json.dumps({"messages": [resource()]}, indent=2) + '\n{\n"resultSizeEstimate": 0}',
    "raw.json": json.dumps({"id": "a1", "raw": RAW}),
}


def test_a_message_is_the_same_event_in_every_form_and_its_body_is_left_behind(read):
    rows = read("gmail", FORMS)
    assert rows("events", "event_id, occurred_at, event_type, event_description, count(*) over ()") == [
        ("gmail:1@mail.example", datetime(2024, 1, 1, 15), "email", "Hello", len(FORMS))
    ] * len(FORMS)
    assert rows("entity_identifiers", "distinct identifier_value", "role = 'sender'") == ["ann@gmail.com"]
    assert not any("Secret" in str(rows(shape, "*")) for shape in SHAPES if shape not in ("touchpoints", "encodings"))


def test_copies_without_a_message_id_are_still_one_event(read):
    files = {"a.mbox": message(Message_ID=None), "b.mbox": message(Message_ID=None, X_Gmail_Labels="Sent")}
    rows = read("gmail", files | {"c.mbox": message(Message_ID=None, Subject="Other")})
    assert rows("events", "count(distinct event_id)") == [2]


def test_a_body_cannot_add_messages_or_people(read):
    rows = read("gmail", {"a.mbox": message("Hi\n\nFrom here on, at 10:00, see below\nTo: eve@x.org\n")})
    assert rows(*PEOPLE) == [("ann@gmail.com", "sender"), ("bo@acme.example", "recipient")]


def test_spam_drafts_and_chats_are_left_out(read):
    labels = ["Spam,Unread", "Drafts", "Chat", "Inbox,Spam reports", '"Email, chat, phone",Inbox', '"A, b",Spam']
    mbox = "".join(message(X_Gmail_Labels=label, Subject=label) for label in labels)
    rows = read("gmail", {"a.mbox": mbox, "b.json": json.dumps(resource(labelIds=["DRAFT"]))})
    assert rows("events", "event_description") == ['"Email, chat, phone",Inbox', "Inbox,Spam reports"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("1 Jan 2024 10:00:00", datetime(2024, 1, 1, 9)),
        ("1 Jan 2024 10:00:00 -0000", datetime(2024, 1, 1, 10)),
        ("Mon, 1 Jan 2024 10:00:00 +03:00", datetime(2024, 1, 1, 7)),
        ("Mon, 1 Jan 2024 10:00:00 GMT-5 (EST)", datetime(2024, 1, 1, 15)),
        ("2024-01-01T10:00:00+03:00", datetime(2024, 1, 1, 7)),
        ("yesterday", datetime(2024, 1, 2, 9)),
        (None, datetime(2024, 1, 2, 9)),
    ],
)
def test_a_date_falls_back_to_the_source_zone_and_then_to_delivery(read, written, expected):
    rows = read("gmail", {"a.mbox": message(Date=written)}, timezone="Europe/Berlin")
    assert rows("events", "occurred_at") == [expected]


def test_unusable_messages_are_rejected_and_the_rest_are_read(read):
    lines = [json.dumps(resource()), '{"snippet": "Secret', json.dumps(resource(payload=3))]
    rows = read("gmail", {"a.jsonl": "\n".join(lines), "b.mbox": message(From=None, To=None), "c.mbox": ""})
    assert rows("events", "input_key") == [7]
    assert rows("rejections", "input_key, reason, value") == [
        (7, "not a Gmail message", "a1"),
        (7, "not valid JSON", "line 2"),
        (8, "message has no sender or recipient", None),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mbox", "name,email\n", "not an mbox"),
        ("a.mbox.gz", gzip.compress(message().encode())[:-12], "ended before"),
        ("a.json", '{\n"id": ', "not valid JSON"),
        ("a.json", '{"messages": [{"id": "1", "threadId": "1"}]}', "format=metadata"),
        ("a.json", '{"threads": [{"id": "1"}], "resultSizeEstimate": 1}', "format=metadata"),
    ],
    ids=["csv", "cut-gzip", "cut-json", "ids-only", "thread-ids-only"],
)
def test_an_unusable_file_is_named_with_its_cause(read, name, content, cause):
    with pytest.raises(NexusError, match=f"^{name}: .*{cause}"):
        read("gmail", {name: content})


def test_a_mailbox_is_streamed(read):
    mbox = (message(("x" * 998 + "\n") * 100) * 200).encode()
    tracemalloc.start()
    rows = read("gmail", {"a.mbox": mbox})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows("events", "count(*)") == [200]
    assert peak < len(mbox) / 4

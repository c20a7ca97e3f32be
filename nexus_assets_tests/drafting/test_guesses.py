import io
import json
from datetime import datetime

import pytest
from openpyxl import Workbook

from nexus_assets_tests.drafting import samples

PEOPLE = """
    select string_agg(identifier_value, ' ' order by identifier_value)
    from entity_identifiers_to_entity_id where entity_type = 'person' and identifier_type = 'email'
    group by entity_id
"""
NAMES = "select entity_type, name from entities where name is not null"
RELATED = """
    select coalesce(a.name, a.email), relationship_type, coalesce(b.name, b.domain)
    from relationships
    inner join entities as a on a.entity_id = entity_a_id
    inner join entities as b on b.entity_id = entity_b_id
"""
BUYERS = """
    select entities.name, events.value from events
    inner join entity_participants using (event_id) inner join entities using (entity_id)
    where event_type = 'order'
"""


def spreadsheet(*rows):
    workbook, content = Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    workbook.save(content)
    return content.getvalue()


def test_contacts_orders_and_mail_give_the_right_people(drafted):
    orders = spreadsheet(
        ["Orders, February"],
        [],
        ["ID", "Order Date", "Customer Name", "Customer Email", "Phone", "Total"],
        [1, datetime(2024, 2, 1), "Bo Chen", "bo.chen@gmail.com", "+12025550177", 12.5],
        [2, datetime(2024, 2, 2), "Cy Diaz", " CY@gmail.com", None, 30],
        [3, datetime(2024, 2, 3), "Di Eze", "di@other.example", None, 7],
    )
    rows = drafted({"contacts.csv": samples.CONTACTS, "orders.xlsx": orders, "All mail.mbox": samples.MBOX})
    assert rows(PEOPLE) == [
        "ann.lee@gmail.com ann@acme.example",
        "bo.chen@gmail.com bo@acme.example",
        "cy@gmail.com",
        "di@other.example",
        "ed@fox.example",
    ]
    assert rows(BUYERS) == [("Bo Chen", 12.5), ("Cy Diaz", 30), ("Di Eze", 7)]
    assert rows("select reason from rejected_rows") == []
    assert "hunter2" not in str(rows("from entities"))


def test_other_exports_give_companies_deals_and_tasks_with_their_people(drafted):
    rows = drafted(
        {
            "companies.csv": "id,name,website\n1,Acme,acme.example\n",
            "people.csv": "id,name,email,company_id,assistant email\n1,Ann Lee,ann@x.org,1,pa@x.org\n",
            "deals.csv": "id,name,company_id,company name,amount\n1,Big order,1,Acme,50\n",
            "tickets.csv": "id,subject,email,assignee email,watchers,watchers\n"
            "1,Help,ann@x.org,a@x.org,b@x.org,c@x.org\n",
        }
    )
    assert rows(NAMES) == [("deal", "Big order"), ("group", "Acme"), ("person", "Ann Lee"), ("task", "Help")]
    assert rows(RELATED) == [
        ("Acme", "company_deal", "Big order"),
        ("Ann Lee", "membership", "Acme"),
        ("Ann Lee", "requester_task", "Help"),
        ("a@x.org", "assignee_task", "Help"),
        ("b@x.org", "watcher_task", "Help"),
        ("c@x.org", "watcher_task", "Help"),
        ("pa@x.org", "assistant_person", "Ann Lee"),
    ]


def test_a_few_of_a_vendors_columns_are_enough(drafted):
    rows = drafted(
        {
            "1.csv": "Id,CaseNumber,Subject\n5005g00000KKKK1,00001026,Drill is broken\n",
            "2.csv": "Contact ID,First Name,Last Name,Account ID,Account Name\n"
            "0035g00000CCCC1,Ann,Lee,0015g00000AAAA1,Acme\n",
            "3.csv": "Opportunity ID,Opportunity Name,Stage,Account ID\n"
            "0065g00000OOOO1,Renewal,Won,0015g00000AAAA1AA5\n",
            "4.csv": "Issue key,Summary,Assignee\nOPS-1,Fix the gate,bo@x.org\n",
        }
    )
    assert rows("select entity_type from entities where name = 'Drill is broken'") == ["task"]
    assert rows(RELATED) == [
        ("Acme", "company_deal", "Renewal"),
        ("Ann Lee", "membership", "Acme"),
        ("bo@x.org", "assignee_task", "Fix the gate"),
    ]
    assert rows("select reason from rejected_rows") == []


def test_a_later_unsubscription_outweighs_the_earlier_export_of_subscribers(drafted):
    rows = drafted(
        {
            "subscribed.csv": "Email Address,MEMBER_RATING,LAST_CHANGED,LEID\nann@x.org,2,2024-01-01 10:00:00,1\n",
            "unsubscribed.csv": "Email Address,MEMBER_RATING,UNSUB_TIME,LEID\nann@x.org,2,2024-02-01 10:00:00,1\n",
        }
    )
    assert rows("select email_opt_out from entities") == [True]


def test_a_key_is_an_id_whatever_it_is_called_and_a_manager_is_a_relationship(drafted):
    rows = drafted(
        {
            "a.csv": "rec_id,given_name,surname\nrec-1,Ann,Lee\n",
            "b.csv": "owner_id,first_name,last_name\n1,Bo,Chen\n",
            "c.csv": "first_name,surname,unique_id\nCy,Diaz,1\n",
            "d.csv": "EmployeeId,FirstName,LastName,ReportsTo\n1,Di,Eze,\n2,Ed,Fox,1\n",
            "e.csv": "name,email,owner_id\nFay Gray,fay@x.org,1\n",
        }
    )
    assert rows(
        "select identifier_type, name from entity_identifiers_to_entity_id join entities using (entity_id)"
    ) == [
        ("a_id", "Ann Lee"),
        ("b_id", "Bo Chen"),
        ("c_id", "Cy Diaz"),
        ("d_employee_id", "Di Eze"),
        ("d_employee_id", "Ed Fox"),
        ("email", "Fay Gray"),
    ]
    assert rows(RELATED) == [("Di Eze", "manager_employee", "Ed Fox")]


def test_an_order_is_its_customers_and_one_that_failed_is_no_event(drafted):
    orders = "id,user_id,employee name,customer_id,customer name,total,status\n"
    rows = drafted({"orders.csv": orders + "1,9,Kit Clerk,1,Ann Lee,5,paid\n2,9,Kit Clerk,2,Bo Chen,6,Failed\n"})
    assert rows(BUYERS) == [("Ann Lee", 5)]


def test_deletions_and_refusals_are_drafted_and_a_loaders_columns_are_not(drafted):
    text = """id,name,email,Do Not Contact,updated_at,deleted_at,_fivetran_deleted,_fivetran_synced
        1,Ann Lee,ann@x.org,yes,2024-01-01,,false,2024-03-01
        2,Ann Lee,ann@x.org,no,2024-02-01,,false,2024-03-01
        3,Bo Chen,bo@x.org,no,2024-02-01,2024-02-01,false,2024-03-01
        4,Cy Diaz,cy@x.org,no,2024-02-01,,TRUE,2024-03-01
    """
    rows = drafted({"users.csv": text})
    assert rows("select email, is_active, do_not_contact from entities") == [
        ("ann@x.org", True, True),
        ("bo@x.org", False, None),
        ("cy@x.org", False, None),
    ]
    assert rows("select distinct trait_name from resolved_entity_traits where trait_name like '%fivetran%'") == []


def test_loads_of_one_table_are_one_source_though_their_columns_differ(drafted):
    rows = drafted(
        {
            "lake/users/1740808800.12.a1b2.jsonl": '{"id": 1, "email": "ann@x.org", "_dlt_id": "a"}',
            "lake/users/1740895200.34.c3d4.jsonl": '{"id": 1, "email": "al@x.org", "name": "Ann Lee", "_dlt_id": "b"}',
            "lake/users/1740981600.56.e5f6.csv": "id,email,name,plan,_dlt_id\n1,a@x.org,Ann Lee,pro,c\n",
        }
    )
    assert rows(PEOPLE) == ["a@x.org al@x.org ann@x.org"]
    assert rows("select distinct source, identifier_type from entity_identifiers") == [
        ("users", "email"),
        ("users", "users_id"),
    ]


def test_json_with_several_arrays_of_rows_asks_for_a_root(nexus, tmp_path):
    people = [{"id": number, "email": f"{number}@x.org"} for number in range(20)]
    (tmp_path / "dump.json").write_text(json.dumps({"users": people, "data": {"admins": people}}))
    output = nexus("init", "new", "dump.json").output
    assert "not mapped, since it holds several arrays of rows" in output
    assert "root: users or root: data.admins" in output


def test_people_with_no_identifier_are_matched_where_there_is_more_than_a_name(drafted):
    rows = drafted(
        {
            "a.csv": "Name,DOB,House number,Street\nKatherine Vell,1980-03-25,14,Larch Road\n"
            "Bo Chen,1991-07-13,2,Elm St\n",
            "b.csv": "id,name,birthday,address\n7,Katharine Vell,1980-03-25,14 Larch Road\n",
        }
    )
    assert rows("select address from entities") == ["14 Larch Road", "2 Elm St"]


ANN, BO = "Ann Lee,ann@x.org", "Bo Chen,bo@x.org"


@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [
        {"a/contacts.csv": f"id,name,email\n42,{ANN}", "b/contacts.csv": f"id,name,email\n42,{BO}"},
        {
            "shopify_a.csv": f"customer id,name,email\n42,{ANN}",
            "shopify_b.csv": f"customer id,name,email\n42,{BO}",
        },
        {"a.csv": f"name,email,phone\n{ANN},202 555 0100\n{BO},+1 202 555 0100"},
        {"a.csv": f"name,email,phone\n{ANN},202 555 0100", "b.csv": f"name,email,mobile\n{BO},2025550100"},
        {
            "a/contacts.csv": "Record ID,First Name,Email\n1,Ann,ann@x.org",
            "b/contacts.csv": "Record ID,First Name,Email\n1,Bo,bo@x.org",
        },
        {"a.csv": f"name,email,email 2\n{ANN},bo@x.org\n{BO},"},
        {"a.csv": f"name,email,billing email\n{ANN},bo@x.org"},
        {"a.csv": f"name,email,referred by\n{ANN},bo@x.org"},
        {"orders.csv": f"order id,customer id,name,email\n1,7,{ANN}\n2,7,{BO}"},
    ],
    ids=[
        "ids",
        "two-shops",
        "phone",
        "phone-in-two",
        "two-accounts",
        "spouse",
        "billing",
        "referrer",
        "company-as-customer",
    ],
)
def test_no_guess_merges_strangers(drafted, files):
    assert drafted(files)(PEOPLE) == ["ann@x.org", "bo@x.org"]


def test_an_order_that_names_its_customer_by_id_alone_finds_them(drafted):
    orders = "order_id,customer_id,total\n1,2,5\n2,2,6\n"
    rows = drafted({"orders.csv": orders, "customers.csv": f"id,name,email\n1,{ANN}\n2,{BO}"})
    assert rows(BUYERS) == [("Bo Chen", 5), ("Bo Chen", 6)]


def test_ids_that_go_with_the_same_emails_are_one_systems(drafted):
    known = "1,a@x.org\n2,b@x.org\n3,c@x.org\n"
    rows = drafted({"users.csv": f"id,email\n{known}4,d@x.org", "plans.csv": f"user id,email\n{known}4,"})
    assert rows("select count(*) from entities") == [4]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("03/04/2024", "05/04/2024", None),
        ("03/04/2024", "25/04/2024", datetime(2024, 4, 3)),
        ("03.04.2024", "05.04.2024", datetime(2024, 4, 3)),
    ],
)
def test_dates_are_used_only_when_the_file_settles_their_order(drafted, tmp_path, first, second, expected):
    rows = drafted({"orders.csv": f"order id,date,name,email\n1,{first},{ANN}\n2,{second},{BO}"})
    assert rows("select min(occurred_at) from events") == [expected]
    assert ("date_format" in (tmp_path / "new" / "nexus.yaml").read_text()) == (expected is None)


def test_json_is_told_apart_by_what_it_holds(drafted):
    call = {"type": "identify", "userId": "u1", "traits": {"email": "ann@x.org", "name": "Ann Lee"}}
    page = {"results": [{"id": 1, "properties": {"email": "bo@x.org", "firstname": "Bo", "lastname": "Chen"}}]}
    meeting = {"iCalUID": "m", "start": {"date": "2024-01-01"}, "attendees": [{"email": "cy@x.org"}]}
    rows = drafted({f"{number}.json": json.dumps(each) for number, each in enumerate([call, page, meeting])})
    assert rows(PEOPLE) == ["ann@x.org", "bo@x.org", "cy@x.org"]
    assert rows(NAMES) == [("person", "Ann Lee"), ("person", "Bo Chen")]


def test_headers_that_collide_with_each_other_or_with_nexuss_own_are_drafted(drafted):
    rows = drafted({"contacts.csv": "id,Id,_input_key,name\n1,ann@x.org,x,Ann Lee\n"})
    assert rows("select name, email from entities") == [("Ann Lee", "ann@x.org")]


def test_odd_headers_and_file_names_stay_text(drafted):
    header = 'email,null,"a: #b","First ""Name""",Last Name,"two\nlines"'
    rows = drafted({"[2024] *.csv": f"{header}\nann@x.org,1,2,Ann,Lee,3", "notes.csv": "colour,size\nred,2"})
    assert rows('select "null", a_number_b, name, two_lines from entities') == [("1", "2", "Ann Lee", "3")]


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "Vorname;Nachname;E-Mail-Adresse;Telefon\nAnn;Lee;ann@x.org;030 1234567",
        "Name,What is your email?,Mobile\nAnn Lee,ann@x.org,202 555 0143",
        "Name,E-mail 1 - Type,E-mail 1 - Value\nAnn Lee,Home,ann@x.org ::: al@x.org",
        "Order,Date,Customer,Email\nA-1,03.02.2024,Ann Lee,ann@x.org",
    ],
    ids=["german", "form", "google-contacts", "sales"],
)
def test_a_rows_only_email_is_its_persons_however_it_is_headed(drafted, text):
    rows = drafted({"a.csv": text})
    assert rows("select name, email like 'a%@x.org' from entities") == [("Ann Lee", True)]
    assert rows("select reason from rejected_rows") == []


def test_files_in_source_table_shape_are_read_as_they_are(drafted):
    identifiers = "entity_type,identifier_type,identifier_value,edge_id,event_id\n"
    rows = drafted(
        {
            "web.csv": identifiers + "person,email,a@x.org,1,e1\nperson,email,b@x.org,1,e1\nshop,code,7,2,e1\n",
            "app.csv": identifiers + "person,email,c@x.org,1,\n",
            "traits.csv": "EntityType,IdentifierType,IdentifierValue,TraitName,TraitValue\nshop,code,7,name,Mill\n",
            "events.csv": "event_id,occurred_at,event_name\ne1,2024-01-01,visit\n",
            "log.csv": "event_id,occurred_at,event_name,email\ne2,2024-01-02,call,d@x.org\n",
        }
    )
    assert rows(PEOPLE) == ["a@x.org b@x.org", "c@x.org", "d@x.org"]
    assert rows(NAMES) == [("shop", "Mill")]
    assert rows("select event_name, entity_type from events inner join entity_participants using (event_id)") == [
        ("call", "person"),
        ("visit", "person"),
        ("visit", "shop"),
    ]


def test_the_file_of_customers_names_them_and_later_exports_win_in_any_format(drafted, nexus, tmp_path):
    rows = drafted(
        {
            "list.csv": "email,name\nann@x.org,annie\n",
            "tickets.csv": "id,subject,updated_at,requester email,requester name\n1,Help,2024-01-01,ann@x.org,A\n",
            "customers.csv": "Email,Name\nann@x.org,Ann Lee\n",
        }
    )
    (tmp_path / "new/sources/customers/may.xlsx").write_bytes(spreadsheet(["Email", "Name"], ["bo@x.org", "Bo Chen"]))
    (tmp_path / "new/sources/customers/customers (1).csv").write_text("Email,Name\nann@x.org,Ann Diaz\n")
    assert nexus("build").exit_code == 0
    assert rows(NAMES) == [("person", "Ann Diaz"), ("person", "Bo Chen"), ("task", "Help")]


def test_the_draft_says_what_it_left_unread_and_unjoined(nexus, tmp_path):
    (tmp_path / "orders.csv").write_text("Order No,Customer ID,Coupon\n1,7,SPRING\n")
    (tmp_path / "calls.jsonl").write_text('{"type": "page", "userId": "7"}')
    nexus("init", "new", "orders.csv", "calls.jsonl")
    config = (tmp_path / "new/nexus.yaml").read_text()
    assert "Not read: 'Coupon'." in config
    assert "identifier_types: {user_id: orders_customer_id}" in config


def test_exports_of_different_days_are_one_source_unless_they_may_be_of_two_systems(drafted):
    orders, users = "Order No,Email,Total\n", "id,Email,Name\n"
    rows = drafted(
        {
            "orders_jan.csv": orders + "1,a@x.org,1\n",
            "Orders 2024-02-01.csv": orders + "1,a@x.org,1\n2,a@x.org,2\n",
            "shop 1 orders.csv": orders + "1,a@x.org,3\n",
            "shop 2 orders.csv": orders + "1,a@x.org,4\n",
            "users_2024Q1.csv": users + "1,b@x.org,Bo\n",
            "users_2024Q2.csv": users + "1,c@x.org,Cy\n",
        }
    )
    assert rows("select source, value from events") == [
        ("orders", 1),
        ("orders", 2),
        ("shop_orders", 3),
        ("shop_orders_2", 4),
    ]
    assert rows(PEOPLE) == ["a@x.org", "b@x.org", "c@x.org"]

from nexus_assets import Nexus
from nexus_assets_tests.projects import event, record, trait


def test_a_name_in_the_config_that_the_data_lacks_is_pointed_out(project):
    project.configure(
        traits={"credit_limt": {"type": "numeric"}, "credit_limit": {"rule": "source_priority", "sources": ["ap"]}},
        attribution={"conversions": ["order_placed", "order placed"]},
    )
    messages = []
    project.put(trait("user_id:1", "credit_limit", "5"), event("e", "2024-01-01", "order placed"))
    project.build(notify=messages.append)
    assert [(message.split("'")[1], message.split("'")[-2]) for message in messages] == [
        ("credit_limt", "credit_limit"),
        ("ap", "app"),
        ("order_placed", "order placed"),
    ]


def test_a_warning_does_not_quote_an_event_name_that_says_more_than_the_config(project):
    messages = []
    project.configure(attribution={"conversions": ["signed up"]})
    project.put(event("1", "2024-01-01", "signed up: Ann Lee")).build(notify=messages.append)
    assert messages == ["nexus.yaml names 'signed up' under attribution.conversions, but no source gives it."]


def test_a_conversion_is_found_whatever_its_case(project):
    messages = []
    project.configure(attribution={"conversions": ["Order Placed", "signed up"]})
    project.put(event("1", "2024-01-01", "order placed"), event("2", "2024-01-01", "Signed Up"))
    project.build(notify=messages.append)
    assert messages == []


def test_each_unusable_cell_is_one_rejected_row(project):
    person = {"type": "person", "identifiers": {"email": "email"}, "traits": {"name": "name", "plan": "plan"}}
    project.configure(sources=[{"name": "crm", "mappings": [{"files": "crm.csv", "entities": {"who": person}}]}])
    project.write("crm.csv", "email,name,plan\nnope,Ann,pro\nbo@x.org,Bo,pro\n")
    project.put(
        record("user_id:1", "anonymous_id:undefined"),
        record("user_id:2", "anonymous_id:undefined"),
        trait("user_id:null", "name", "Cy"),
    )
    assert project.build().rows("select value, occurrence from rejected_rows order by all") == [
        ("nope", 1),
        ("null", 1),
        ("undefined", 1),
        ("undefined", 2),
    ]


def test_an_identifier_that_a_spreadsheet_rounded_gets_the_advice_to_export_it_as_text(project):
    project.put(record("user_id:1", "phone:1.20256E+10")).build()
    [problem] = Nexus().status().rejections
    assert "with the column as text" in problem.advice

"""Which records merge, which wait for review and which stay apart, in a small table as in a large one."""

import json
import random

import pytest

from nexus_assets_tests.matching.tables import PERSON, configure, merged, rows, strangers, suggested, write
from nexus_assets_tests.projects import Folder

SAME_PERSON = {
    "nickname": ["Bob Smith|1970-03-04|12 Elm Street", "Robert Smith|1970-03-04|12 Elm St."],
    "typo": ["Priyanka Ramanathan|1988-11-23", "Priyanka Ramanatan|1988-11-23"],
    "initial": ["T. Okafor|1965-07-19|4 Quay Road", "Tobias Okafor|1965-07-19|4 Quay Rd"],
    "swapped": ["Vell Ida|1991-02-27", "Ida Vell|1991-02-27"],
    "inverted": ["Brin, Dr. Oto|1955-09-30", "Oto Brin|30 Sep 1955"],
    "accents": ["José Müller-Ñúñez||7 Königstraße", "Jose Muller Nunez||7 Konigstr."],
    "cyrillic": ["Иван Петров|1979-05-16", "Ivan Petrov|16.05.1979"],
    "day_first": ["Mirela Dragan|03/08/1984|90 North Birch Avenue", "Mirela Dragan|1984-08-03|90 N Birch Ave"],
    "married": ["Helena Voss|1982-12-14|5 Mill Lane|202 555 0150", "Helena Quist|1982-12-14|5 Mill Lane|+12025550150"],
    "number": ["Wren Hallam|1960-06-21|||||512-88-9034", "Sophie Hallam|1960-06-21|||||512889034"],
}
TWO_PEOPLE = {
    "spouses": ["Ann Lee|1975-01-20|8 Oak Way|2025550111", "Ben Lee|1973-10-02|8 Oak Way|2025550111"],
    "undated_spouses": ["Kavya Iyer||9 Ash Way|2025550112|k@i.example", "Rohan Iyer||9 Ash Way|2025550112|k@i.example"],
    "twins": ["Emma Stone|2001-04-09|3 Fir Close|2025550113", "Olivia Stone|2001-04-09|3 Fir Close|2025550113"],
    "rare_twins": [
        "Anjali Rao|1999-08-17|6 Yew Close|||f|700100231",
        "Anjana Rao|1999-08-17|6 Yew Close|||f|700100232",
    ],
    "near_twins": ["Mario Rossi|1990-02-15|2 Via Roma", "Maria Rossi|1990-02-15|2 Via Roma"],
    "double_twins": ["Mary Ann Cole|1985-03-28|7 Bay Road", "Mary Beth Cole|1985-03-28|7 Bay Road"],
    "suffixes": ["Carl Webb Sr.||1 Dock Road|2025550114", "Carl Webb Jr.||1 Dock Road|2025550114"],
    "one_suffix": ["Hugh Pratt||11 Kiln Road|2025550117", "Hugh Pratt Jr||11 Kiln Road|2025550117"],
    "father": ["Luis Ortega|1950-05-25|14 Vine Road|2025550115", "Luis Ortega|1981-09-13|14 Vine Road|2025550115"],
    "colleagues": [
        "Grace Kim||40 Harbor Plaza|2025550116|info@harbor.example",
        "Hugo Silva||40 Harbor Plaza|2025550116|info@harbor.example",
        "Grace Haddad||40 Harbor Plaza|2025550116|info@harbor.example",
    ],
    "colleagues_by_number": ["Ivo Marsh||2 Mint Yard||||100231", "Una Blake||2 Mint Yard||||100241"],
    "colleagues_by_email": ["Jon Lee||6 Gate Yard||jlee@firm.example", "Jon Le Gall||6 Gate Yard||jleg@firm.example"],
    "same_year": ["Tom Ames|1968|17 Moor Road", "Tom Birch|1968|17 Moor Road"],
    "namesakes": ["John Brown|||||m", "John Brown|||||m"],
    "mailboxes": ["David Jones||||david.jones12@post.example", "David Jones||||david.jones13@post.example"],
    "default_date": ["Sarah Green|1900-01-01", "Sarah Green|1900-01-01"],
    "either": ["James Tull||22 Weir Road", "Jane Tull||22 Weir Road", "J. Tull||22 Weir Road"],
    "short_form": [
        "Christopher Dunn|1993-06-18|31 Pond Road|2025550118",
        "Christine Dunn|1993-06-18|31 Pond Road",
        "Chris Dunn|1993-06-18|31 Pond Road|2025550118",
    ],
}


@pytest.fixture(
    scope="module", params=[40, pytest.param(51_000, marks=pytest.mark.slow)], ids=["100 rows", "51,000 rows"]
)
def people(request, tmp_path_factory):
    project = Folder(tmp_path_factory.mktemp("people"))
    cases = SAME_PERSON | TWO_PEOPLE
    write(project, rows(PERSON, **cases) + strangers(request.param))
    return configure(project, match={"fields": {"ssn": "code"}}).build()


def test_duplicates_merge_and_relatives_colleagues_and_namesakes_do_not(people):
    assert merged(people) == {f"{name}1 {name}2" for name in SAME_PERSON} | {"short_form1 short_form3"}


def test_twins_and_records_that_fit_two_people_are_suggested_but_spouses_and_colleagues_are_not(people):
    pairs = suggested(people)
    assert {"twins1 twins2", "either1 either3", "either2 either3"} <= pairs
    assert not [pair for pair in pairs if pair.startswith(("spouses", "undated", "suffixes", "father", "colleagues"))]


def test_the_evidence_adds_up_to_the_score(people):
    scored = people.rows("select score, evidence from matches union all select score, evidence from match_candidates")
    assert len(scored) > len(SAME_PERSON)
    for score, evidence in scored:
        assert 1 / (1 + 2 ** -sum(line["weight"] for line in json.loads(evidence))) == pytest.approx(score, abs=1e-5)


def test_the_evidence_names_each_field_and_how_it_compared(people):
    evidence = json.loads(people.value("select evidence from matches where identifier_value_a = 'nickname1'"))
    assert [(line["field"], line["a"], line["b"], line["level"]) for line in evidence[1:]] == [
        ("first_name", "bob", "robert", "nickname"),
        ("last_name", "smith", "smith", "equal"),
        ("birth_date", "1970-03-04", "1970-03-04", "equal"),
        ("address", "12 elm", "12 elm", "equal"),
    ]


def test_companies_merge_across_spellings_but_not_with_neighbours_branches_or_sisters(project):
    columns = "name address phone domain vat_no"
    table = rows(
        columns,
        form=["The Acme Brothers Co., Ltd.|1 Forge Street", "ACME BROS LIMITED|1 Forge St"],
        accents=["Grünwerk GmbH & Co. KG||030 5550 1234", "Grunwerk||03055501234"],
        longer=["Larkspur|9 Pier Road, Suite 4", "Larkspur Advisors|9 Pier Rd #4"],
        moved=["Birch Labs|2 Old Road||birch.example", "Birch Labs Inc|8 New Lane||https://www.birch.example/"],
        neighbours=["Harbor Dental|40 Tower Plaza", "Mendes Bakery|40 Tower Plaza"],
        listed=["Elm Cafe|||facebook.com/elm", "Elm Cars|||facebook.com/elmcars"],
        branches=["Cedar Books|3 East Gate|2025550120", "Cedar Books|77 Canal Walk|2025550120"],
        series=["Quill Fund II|5 Bank Row|2025550121", "Quill Fund III|5 Bank Row|2025550121"],
        sisters=["Norpel AG|6 Lake Side|||CHE100200", "Norpel GmbH|6 Lake Side|||CHE999888"],
    )
    others = [{key: row[key] for key in ("id", "name", "address")} for row in strangers(80)]
    write(project, table + others, columns=columns)
    configure(project, columns, "group", {"fields": {"vat_no": "code"}}).build()
    assert merged(project) == {"form1 form2", "accents1 accents2", "longer1 longer2", "moved1 moved2"}
    assert suggested(project) == {"branches1 branches2", "series1 series2", "sisters1 sisters2"}


def test_a_record_that_fits_two_different_people_in_different_ways_does_not_join_them(project):
    table = rows(PERSON, a=["Ann Lee|1975-01-20|8 Oak Way", "Lee,|1975-01-20|8 Oak Way|2025550111|l@x.example"])
    table += rows(PERSON, b=["Ben Lee|||2025550111|l@x.example"])
    configure(write(project, table + strangers(50))).build()
    assert project.ids()["id:a1"] != project.ids()["id:b1"]
    assert len(merged(project)) == 1


def test_a_spouse_s_name_is_not_taken_for_one_s_own(project):
    columns = "name spouse_name address"
    table = rows(columns, a=["Ann Lee|Ben Lee|8 Oak Way", "Ben Lee|Ann Lee|8 Oak Way", "Annie Lee|Ben Lee|8 Oak Way"])
    configure(write(project, table, columns=columns), columns, match={"fields": {"spouse_name": "person_name"}}).build()
    assert merged(project) == {"a1 a3"}


def test_where_given_names_are_often_garbled_that_is_likelier_than_twins_unless_both_names_are_known(project):
    draw, people = random.Random(1), strangers(120)
    table = [row | {"id": f"{row['id']}_{n}", "email": f"{row['id']}@{n}.example"} for row in people for n in range(3)]
    for row in people[:40]:
        table.append(row | {"name": "".join(draw.choices("qwxzj", k=6)) + " " + row["name"].split()[1]})
    configure(
        write(project, table + rows(PERSON, twins=TWO_PEOPLE["twins"], namesakes=TWO_PEOPLE["namesakes"]))
    ).build()
    assert project.value("select count(*) from entities") == 124


@pytest.mark.slow
def test_a_value_on_many_records_joins_nobody_and_many_copies_of_one_record_are_one(project):
    crowd = [row | {"phone": "2025550100", "address": "1 Main Street"} for row in strangers(5_000)]
    configure(write(project, crowd + rows(PERSON, copy=["Ida Vell|1991-02-27|3 Elm Row"] * 3_000))).build()
    assert project.value("select count(*) from entities") == 5_001
    assert len(suggested(project)) < 50

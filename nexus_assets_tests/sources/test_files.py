import gzip
import io
import json
from datetime import datetime
from random import Random

import openpyxl
import pytest

from nexus_assets.errors import NexusError
from nexus_assets.sources.formats.files import read_text

PEOPLE = """
mappings:
  - files: people*
    entities:
      contact: {type: person, identifiers: {crm_id: Id}, traits: {name: Full Name}}
"""
CLEAN = 'Id,Full Name,City\n007,"Doe, José",Lyon\n8,Ann,Oslo\n'
EXPECTED = [("007", "name", "Doe, José"), ("8", "name", "Ann")]
OBJECTS = [{"Id": "007", "Full Name": "Doe, José"}, {"Id": 8, "Full Name": "Ann"}]
LINES = "\n".join(map(json.dumps, OBJECTS))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


SHEET = [["Id", "Full Name"], ["007", "Doe, José"], [8, "Ann"]]
SAVED = {
    "clean.csv": CLEAN,
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "utf16.txt": CLEAN.encode("utf-16"),
    "utf16_unmarked.csv": CLEAN.encode("utf-16-le"),
    "decomposed.csv": CLEAN.replace("é", "e\u0301").replace(", J", ",\xa0J"),
    "old_mac.csv": CLEAN.replace("\n", "\r"),
    "semicolons.csv": "sep=;\nId;Full Name;City\n007;Doe, José;Lyon\n8;Ann;Oslo",
    "tabs.tsv": "City\tFull Name\tId\n\tDoe, José\t007\nOslo\tAnn\t8\n",
    "headers.csv": CLEAN.replace("Id,Full Name", " ID ,full_name"),
    "titled.csv": "Contacts,,\nExported:,today,\n\n" + CLEAN,
    "gaps.csv": CLEAN.replace("\n8", "\n,,\n  \n\n8") + "\n\n",
    "spaces.csv": 'Id, Full Name, City\n007 , "Doe, José" , Lyon\n8,\xa0Ann\t, Oslo\n',
    "ragged.csv": 'Id,Full Name,City\n007,"Doe, José"\n8,Ann,Oslo,\n',
    "joined.csv": CLEAN.replace("\n8", "\nId,Full Name,City\n8"),
    "joined_with_marks.csv": "\ufeff" + CLEAN.replace("\n8", '\n\ufeffId,"Full Name",City\n8'),
    "zipped.csv.gz": gzip.compress(CLEAN.encode()),
    "lines.jsonl": LINES,
    "lines.JSONL.gz": gzip.compress(LINES.encode()),
    "utf16.jsonl": LINES.encode("utf-16"),
    "array.json": json.dumps(OBJECTS, indent=2),
    "joined.json": "\n".join(json.dumps(each, indent=2) for each in OBJECTS),
    "cases.jsonl": LINES.replace('"Id": 8', '"ID": 8'),
    "sheet.xlsx": workbook(Notes=[["Read me"]], People=[["Contacts"], [], *SHEET]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(folder, name):
    folder.write(f"people_{name}", SAVED[name])
    assert folder.read(PEOPLE).traits() == EXPECTED
    assert folder.rejections() == []


FILLER = "".join(f"x{number},,Rome\n" for number in range(6000))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN + FILLER,
        (CLEAN + FILLER).encode("utf-8-sig"),
        "Contacts\n" + CLEAN + FILLER,
        CLEAN + FILLER + "Total,6002,\n",
        CLEAN + FILLER.replace("x5000,,Rome\n", "x5000,\r\n,,\nId,Full Name,City\n"),
        CLEAN.replace("City\n", "City\n" + FILLER).encode("cp1252"),
    ],
    ids=["clean", "bom", "title", "total", "untidy far down", "windows far down"],
)
def test_a_large_file_reads_like_a_small_one(folder, content):
    folder.write("people.csv", content)
    assert folder.read(PEOPLE).traits() == EXPECTED
    assert len(folder.identifiers()) == 6002


def test_totals_and_footnotes_are_listed_and_are_nobody(folder):
    folder.write("people.csv", CLEAN + "Total,2,\n\nConfidential - do not distribute\n")
    assert folder.read(PEOPLE).identifiers() == ["007", "8"]
    assert folder.rows("rejections", "value") == ["Confidential - do not distribute", "Total 2"]


def test_a_row_that_only_starts_like_the_header_is_data(folder):
    folder.write("people.csv", CLEAN + "Id,Full Name,Rome\n")
    assert folder.read(PEOPLE).identifiers() == ["007", "8", "Id"]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *(("cp1250", name) for name in ("Jiří Dvořák", "Tomáš Dvořák", "Łukasz Wałęsa")),
        *(("cp1252", name) for name in ("Jäääär OÜ", "Nicolò Ruggieri", "Giosuè Donà", "Fabián Viñas")),
    ],
)
def test_a_windows_encoding_need_not_be_named(folder, encoding, name):
    folder.write("people.csv", f"Id,Full Name\n1,{name}\n".encode(encoding))
    assert folder.read(PEOPLE).traits() == [("1", "name", name)]


def test_one_word_that_two_encodings_read_well_asks_for_the_encoding(folder):
    folder.write("people.csv", "Id,Full Name\n1,Eirik Bøe\n".encode("cp1252"))
    with pytest.raises(NexusError, match=r"people\.csv: a word is Bøe in Windows-1252 and Bře in Windows-1250"):
        folder.read(PEOPLE)
    assert folder.read(PEOPLE + "encoding: cp1252").traits() == [("1", "name", "Eirik Bøe")]


def test_files_of_one_glob_may_differ_in_format_and_columns(folder):
    folder.write("people1.csv", "Id,Full Name\n1,Ann\n")
    folder.write("people2.csv", "Extra,Full Name,Id\nx,Bo,2\n")
    folder.write("people3.jsonl", '{"Id": 3}')
    folder.parquet("people4.parquet", "select 4.0::double as Id, 'Di' as \"Full Name\"")
    folder.write("people5.parquet.gz", gzip.compress((folder.root / "people4.parquet").read_bytes()))
    rows = folder.read(PEOPLE).rows("entity_identifiers", "input_key, identifier_value")
    assert rows == [("1", "1"), ("2", "2"), ("3", "3"), ("4", "4"), ("5", "4")]


def test_ids_keep_their_digits_far_down_a_file(folder):
    ids = ["00417", "12345678901234567890", "12345678901234567891"]
    folder.write("people.csv", "Id,Full Name\n" + "417,\n" * 30_000 + "".join(f"{each},\n" for each in ids))
    assert folder.read(PEOPLE).rows("entity_identifiers", "distinct identifier_value") == [*ids, "417"]


def test_json_numbers_equal_their_text(folder):
    ids = ["7"] * 30_000 + ["1.5", "42", '"42"', "12345678901234567890123"]
    folder.write("people.jsonl", "".join(f'{{"Id": {each}, "Full Name": null}}\n' for each in ids))
    distinct = folder.read(PEOPLE).rows("entity_identifiers", "distinct identifier_value")
    assert distinct == ["1.5", "12345678901234567890123", "42", "7"]


def test_valid_utf8_is_never_taken_for_another_encoding(folder):
    folder.write("people.csv", CLEAN.replace("Ann", "鳖狡廖缔" * 3))
    assert folder.read(PEOPLE).traits()[1] == ("8", "name", "鳖狡廖缔" * 3)


def test_an_encoding_is_found_from_a_row_far_down(folder):
    folder.write("people.csv", ("Id,Full Name,City\n" + FILLER + "1,Иван Петров,\n").encode("cp1251"))
    assert folder.read(PEOPLE).traits() == [("1", "name", "Иван Петров")]


@pytest.mark.parametrize(("encoding", "name"), [("koi8_r", "Иван"), ("iso2022_jp", "山田"), ("utf-16-le", "山田")])
def test_a_named_encoding_is_used_for_files_that_are_not_utf8(folder, encoding, name):
    folder.write("people1.csv", f"Id,Full Name\n1,{name}\n".encode(encoding))
    folder.write("people2.csv", f"Report\nId,Full Name\n2,{name}\n")
    assert folder.read(PEOPLE + f"encoding: {encoding}").traits() == [("1", "name", name), ("2", "name", name)]


def test_a_file_read_where_it_lies_equals_its_tidied_copy(folder, monkeypatch):
    random = Random(1)
    cells = [
        "",
        " ",
        "a",
        "a b",
        " é ",
        '"x,y"',
        '"x\ny"',
        '"x\r\ny"',
        '""',
        '"a ""b"""',
        '5" disk',
        "--",
        "Total",
        "# a",
    ]

    def outcome():
        try:
            text = read_text(folder.db, folder.root, {1: "a.csv"})
        except NexusError as error:
            return str(error)
        return folder.db.execute(f"from {text.table}").fetchall()

    for _ in range(100):
        rows = ["id,name", *(",".join(random.choices(cells, k=2)) for _ in range(3))]
        newline = random.choice(["\n", "\r\n"])
        folder.write("a.csv", content := newline.join(rows) + newline * random.randrange(3))
        in_place = outcome()
        with monkeypatch.context() as patch:
            patch.setattr("nexus_assets.sources.formats.delimited._is_tidy", lambda *_: False)
            assert in_place == outcome(), content


def test_a_sheet_is_chosen_by_name_and_its_dates_are_read(folder):
    folder.write("people.xlsx", workbook(Old=SHEET, New=[SHEET[0], [9, datetime(2024, 4, 3, 10)]]))
    with pytest.raises(NexusError, match="sheets Old, New all have the columns"):
        folder.read(PEOPLE)
    assert folder.read(PEOPLE + "    sheet: new").traits() == [("9", "name", "2024-04-03 10:00:00")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("people.csv", "Id,Full Nme\n1,Ann\n", "no column 'Full Name'. Did you mean 'Full Nme'"),
        ("people.csv", "", "is empty"),
        ("people.csv", CLEAN + "9,Doe, Bob,Rome\n", "row 4 has 4 cells but the header has 3"),
        ("people.csv", CLEAN + FILLER + "9,Doe, Bob,Rome\n", "row 6004 has 4 cells"),
        ("people.csv", CLEAN + '9,"Bob,Rome\n10,Cy,Bern\n', "line 4: a quote is not closed"),
        ("people.csv", CLEAN + "9,Bob\nDoe,Rome\n", "one row broken in two"),
        ("people.csv", CLEAN + "9,Bo", "cut short"),
        ("people.csv", "Id,Id,Full Name\n1,2,Ann\n", "2 columns are headed 'Id'"),
        ("people.csv.gz", gzip.compress(CLEAN.encode())[:-12], "ended before"),
        ("people.jsonl", LINES + '\n{"Id": 9, "Fu', "line 3: malformed JSON"),
        ("people.json", json.dumps(OBJECTS)[:-1], "cut short"),
        ("people.json", json.dumps({"records": OBJECTS}), "set root: records"),
        ("people.json", '{"Id":' * 3000 + "1" + "}" * 3000, "nested more than 200 levels"),
        ("people.csv", bytes(range(256)), "set the source's encoding"),
        ("people.json", "[1, 2]", "must be a JSON object"),
        ("people.jsonl", '{"Id": 1, "Full Nme": "Ann"}', "Did you mean 'Full Nme'"),
        ("people.db", "SQLite format 3\0", "a SQLite database"),
        ("people.xls", "<html><table>", "a web page"),
        ("people.zip", workbook(People=SHEET), "a zip archive"),
        ("people.parquet", "PAR1 and no more", "not readable as Parquet"),
        ("people.xlsx", workbook(People=SHEET)[:900], "not a readable workbook"),
    ],
    ids=lambda given: given if isinstance(given, str) and len(given) < 30 else "",
)
def test_an_unusable_file_is_named_with_its_cause(folder, name, content, message):
    folder.write(name, content)
    with pytest.raises(NexusError, match=f"^{name}.*{message}"):
        folder.read(PEOPLE)


def test_a_row_past_the_limit_is_refused(folder):
    folder.write("people.csv", "Id,Full Name\n1," + "x" * 16_000_001 + "\n")
    with pytest.raises(NexusError, match=r"people.csv.*over the limit of 16,000,000 bytes"):
        folder.read(PEOPLE)


def test_all_columns_can_be_read_as_text(folder):
    folder.write("a.csv", "Report\n\nid,tag,tag\n1,x,y\n")
    folder.write("b.jsonl", '{"id": 2, "home": {"city": "Oslo"}, "pets": [{"name": "Rex"}]}')
    text = read_text(folder.db, folder.root, {1: "a.csv", 2: "b.jsonl"})
    assert list(text.columns) == ["id", "tag", "tag#2", "home.city", "pets.name"]
    assert folder.db.execute(f"from {text.table} order by all").fetchall() == [
        (1, "1", "x", "y", None, [None]),
        (2, "2", None, None, "Oslo", ["Rex"]),
    ]


def test_any_is_the_first_of_its_columns_that_a_file_has(folder):
    folder.write("people1.csv", "Mail,Email,Name\nold@x.org,a@x.org,Ann\nold@x.org,,Nobody\n")
    folder.write("people2.csv", "Mail,Full Name\nb@x.org,Bo\n")
    folder.write("people3.jsonl", '{"mail": ["c@x.org", "d@x.org"]}\n{"email": "e@x.org", "name": "Eve"}')
    source = """mappings: [{files: people*, entities: {contact: {
        type: person, identifiers: {email: {any: [Email, Mail]}}, traits: {name: {any: [Name, Full Name]}}}}}]"""
    assert folder.read(source).records() == [["a@x.org"], ["b@x.org"], ["c@x.org", "d@x.org"], ["e@x.org"]]
    assert folder.rows("entity_traits", "trait_value") == ["Ann", "Bo", "Eve"]
    folder.write("people2.csv", "Address,Name\nb@x.org,Bo\n")
    with pytest.raises(NexusError, match=r"people2\.csv: no column 'Email'"):
        folder.read(source)

"""The limits that the manual states for one file, from both sides."""

import gzip
import json
import tracemalloc

import openpyxl
import pytest
from openpyxl.styles import Font

from nexus_assets.errors import NexusError

PEOPLE = "mappings: [{files: people*, entities: {contact: {type: person, identifiers: {crm_id: Id}}}}]"


def test_a_header_is_found_under_49_rows_and_no_more(folder):
    folder.write("people.csv", "Report,\n" * 49 + "Id,Name\n1,Ann\n")
    assert folder.read(PEOPLE).identifiers() == ["1"]
    folder.write("people.csv", "Report,\n" * 50 + "Id,Name\n1,Ann\n")
    with pytest.raises(NexusError, match=r"people\.csv.*'Id'"):
        folder.read(PEOPLE)


def test_a_json_document_past_the_limit_is_refused(folder, monkeypatch):
    folder.write("people.json", json.dumps({"Id": 1, "Notes": "x" * 40_000_000}))
    assert folder.read(PEOPLE).identifiers() == ["1"]
    monkeypatch.setattr("nexus_assets.sources.formats.documents.MAX_DOCUMENT_BYTES", 16_000_000)
    with pytest.raises(NexusError, match=r"people\.json.*over the limit of 16,000,000 bytes"):
        folder.read(PEOPLE)


@pytest.mark.parametrize("name", ["people.csv", "people.csv.gz"])
def test_a_long_last_row_is_refused_before_it_is_held_in_memory(folder, name):
    content = b"Id,Name\n1,Ann\n2," + b"x" * 100_000_000
    folder.write(name, gzip.compress(content, 1) if name.endswith("gz") else content)
    tracemalloc.start()
    with pytest.raises(NexusError, match=f"^{name}: a line is over the limit of 16,000,000 bytes"):
        folder.read(PEOPLE)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(content) / 2


def test_the_limit_on_a_document_holds_when_it_is_gzipped_and_does_not_hold_for_lines(folder, monkeypatch):
    monkeypatch.setattr("nexus_assets.sources.formats.documents.MAX_DOCUMENT_BYTES", 100_000)
    rows = [{"Id": number} for number in range(10_000)]
    folder.write("people.json.gz", gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    assert len(folder.read(PEOPLE).identifiers()) == 10_000
    folder.write("people.json.gz", gzip.compress(json.dumps(rows, indent=1).encode()))
    with pytest.raises(NexusError, match=r"^people\.json\.gz: it is over the limit of 100,000 bytes"):
        folder.read(PEOPLE)


def test_a_far_cell_is_refused_unless_it_is_only_formatted(folder):
    book = openpyxl.Workbook()
    for row in (["Id"], [1]):
        book.active.append(row)
    book.active["CA1048576"].font = Font(bold=True)
    book.save(folder.root / "people.xlsx")
    assert folder.read(PEOPLE).identifiers() == ["1"]
    book.active["CA1048576"] = "x"
    book.save(folder.root / "people.xlsx")
    with pytest.raises(NexusError, match=r"^people\.xlsx: a sheet reaches to CA1048576"):
        folder.read(PEOPLE)


def test_5000_columns_are_read_and_no_more(folder):
    for width in (5_000, 20_000):
        folder.write(
            f"people{width}.csv", "Id" + "".join(f",c{n}" for n in range(1, width)) + "\n1" + ",x" * (width - 1)
        )
    assert folder.read(PEOPLE.replace("people*", "people5000.csv")).identifiers() == ["1"]
    with pytest.raises(NexusError, match=r"^people20000\.csv: it has 20,000 columns, over the limit of 5,000"):
        folder.read(PEOPLE)

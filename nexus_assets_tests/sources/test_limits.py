"""The limits that the manual states for one file, from both sides."""

import json

import pytest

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
    with pytest.raises(NexusError, match=r"people\.json.*exceeded"):
        folder.read(PEOPLE)
